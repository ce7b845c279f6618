"""The regions' representations O: how they are encoded, and how each round scales them."""

from collections.abc import Callable

from torch import Tensor, nn
from torch.nn import functional as F

from whichone.data.vocabulary import Vocabulary
from whichone.models.config import QuestionerConfig
from whichone.models.inputs import ObjectBatch, geometry, geometry_size
from whichone.models.layers import label_embedding
from whichone.models.part import Part


class Regions:
    def __init__(self, vectors: Tensor, present: Tensor) -> None:
        self.vectors = vectors  # B, m, d; zero where absent
        self.present = present  # B, m
        self._cache: dict[str, tuple[Tensor, ...]] = {}

    def cached(self, name: str, compute: Callable[[], tuple[Tensor, ...]]) -> tuple[Tensor, ...]:
        """Tensors with a row for each game, which are worked out once from these regions."""
        if name not in self._cache:
            self._cache[name] = compute()
        return self._cache[name]

    def rows(self, games: Tensor, done: dict["Regions", "Regions"]) -> "Regions":
        """Of these games alone. As in `deepcopy`, `done` keeps shared regions shared."""
        if self not in done:
            done[self] = Regions(self.vectors.index_select(0, games), self.present[games])
            for name, tensors in self._cache.items():
                done[self]._cache[name] = tuple(part.index_select(0, games) for part in tensors)
        return done[self]


class RegionEncoder(Part):
    """VDST eq. 2: O = swish(W [f; p] + b)."""

    slot, key_prefix = "encoder", "encode."

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.layout = config.layout
        self.label = None if config.features else label_embedding(vocabulary, config.width)
        self.feature = nn.Linear(config.features or config.width, config.width)
        self.position = nn.Linear(geometry_size(config.layout), config.width)

    def inputs(self, objects: ObjectBatch) -> tuple[Tensor | None, Tensor]:
        """f and p. Without detector features, a label's embedding stands in."""
        features = objects.features if self.label is None else self.label(objects.labels)
        return features, geometry(objects, self.layout)

    def forward(self, objects: ObjectBatch) -> Tensor:
        f, p = self.inputs(objects)
        return F.silu(self.feature(f) + self.position(p))  # B, m, d


class FeatureFusion(RegionEncoder):
    """OCVD eqs. 1 to 3: O = (LayerNorm(W1 f + b1) + LayerNorm(W2 p + b2)) / 2."""

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.feature_norm = nn.LayerNorm(config.width)
        self.position_norm = nn.LayerNorm(config.width)

    def forward(self, objects: ObjectBatch) -> Tensor:
        f, p = self.inputs(objects)
        y = self.feature_norm(self.feature(f))  # Eq. 1
        x = self.position_norm(self.position(p))  # Eq. 2
        return (x + y) / 2  # Eq. 3


class RegionScaling(Part):
    """Update of Object Representations (UoOR), VDST eq. 3 and OCVD eq. 9: o_i times state_i."""

    slot = "scaling"

    def forward(self, initial: Regions, state: Tensor) -> Regions:
        return Regions(state[..., None] * initial.vectors, initial.present)
