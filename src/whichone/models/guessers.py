"""The Guesser of de Vries et al., and Pang and Wang's state-tracking guesser (GST)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.data.vocabulary import PAD, START, YES, Vocabulary
from whichone.hardware import run_lstm
from whichone.models.config import GuesserConfig, TrackingGuesserConfig
from whichone.models.inputs import SPATIAL, DialogueBatch, ObjectBatch, geometry, geometry_size
from whichone.models.layers import (
    Likelihood,
    Matcher,
    QuestionEncoder,
    label_embedding,
    masked_softmax,
    uniform,
    update_belief,
)


class Beliefs(NamedTuple):
    by_round: Tensor
    """B, T + 1, m: before any turn, then after each. It stands still once a game has ended."""
    truth: Tensor | None = None
    """B, T, m: the logit that each question is true of each object, if the model has one."""


def _candidate_network(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())


class Guesser(nn.Module):
    def __init__(self, config: GuesserConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, self.vocabulary = config, vocabulary
        self.embed = nn.Embedding(len(vocabulary.words), config.width)
        self.lstm = nn.LSTM(config.width, config.width, batch_first=True)
        self.category = label_embedding(vocabulary, config.labels)
        self.candidate = _candidate_network(config.labels + SPATIAL, config.width)

    def read(self, tokens: Tensor) -> Tensor:
        return run_lstm(self.lstm, self.embed(tokens))

    def forward(self, objects: ObjectBatch, dialogues: DialogueBatch) -> Beliefs:
        # One stream of tokens for each game: start, question, answer, question, answer...
        asked = dialogues.words[..., :1] != PAD
        rounds = torch.cat([dialogues.words, dialogues.answers[..., None] * asked], -1)
        tokens = F.pad(rounds.flatten(1), (1, 0), value=START)
        longest = 1 + int((dialogues.lengths + (dialogues.lengths > 0)).sum(1).max())
        stream = tokens.gather(1, (tokens == PAD).byte().argsort(stable=True)[:, :longest])
        outputs = self.read(stream)

        ends = F.pad((rounds != PAD).sum(2).cumsum(1), (1, 0))  # B, T + 1
        summaries = outputs.take_along_dim(ends[..., None], 1)
        candidates = self.candidate(torch.cat([self.category(objects.labels), objects.spatial], -1))
        return Beliefs(masked_softmax(summaries @ candidates.mT, objects.present[:, None]))


class TrackingGuesser(nn.Module):
    def __init__(self, config: TrackingGuesserConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, self.vocabulary = config, vocabulary
        width = config.width
        self.question = QuestionEncoder(vocabulary, width, width)
        self.category = label_embedding(vocabulary, width // 2)
        self.candidate = _candidate_network(width // 2 + geometry_size(config.layout), width)
        self.match = Matcher(width)
        self.turn = nn.Linear(width, width)
        if config.likelihood:
            self.likelihood = Likelihood()
        else:
            self.answer = nn.Embedding(3, width)

    def forward(self, objects: ObjectBatch, dialogues: DialogueBatch) -> Beliefs:
        inputs = [self.category(objects.labels), geometry(objects, self.config.layout)]
        candidates = self.candidate(torch.cat(inputs, -1))  # B, m, width
        projected = self.match.object(candidates)
        questions = self.turn(self.question(dialogues.words))  # B, T, width
        beliefs, truths = [uniform(objects.present)], []
        for index, question in enumerate(questions.unbind(1)):
            belief, answers = beliefs[-1], dialogues.answers[:, index]
            if self.config.likelihood:
                truths.append(self.match(question, candidates, projected))
                change = self.likelihood(truths[-1], answers)
            else:
                turn, scale = question * self.answer(answers - YES), belief[..., None]
                logits = self.match(turn, scale * candidates, scale * projected)
                change = masked_softmax(logits, objects.present)
            asked = dialogues.words[:, index, :1] != PAD
            beliefs.append(update_belief(belief, change, objects.present).where(asked, belief))
        return Beliefs(torch.stack(beliefs, 1), torch.stack(truths, 1) if truths else None)
