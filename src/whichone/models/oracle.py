"""The Oracle of de Vries et al.: it sees the question, and the target's category and box."""

import torch
from torch import Tensor, nn

from whichone.data.vocabulary import Vocabulary
from whichone.models.config import OracleConfig
from whichone.models.inputs import SPATIAL, Talk, Things
from whichone.models.parts import QuestionEncoder, label_embedding


class Oracle(nn.Module):
    def __init__(self, config: OracleConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, self.vocabulary = config, vocabulary
        width = config.width
        self.question = QuestionEncoder(vocabulary, config.words, width)
        self.category = label_embedding(vocabulary, width)
        self.answer = nn.Sequential(
            nn.Linear(2 * width + SPATIAL, width), nn.ReLU(), nn.Linear(width, 3)
        )

    def forward(self, targets: Things, talk: Talk) -> Tensor:
        """Logits of yes, no and n/a (B, 3), for one target and one question in each row."""
        parts = [self.question(talk.words), self.category(targets.labels), targets.spatial]
        return self.answer(torch.cat(parts, -1))[:, 0].float()
