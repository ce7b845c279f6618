"""Guidance: what a round's question should be about, as a few numbers for the decoder.

OCVD gives it one category. `ocvd-plus` gives it up to three clauses, each a category, an
attribute (a zone, a size or a place in an order) and an anchor.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import torch
from torch import Tensor, nn

from whichone.data.vocabulary import Vocabulary
from whichone.game import Answer
from whichone.language.meaning import Meaning, Not
from whichone.language.phrasing import MAX_OPTIONS, PATTERNS, clauses_of, names_in, renamed
from whichone.models.config import QuestionerConfig
from whichone.models.layers import label_embedding
from whichone.models.part import Part

Codes = tuple[int, ...]
CLAUSE_CODES = 3 * MAX_OPTIONS
ATTRIBUTES = len(PATTERNS) + 1
_ATTRIBUTE_IDS = {pattern: index for index, pattern in enumerate(PATTERNS, 1)}


def pointed_categories(labels: Sequence[str], answers: Sequence[Answer]) -> list[str]:
    """OCVD eqs. 4 to 6: the category before any answer, and after each."""
    ranked = [label for label, _ in Counter(labels).most_common()]  # Ties keep their order.
    index, found, categories = 0, False, [ranked[0]]
    for answer in answers:
        found = found or answer is Answer.YES
        if not found:
            index = min(index + 1, len(ranked) - 1)
        categories.append(ranked[index])
    return categories


def random_categories(labels: Sequence[str], answers: Sequence[Answer], seed: str) -> list[str]:
    """The ablation of the pointer. The draws depend on the game alone, and not on its batch."""
    distinct = list(dict.fromkeys(labels))
    keys = (" ".join([seed, *answers[:rounds]]) for rounds in range(len(answers) + 1))
    return [distinct[(crc32(key.encode()) >> 8) % len(distinct)] for key in keys]


def attribute_id(clause: Meaning) -> int:
    """The clause's form, whatever names it holds."""
    return _ATTRIBUTE_IDS[renamed(clause)]


@lru_cache(maxsize=1 << 17)
def clause_codes(meaning: Meaning | None, vocabulary: Vocabulary) -> Codes:
    """Category, attribute and anchor of each clause. Zeros leave the decoder to itself."""
    codes: list[int] = []
    if meaning is not None and not isinstance(meaning, Not):
        for clause in clauses_of(meaning):
            kind, anchor = map(vocabulary.label_id, names_in(clause))
            codes += [kind, attribute_id(clause), anchor]
    return (*codes, *[0] * (CLAUSE_CODES - len(codes)))


class Guide(Part):
    """Embeds a round's codes (B, any) as a vector (B, size). This one, VDST's, gives nothing."""

    slot = "guide"
    size = 0

    def forward(self, codes: Tensor) -> Tensor:
        return torch.zeros(len(codes), 0, device=codes.device)

    def count(self, codes: Tensor) -> None:
        """Take note of the codes that a batch trains on: B, T, any."""


class CategoryGuide(Guide):
    """OCVD's `cat`: the embedding of the round's category."""

    key_prefix = ""

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.size = config.width
        self.category = label_embedding(vocabulary, config.width)

    def forward(self, codes: Tensor) -> Tensor:
        return self.category(codes[:, 0])


class ClauseGuide(Guide):
    """Ours: the embeddings of each clause's category, attribute and anchor, joined."""

    key_prefix = ""

    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.size = CLAUSE_CODES * (config.width // 2)
        self.category = label_embedding(vocabulary, config.width // 2)
        self.attribute = nn.Embedding(ATTRIBUTES, config.width // 2, padding_idx=0)
        # How often each attribute came up in training, in questions of 1, 2 and 3 clauses.
        self.taught = nn.Buffer(torch.zeros(MAX_OPTIONS, ATTRIBUTES, dtype=torch.long))

    def forward(self, codes: Tensor) -> Tensor:
        kind, attribute, anchor = codes.unflatten(1, (-1, 3)).unbind(-1)
        embedded = [self.category(kind), self.attribute(attribute), self.category(anchor)]
        return torch.cat(embedded, -1).flatten(1)

    def count(self, codes: Tensor) -> None:
        attributes = codes[..., 1::3].flatten(0, 1)
        clauses = (attributes > 0).sum(1, keepdim=True).expand_as(attributes)
        self.taught.index_put_((clauses - 1, attributes), torch.ones_like(clauses), accumulate=True)
