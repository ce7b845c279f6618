"""The Oracle of de Vries et al.: it sees the question, and the target's category and box."""

import torch
from torch import Tensor, nn

from whichone.data.vocabulary import Vocabulary
from whichone.models.config import OracleConfig
from whichone.models.inputs import SPATIAL, DialogueBatch, ObjectBatch
from whichone.models.layers import QuestionEncoder, label_embedding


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

    def forward(self, targets: ObjectBatch, dialogues: DialogueBatch) -> Tensor:
        """Logits of yes, no and n/a for each question, if each thing is the target: B, T, m, 3."""
        questions = self.question(dialogues.words)[:, :, None]
        objects = torch.cat([self.category(targets.labels), targets.spatial], -1)[:, None]
        shape = (*dialogues.answers.shape, objects.shape[2], -1)
        return self.answer(torch.cat([questions.expand(shape), objects.expand(shape)], -1)).float()
