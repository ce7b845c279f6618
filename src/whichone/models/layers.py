"""Small layers and functions that several networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.data.vocabulary import NO, PAD, UNKNOWN_LABEL, YES, Vocabulary
from whichone.hardware import run_lstm

BELIEF_FLOOR = 1e-5


def masked_softmax(logits: Tensor, present: Tensor) -> Tensor:
    return logits.float().masked_fill(~present, -torch.inf).softmax(-1)


def uniform(present: Tensor) -> Tensor:
    return present / present.sum(-1, keepdim=True)


def update_belief(belief: Tensor, change: Tensor, present: Tensor) -> Tensor:
    """VDST eq. 7, with the authors' floor that keeps a ruled-out object within reach."""
    belief = (belief * change + BELIEF_FLOOR) * present
    return belief / belief.sum(-1, keepdim=True)


def label_embedding(vocabulary: Vocabulary, width: int) -> nn.Embedding:
    """Training never meets the unknown label, so its row stays zero and favours no label."""
    return nn.Embedding(len(vocabulary.labels), width, padding_idx=UNKNOWN_LABEL)


class QuestionEncoder(nn.Module):
    """An LSTM's last output for each question, worked out once for identical questions."""

    def __init__(self, vocabulary: Vocabulary, words: int, width: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(len(vocabulary.words), words)
        self.lstm = nn.LSTM(words, width, batch_first=True)

    def read(self, tokens: Tensor) -> Tensor:
        # oneDNN keeps a kernel of a few MB for each shape that it meets, so let it meet few.
        spare = -len(tokens) % 2 ** max(len(tokens).bit_length() - 4, 0)
        return run_lstm(self.lstm, self.embed(F.pad(tokens, (0, 0, 0, spare))))

    def forward(self, words: Tensor) -> Tensor:
        """From B, T, L to B, T, width."""
        distinct, copies = words.flatten(0, 1).unique(dim=0, return_inverse=True)
        last = ((distinct != PAD).sum(1) - 1).clamp(min=0)
        final = self.read(distinct)[torch.arange(len(last), device=last.device), last]
        return final.index_select(0, copies).unflatten(0, words.shape[:2])


class Matcher(nn.Module):
    """GST's score: an MLP over [u * r; u; r], for a turn u and each object r."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.product = nn.Linear(width, width)
        self.turn = nn.Linear(width, width, bias=False)
        self.object = nn.Linear(width, width, bias=False)
        self.score = nn.Linear(width, 1)

    def forward(self, turn: Tensor, objects: Tensor, projected: Tensor) -> Tensor:
        """`projected` is `self.object(objects)`, which callers keep from round to round."""
        hidden = self.product(turn[:, None] * objects) + self.turn(turn)[:, None] + projected
        return self.score(hidden.relu())[..., 0].float()


class Likelihood(nn.Module):
    """The chance of an answer given each object, if answers are wrong at a learned rate."""

    def __init__(self) -> None:
        super().__init__()
        self.error_logit = nn.Parameter(torch.tensor(-2.2))

    def forward(self, truth: Tensor, answers: Tensor) -> Tensor:
        """`truth` holds the logit that the question is true of each object. n/a tells nothing."""
        sign = (answers == YES).float() - (answers == NO).float()
        error = self.error_logit.sigmoid()
        return error + (1 - 2 * error) * (sign[:, None] * truth).sigmoid()
