"""VDST, OCVD, their ablations, the baseline and `ocvd-plus`: one module, composed by its config.

A game is `see`, then for each round `context`, the decoder's words, and `hear`. `forward` does
that for recorded dialogues, and `players.neural` for live ones.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from whichone.data.vocabulary import SPECIALS, START, Vocabulary
from whichone.models.config import QuestionerConfig
from whichone.models.decoder import Decoder, Packing
from whichone.models.guide import ATTRIBUTES, CLAUSE_CODES
from whichone.models.inputs import Talk, Things
from whichone.models.lstm import Memory
from whichone.models.parts import label_embedding, masked_softmax, uniform, update_belief
from whichone.models.products import Prepared
from whichone.models.regions import DifferenceAttention, RegionEncoder
from whichone.models.trackers import CrossModalMatching, LikelihoodTracker


class Sight(NamedTuple):
    """What is worked out from the regions once a game. Parts that a model lacks are empty."""

    present: Tensor  # B, m
    objects: Tensor  # B, m, d
    keys: Tensor  # for the tracker
    own: Tensor  # for the attention
    cross: Tensor


class Focus(NamedTuple):
    """One round's look at the regions."""

    scale: Tensor  # B, m: each region is its first form times this
    attention: Tensor  # B, m
    round_gates: Tensor  # B, 4 hidden


class Reading(NamedTuple):
    """A teacher-forced pass over N words."""

    outputs: Tensor  # N, hidden
    game: Tensor  # N
    round: Tensor  # N
    position: Tensor  # N
    beliefs: Tensor  # B, T + 1, m
    attention: Tensor  # B, T, m
    truth: Tensor | None  # B, T, m
    memory: Memory


class QuestionGenerator(nn.Module):
    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, self.vocabulary = config, vocabulary
        width = context = config.width
        self.encode = RegionEncoder(config, vocabulary)
        if config.attention == "osda":
            self.attend = DifferenceAttention(config)
        if config.tracker == "cmm":
            self.match = CrossModalMatching(config)
        elif config.tracker == "likelihood":
            self.track = LikelihoodTracker(config)
            self.stop = nn.Linear(2, 1)
        if config.guide == "clause":
            self.category = label_embedding(vocabulary, width // 2)
            self.attribute = nn.Embedding(ATTRIBUTES, width // 2, padding_idx=0)
            # How often each attribute came up in training, in questions of 1, 2 and 3 clauses.
            self.taught = nn.Buffer(torch.zeros(CLAUSE_CODES // 3, ATTRIBUTES, dtype=torch.long))
            context += CLAUSE_CODES * (width // 2)
        elif config.guide != "none":
            self.category = label_embedding(vocabulary, width)
            context += width
        self.decoder = Decoder(len(vocabulary.words), width, config.hidden, context)

    def see(self, things: Things) -> Sight:
        objects = self.encode(things)
        keys = own = cross = objects.new_empty(len(objects), 0)
        if self.config.tracker != "none":
            keys = (self.match if self.config.tracker == "cmm" else self.track).prepare(objects)
        if self.config.attention == "osda":
            own, cross = self.attend.prepare(objects, things.present)
        return Sight(things.present, objects, keys, own, cross)

    def blank_memory(self, sight: Sight) -> Memory:
        zeros = torch.zeros(len(sight.present), self.config.hidden, device=sight.present.device)
        return Memory(zeros, zeros)

    def context(self, sight: Sight, belief: Tensor, guide: Tensor) -> Focus:
        """Everything that the decoder is given for a round, from that round's guide codes."""
        config, extras = self.config, []
        scale = belief if config.tracker != "none" else sight.present.float()  # UoOR, VDST eq. 3
        if config.guide == "clause":
            kind, attribute, anchor = guide.unflatten(1, (-1, 3)).unbind(-1)
            embedded = [self.category(kind), self.attribute(attribute), self.category(anchor)]
            extras.append(torch.cat(embedded, -1).flatten(1))
        elif config.guide != "none":
            extras.append(self.category(guide[:, 0]))
            if config.tracker != "likelihood":
                scale = self._category_state(sight, belief, extras[0])

        if config.attention == "osda":
            weights = self.attend.weights(sight.own, sight.cross, scale, sight.present)
            visual, attention = self.attend(weights, scale, sight.objects), weights.mean(1)
        else:
            attention = uniform(sight.present)
            visual = ((attention * scale)[:, None] @ sight.objects)[:, 0]
        round_gates = self.decoder.from_context(torch.cat([visual, *extras], -1)).float()
        return Focus(scale, attention, round_gates)

    def _category_state(self, sight: Sight, belief: Tensor, category: Tensor) -> Tensor:
        """OCVD eqs. 7 and 8; eq. 9 scales the regions by it."""
        if not self.config.similarity:
            return masked_softmax(belief, sight.present)
        similarity = (sight.objects @ category[..., None])[..., 0] / self.config.width**0.5
        score = masked_softmax(similarity, sight.present)
        return masked_softmax((belief + score) / 2, sight.present)

    def hear(
        self,
        sight: Sight,
        belief: Tensor,
        scale: Tensor,
        question: Tensor,
        answers: Tensor,
        answer_vectors: Tensor,
    ) -> tuple[Tensor, Tensor | None]:
        """The belief after an answer; and the question's truth, if the tracker has one."""
        truth = None
        if self.config.tracker == "none":
            return belief, truth
        if self.config.tracker == "cmm":
            turn = torch.cat([question, F.embedding(answers, answer_vectors)], -1)
            change = self.match(sight.keys, scale, turn, sight.present)
        else:
            change, truth = self.track(sight.keys, question, answers)
        return update_belief(belief, change, sight.present), truth

    @property
    def stops_by_belief(self) -> bool:
        """Whether `stop_logits` ends its dialogues, in place of the decoder's stop token."""
        return self.config.tracker == "likelihood"

    def stop_logits(self, belief: Tensor) -> Tensor:
        doubt = (1.001 - belief.amax(-1)).log() + 2.5
        entropy = -torch.xlogy(belief, belief + 1e-9).sum(-1)
        return 4 * self.stop(torch.stack([doubt, entropy], -1))[..., 0].float()

    def forward(self, sight: Sight, talk: Talk, guides: Tensor) -> Reading:
        """Teacher forcing. `guides` is B, T, codes. A round's first input is the last answer."""
        if self.training and self.config.guide == "clause" and torch.is_grad_enabled():
            attributes = guides[..., 1::3].flatten(0, 1)
            clauses = (attributes > 0).sum(1, keepdim=True).expand_as(attributes)
            self.taught.index_put_((clauses - 1, attributes), torch.ones_like(clauses), True)
        firsts = F.pad(talk.answers[:, :-1], (1, 0), value=START)
        inputs = torch.cat([firsts[..., None], talk.words[..., :-1]], -1)
        packings = [Packing.of(lengths, inputs.device) for lengths in talk.lengths.unbind(1)]
        game = torch.cat([packing.game for packing in packings])
        position = torch.cat([packing.position for packing in packings])
        rounds = torch.cat([torch.full_like(p.game, index) for index, p in enumerate(packings)])
        # One look-up for the whole batch, because each one costs a table's worth of gradient.
        specials = torch.arange(len(SPECIALS), device=inputs.device)
        read = torch.cat([specials, inputs[game, rounds, position]])
        used, copies = read.unique(return_inverse=True)
        vectors = self.decoder.embed(used)
        word_gates = self.decoder.word_gates(vectors).index_select(0, copies[len(specials) :])
        by_round = word_gates.split([len(packing.game) for packing in packings])
        answer_vectors, recurrent = vectors[: len(specials)], Prepared(self.decoder.recurrent())

        memory, beliefs = self.blank_memory(sight), [uniform(sight.present)]
        outputs, attention, truths = [], [], []
        for index, packing in enumerate(packings):
            focus = self.context(sight, beliefs[-1], guides[:, index])
            output, memory = self.decoder.read(
                recurrent, focus.round_gates, by_round[index], packing, memory
            )
            belief, truth = self.hear(
                sight,
                beliefs[-1],
                focus.scale,
                memory.output,
                talk.answers[:, index],
                answer_vectors,
            )
            beliefs.append(belief.where(talk.words[:, index, :1] > 0, beliefs[-1]))
            outputs.append(output)
            attention.append(focus.attention)
            truths += [] if truth is None else [truth]
        return Reading(
            torch.cat(outputs),
            game,
            rounds,
            position,
            torch.stack(beliefs, 1),
            torch.stack(attention, 1),
            torch.stack(truths, 1) if truths else None,
            memory,
        )
