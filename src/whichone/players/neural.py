"""A trained question generator as a player: text and views in, text out."""

from collections.abc import Sequence
from hashlib import shake_128
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from whichone.data.vocabulary import ANSWER_TOKENS, START, STOP, UNKNOWN_LABEL
from whichone.errors import InputError
from whichone.game import Scene, View
from whichone.hardware import precision, prefers_bfloat16
from whichone.models.decoding import Decoding, Prompt, Writer
from whichone.models.inputs import Talk, encode_talk, encode_things
from whichone.models.lstm import Memory
from whichone.models.parts import uniform
from whichone.models.products import with_prepared_layers
from whichone.models.questioner import QuestionGenerator, Reading, Sight
from whichone.players.dialogue import Dialogue
from whichone.players.guidance import Guidance, Trail


class Glimpse(NamedTuple):
    """The questioner's state at the start of a round. The lists run over the regions."""

    belief: list[float]
    attention: list[float]
    category: str | None


class _Round(NamedTuple):
    """A batch's state after its questions were asked."""

    sight: Sight
    belief: Tensor
    scale: Tensor
    memory: Memory


class _Notes(NamedTuple):
    """A dialogue's row in the last round, and what was asked there."""

    round: _Round
    row: int
    question: str | None
    trail: Trail


class Forcing:
    """Runs a generator over finished dialogues, for training and for picking a game up midway."""

    def __init__(self, model: QuestionGenerator) -> None:
        self.model = model
        self.guidance = Guidance(model)

    @property
    def device(self) -> torch.device:
        return self.model.decoder.embed.weight.device

    def see(self, views: Sequence[View]) -> Sight:
        config = self.model.config
        for view in views:
            size = 0 if view.features is None else view.features.shape[1]
            if config.features and size != config.features:
                given = f"{size} features" if size else "only labels and boxes"
                raise InputError(
                    f"This agent reads {config.features} detector features for each region, but "
                    f"image {view.scene.id} has {given}. Give it regions like those it trained on, "
                    "with `eval --regions`. To play on photos, train on `features extract`'s."
                )
        return self.model.see(
            encode_things(
                views, self.model.vocabulary, self.device, config.regions, bool(config.features)
            )
        )

    def read(
        self, dialogues: Sequence[Dialogue], stopped: Sequence[bool] | None = None
    ) -> tuple[Sight, Talk, Reading]:
        talk = encode_talk(
            [d.turns for d in dialogues], self.model.vocabulary, self.device, stopped
        )
        rounds = talk.answers.shape[1]
        guides = [self.guidance.padded(self.trail(dialogue), rounds) for dialogue in dialogues]
        sight = self.see([dialogue.view for dialogue in dialogues])
        return sight, talk, self.model(sight, talk, torch.tensor(guides, device=self.device))

    def trail(self, dialogue: Dialogue) -> Trail:
        """The guidance of each round: as it was given, if this model played the dialogue."""
        notes = dialogue.memory
        return notes.trail if isinstance(notes, _Notes) else self.guidance.replay(dialogue)


class NeuralQuestioner:
    def __init__(
        self,
        model: QuestionGenerator,
        decoding: Decoding | None = None,
        bfloat16: bool | None = None,
    ) -> None:
        self.model, device = model, model.decoder.embed.weight.device
        self.bfloat16 = (
            prefers_bfloat16(device, model.config.width) if bfloat16 is None else bfloat16
        )
        with precision(device, self.bfloat16):
            self._forcing = Forcing(with_prepared_layers(model))
            self._write = Writer(model.decoder, decoding or Decoding())

    @torch.inference_mode()
    def ask(self, dialogues: Sequence[Dialogue]) -> list[str | None]:
        device, model = self._forcing.device, self._forcing.model
        with precision(device, self.bfloat16):
            sight, belief, memory = self._catch_up(dialogues)
            earlier = [d.memory.trail if d.memory else None for d in dialogues]
            trails = self._forcing.guidance.extend(dialogues, earlier, belief)
            guide = torch.tensor([trail.codes[-1] for trail in trails], device=device)
            focus = model.context(sight, belief, guide)
            may_stop = torch.tensor(
                [d.may_stop and bool(d.turns) for d in dialogues], device=device
            )
            by_token = may_stop & (not model.stops_by_belief)
            first, luck = self._last_answers(dialogues), self._luck(dialogues)
            prompt = Prompt(focus.round_gates, first, memory, by_token, luck)
            words, memory = self._write(prompt)
            if model.stops_by_belief:
                words[:, 0].masked_fill_(may_stop & (model.stop_logits(belief) > 0), STOP)
        asked = _Round(sight, belief, focus.scale, memory)
        questions = [None if w[0] == STOP else model.vocabulary.decode(w) for w in words.tolist()]
        for row, dialogue in enumerate(dialogues):
            dialogue.memory = _Notes(asked, row, questions[row], trails[row])
        return questions

    def _luck(self, dialogues: Sequence[Dialogue]) -> Tensor | None:
        """Random numbers that follow from each game alone, whatever its batch or its process."""
        method, _, most, seed = self._write.decoding
        if method != "sampling":
            return None
        keys = (f"{seed} {dialogue.id} {len(dialogue.turns)}".encode() for dialogue in dialogues)
        bits = np.frombuffer(b"".join(shake_128(key).digest(4 * most) for key in keys), "<u4")
        uniforms = ((bits + 1.0) / 2**32).astype(np.float32).reshape(-1, most)
        return torch.from_numpy(uniforms).to(self._forcing.device)

    def _last_answers(self, dialogues: Sequence[Dialogue]) -> Tensor:
        tokens = [ANSWER_TOKENS[d.turns[-1].answer] if d.turns else START for d in dialogues]
        return torch.tensor(tokens, device=self._forcing.device)

    def _catch_up(self, dialogues: Sequence[Dialogue]) -> tuple[Sight, Tensor, Memory]:
        """The state after each dialogue's last answer."""
        last = getattr(dialogues[0].memory, "round", None)
        if all(self._follows(dialogue, last) for dialogue in dialogues):
            assert last is not None
            sight, belief, scale, memory = last
            rows = [dialogue.memory.row for dialogue in dialogues]
            if rows != list(range(len(belief))):
                index = torch.tensor(rows, device=belief.device)
                sight = Sight(*(part.index_select(0, index) for part in sight))
                belief, scale, memory = belief[index], scale[index], memory.rows(index)
            model, answers = self._forcing.model, self._last_answers(dialogues)
            vectors = model.decoder.embed.weight
            belief, _ = model.hear(sight, belief, scale, memory.output, answers, vectors)
            return sight, belief, memory
        for dialogue in dialogues:
            dialogue.memory = None
        if any(dialogue.turns for dialogue in dialogues):
            sight, _, reading = self._forcing.read(dialogues)
            return sight, reading.beliefs[:, -1], reading.memory
        sight = self._forcing.see([dialogue.view for dialogue in dialogues])
        return sight, uniform(sight.present), self.model.blank_memory(sight)

    @staticmethod
    def _follows(dialogue: Dialogue, last: _Round | None) -> bool:
        """Whether the dialogue has gone on by just the answer to its question of that round."""
        notes = dialogue.memory
        return (
            isinstance(notes, _Notes)
            and notes.round is last
            and len(notes.trail.codes) == len(dialogue.turns)
            and notes.question == dialogue.turns[-1].question
        )

    @torch.inference_mode()
    def inspect(self, dialogue: Dialogue) -> list[Glimpse]:
        """The state before any turn, and after each."""
        fresh = Dialogue(dialogue.view, dialogue.limit, turns=dialogue.turns)
        with precision(self._forcing.device, self.bfloat16):
            _, _, reading = self._forcing.read([fresh], stopped=[True])
        unseen = [0.0] * (len(dialogue.view.scene.objects) - reading.beliefs.shape[-1])
        return [
            Glimpse(belief + unseen, attention + unseen, category)
            for belief, attention, category in zip(
                reading.beliefs[0, :-1].tolist(),
                reading.attention[0].tolist(),
                self._forcing.guidance.categories(fresh),
                strict=True,
            )
        ]

    def unknown_labels(self, scene: Scene) -> list[str]:
        if not self.model.config.needs_labels:
            return []
        labels = dict.fromkeys(thing.label for thing in scene.objects)
        return [label for label in labels if self.model.vocabulary.label_id(label) == UNKNOWN_LABEL]
