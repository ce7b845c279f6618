"""What each network is made of. The defaults are the papers' sizes."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Size = Annotated[int, Meta(ge=1, le=8192)]


class _Config(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind"):
    pass


class OracleConfig(_Config, frozen=True, tag="oracle"):
    words: Size = 300
    width: Size = 512


class GuesserConfig(_Config, frozen=True, tag="guesser"):
    labels: Size = 256
    width: Size = 512


class TrackingGuesserConfig(_Config, frozen=True, tag="gst"):
    width: Size = 512
    likelihood: bool = False
    """Update by Bayes' rule from a learned truth of the question, in place of GST's softmax."""
    layout: bool = False
    """Also show each candidate's grid cell and its order among like objects."""


class QuestionerConfig(_Config, frozen=True, tag="questioner"):
    """The defaults make VDST."""

    width: Size = 512
    hidden: Size = 512
    regions: Size = 36
    glimpses: Size = 2
    features: Annotated[int, Meta(ge=0)] = 0
    """The size of a region's detector features. With 0, a label embedding stands in."""
    encoder: Literal["joined", "fused"] = "joined"
    """VDST eq. 2, or OCVD eqs. 1 to 3."""
    tracker: Literal["none", "cmm", "likelihood"] = "cmm"
    attention: Literal["osda", "mean"] = "osda"
    guide: Literal["none", "pointer", "random", "clause"] = "none"
    """What the decoder is told to ask about: see `models.guide`."""
    similarity: bool = False
    """OCVD eq. 7."""
    layout: bool = False
    """Also show each region's grid cell and its order among like objects."""
    variant: str = ""
    """The class names of your own parts, with commas between. Each replaces the one in its slot."""

    @property
    def needs_labels(self) -> bool:
        return self.guide != "none" or self.layout or not self.features


ModelConfig = OracleConfig | GuesserConfig | TrackingGuesserConfig | QuestionerConfig
