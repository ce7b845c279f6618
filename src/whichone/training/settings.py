"""What a training run is told to do. Presets fill these in, and users override any field."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from whichone.models.config import ModelConfig

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Limit = Annotated[int, Meta(ge=1, le=100)] | Literal["auto"]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults are the papers' supervised settings."""

    epochs: Positive = 50
    min_steps: Count = 1
    """Go over a small data set more often than `epochs`, to take this many steps."""
    steps: Count | None = None
    """Take exactly this many steps, whatever `epochs` says."""
    batch: Count = 64
    """Over all processes together."""
    optimizer: Literal["adam", "muon", "sgd"] = "adam"
    learning_rate: Positive = 1e-4
    decay: bool = False
    """Warm the learning rate up, hold it, and let it fall to zero."""
    boost: bool = False
    """Start, and step, the weights that eqs. 3, 4 and 6 shrink at a larger scale."""
    clip: Positive = 5.0
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 0
    checks: Count = 50
    """How often to validate in the whole run."""
    validation_games: Count = 25_000

    tracking: Annotated[float, Meta(ge=0)] = 0.0
    """Weight of a loss that pulls a questioner's belief to the target."""
    teaching: Annotated[float, Meta(ge=0)] = 0.0
    """Weight of a loss that shows, for each well-formed question, the objects it is true of."""

    questions: Annotated[tuple[Limit, ...], Meta(min_length=1)] = (5,)
    """Self-play batches take these limits in turn. The first is used for validation."""
    reward: Literal["success", "gain"] = "success"
    """See `training.rewards`."""
    sharpen: Positive = 1.0
    """Multiply the word logits by this before REINFORCE, so that samples resemble greedy play."""
    discount: Share = 1.0
    repeat_cost: Annotated[float, Meta(ge=0)] = 0.25
    """In bits, with the gain reward. An ill-formed question costs twice as much."""


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    model: ModelConfig
    training: Settings
