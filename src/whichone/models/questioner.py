"""VDST, OCVD, their ablations, the baseline and `ocvd-plus`: one composition of small parts.

A game is `encode`, then for each round `attend`, the decoder's words, and `track`. `forward` does
that for recorded dialogues, and `players.neural` for live ones. Shapes count B games, m regions,
T rounds and N words in all.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from whichone.data.vocabulary import Vocabulary
from whichone.models.composition import chosen_parts, from_file_keys, to_file_keys
from whichone.models.config import QuestionerConfig
from whichone.models.decoder import LSTMState
from whichone.models.inputs import DialogueBatch, ObjectBatch
from whichone.models.layers import uniform
from whichone.models.packing import PackedWords
from whichone.models.regions import Regions
from whichone.models.trackers import EncodedTurn


class RoundContext(NamedTuple):
    regions: Regions  # As the round's state has scaled them
    attention: Tensor  # B, m
    vector: Tensor  # B, any: what the decoder reads beside each word


class GeneratorOutput(NamedTuple):
    """A teacher-forced pass."""

    initial: Regions
    words: PackedWords
    hidden: Tensor  # N, hidden: the decoder's state from which each word is predicted
    guides: Tensor  # B, T, codes
    beliefs: Tensor  # B, T + 1, m
    attention: Tensor  # B, T, m
    truth: Tensor | None  # B, T, m
    last_state: LSTMState


class QuestionGenerator(nn.Module):
    def __init__(self, config: QuestionerConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, self.vocabulary = config, vocabulary
        parts = chosen_parts(config)
        # A checkpoint numbers the optimiser's state by the order of these.
        self.encoder = parts["encoder"](config, vocabulary)
        self.state = parts["state"](config, vocabulary)
        self.scaling = parts["scaling"](config, vocabulary)
        self.attention = parts["attention"](config, vocabulary)
        self.tracker = parts["tracker"](config, vocabulary)
        self.update = parts["update"](config, vocabulary)
        self.stop = parts["stop"](config, vocabulary) if "stop" in parts else None
        """Ends dialogues by the belief. Without it, the decoder's stop token does."""
        self.guide = parts["guide"](config, vocabulary)
        self.decoder = parts["decoder"](config, vocabulary, config.width + self.guide.size)
        self.loss = parts["loss"](config, vocabulary)
        self.register_state_dict_post_hook(to_file_keys)
        self.register_load_state_dict_pre_hook(from_file_keys)

    def encode(self, objects: ObjectBatch) -> Regions:
        vectors = self.encoder(objects)  # VDST eq. 2; OCVD eqs. 1 to 3
        return Regions(vectors * objects.present[..., None], objects.present)

    def start(self, initial: Regions) -> tuple[Tensor, LSTMState]:
        """The belief and the decoder's state before any word."""
        zeros = torch.zeros(len(initial.present), self.config.hidden, device=initial.present.device)
        return uniform(initial.present), LSTMState(zeros, zeros)

    def attend(self, initial: Regions, belief: Tensor, codes: Tensor) -> RoundContext:
        category = self.guide(codes)
        state = self.state(belief, initial, category)  # OCVD eqs. 7 and 8
        regions = self.scaling(initial, state)  # VDST eq. 3; OCVD eq. 9
        visual, attention = self.attention(regions)  # VDST eq. 4; OCVD eq. 10
        return RoundContext(regions, attention, torch.cat([visual, category], -1))

    def track(
        self, initial: Regions, regions: Regions, belief: Tensor, turn: EncodedTurn
    ) -> tuple[Tensor, Tensor | None]:
        """The belief after a turn; and the question's truth, if the tracker has one."""
        change, truth = self.tracker(initial, regions, turn)  # VDST eq. 6; OCVD eq. 12
        return self.update(belief, change, initial.present), truth  # VDST eq. 7

    def forward(
        self, initial: Regions, dialogues: DialogueBatch, guides: Tensor
    ) -> GeneratorOutput:
        words, answers = PackedWords(dialogues), dialogues.answers
        inputs = words.by_round(self.decoder.prepare(words.inputs))
        answer_vectors = self.decoder.embed(answers).unbind(1)
        belief, state = self.start(initial)
        beliefs, hidden, attention, truths = [belief], [], [], []
        for j, packing in enumerate(words.rounds):
            context = self.attend(initial, belief, guides[:, j])
            states = self.decoder.read(context.vector, inputs[j], packing, state)  # VDST eq. 5
            state = states.rows(packing.last)
            turn = EncodedTurn(state.hidden, answer_vectors[j], answers[:, j])
            updated, truth = self.track(initial, context.regions, belief, turn)
            belief = updated.where(dialogues.words[:, j, :1] > 0, belief)  # Unless it has ended.
            beliefs.append(belief)
            hidden.append(states.hidden[len(belief) :])
            attention.append(context.attention)
            truths += [] if truth is None else [truth]
        return GeneratorOutput(
            initial,
            words,
            torch.cat(hidden),
            guides,
            torch.stack(beliefs, 1),
            torch.stack(attention, 1),
            torch.stack(truths, 1) if truths else None,
            state,
        )

    def word_losses(
        self, output: GeneratorOutput, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Each word's term of VDST eq. 8, and whether it was the likeliest."""
        return self.loss(self.decoder.logits, output.hidden, output.words.targets, mask)
