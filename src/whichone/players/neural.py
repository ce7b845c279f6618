"""A trained question generator as a player: text and views in, text out."""

from collections.abc import Sequence
from hashlib import shake_128
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from whichone.data.vocabulary import ANSWER_TOKENS, START, STOP, UNKNOWN_LABEL
from whichone.errors import InputError
from whichone.game import Scene
from whichone.hardware import precision, prefers_bfloat16
from whichone.models import fast
from whichone.models.decoder import LSTMState
from whichone.models.decoding import Decoding, Prompt, Writer
from whichone.models.inputs import ObjectBatch, encode_dialogues, encode_objects
from whichone.models.questioner import GeneratorOutput, QuestionGenerator
from whichone.models.regions import Regions
from whichone.models.trackers import EncodedTurn
from whichone.players.dialogue import Dialogue
from whichone.players.guidance import Guidance, Trail


class RoundState(NamedTuple):
    """The questioner's state at the start of a round. The lists run over the regions."""

    belief: list[float]
    attention: list[float]
    category: str | None


class _Twin(NamedTuple):
    """A model made ready to play, as it was in this state."""

    state: list[object]
    model: QuestionGenerator
    write: Writer


class _Round(NamedTuple):
    """A batch after its questions were asked."""

    twin: _Twin
    initial: Regions
    regions: Regions
    belief: Tensor
    state: LSTMState

    def rows(self, games: Tensor) -> "_Round":
        done: dict[Regions, Regions] = {}
        initial, regions = self.initial.rows(games, done), self.regions.rows(games, done)
        return _Round(self.twin, initial, regions, self.belief[games], self.state.rows(games))


class _Notes(NamedTuple):
    """A dialogue's row in the last round, and what was asked there."""

    round: _Round
    row: int
    question: str | None
    trail: Trail


class TeacherForcing:
    """Runs a generator over finished dialogues, for training and for picking a game up midway."""

    def __init__(self, model: QuestionGenerator) -> None:
        self.model = model
        self.guidance = Guidance(model)

    @property
    def device(self) -> torch.device:
        return self.model.decoder.embed.weight.device

    def objects(self, dialogues: Sequence[Dialogue]) -> ObjectBatch:
        config, views = self.model.config, [dialogue.view for dialogue in dialogues]
        for view in views:
            size = 0 if view.features is None else view.features.shape[1]
            if config.features and size != config.features:
                given = f"{size} features" if size else "only labels and boxes"
                raise InputError(
                    f"This agent reads {config.features} detector features for each region, but "
                    f"image {view.scene.id} has {given}. Give it regions like those it trained on, "
                    "with `eval --regions`. To play on photos, train on `features extract`'s."
                )
        return encode_objects(
            views, self.model.vocabulary, self.device, config.regions, bool(config.features)
        )

    def read(
        self,
        dialogues: Sequence[Dialogue],
        stopped: Sequence[bool] | None = None,
        twin: QuestionGenerator | None = None,
    ) -> GeneratorOutput:
        """`twin` is the result of `fast.accelerated`, if the caller has it already."""
        model = fast.accelerated(self.model) if twin is None else twin
        turns = [dialogue.turns for dialogue in dialogues]
        batch = encode_dialogues(turns, model.vocabulary, self.device, stopped)
        rounds = batch.answers.shape[1]
        guides = [self.guidance.padded(self.trail(dialogue), rounds) for dialogue in dialogues]
        initial = model.encode(self.objects(dialogues))
        return model(initial, batch, torch.tensor(guides, device=self.device))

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
        self.model, self.decoding = model, decoding or Decoding()
        self._forcing = TeacherForcing(model)
        if bfloat16 is None:
            bfloat16 = prefers_bfloat16(self._forcing.device, model.config.width)
        self.bfloat16 = bfloat16
        self._twin: _Twin | None = None

    @torch.inference_mode()
    def ask(self, dialogues: Sequence[Dialogue]) -> list[str | None]:
        device = self._forcing.device
        with precision(device, self.bfloat16):
            twin, initial, belief, state = self._catch_up(dialogues)
            model = twin.model
            earlier = [d.memory.trail if d.memory else None for d in dialogues]
            trails = self._forcing.guidance.extend(dialogues, earlier, belief)
            codes = torch.tensor([trail.codes[-1] for trail in trails], device=device)
            context = model.attend(initial, belief, codes)
            may_stop = torch.tensor(
                [d.may_stop and bool(d.turns) for d in dialogues], device=device
            )
            by_token = may_stop & (model.stop is None)
            first, uniforms = self._last_answers(dialogues), self._uniforms(dialogues)
            words, state = twin.write(Prompt(context.vector, first, state, by_token, uniforms))
            if model.stop is not None:
                words[:, 0].masked_fill_(may_stop & (model.stop(belief) > 0), STOP)
        asked = _Round(twin, initial, context.regions, belief, state)
        questions = [None if w[0] == STOP else model.vocabulary.decode(w) for w in words.tolist()]
        for row, dialogue in enumerate(dialogues):
            dialogue.memory = _Notes(asked, row, questions[row], trails[row])
        return questions

    def _current_twin(self) -> _Twin:
        """So that a game starts with the model's parts and weights as they are now."""
        twin, state = self._twin, fast.state_of(self.model)
        if twin is None or twin.state != state:
            model = fast.accelerated(self.model)
            twin = _Twin(state, model, Writer(fast.stepper(model.decoder), self.decoding))
            self._twin = twin
        return twin

    def _uniforms(self, dialogues: Sequence[Dialogue]) -> Tensor | None:
        """Random numbers that follow from each game alone, whatever its batch or its process."""
        method, _, most, seed = self.decoding
        if method != "sampling":
            return None
        keys = (f"{seed} {dialogue.id} {len(dialogue.turns)}".encode() for dialogue in dialogues)
        bits = np.frombuffer(b"".join(shake_128(key).digest(4 * most) for key in keys), "<u4")
        uniforms = ((bits + 1.0) / 2**32).astype(np.float32).reshape(-1, most)
        return torch.from_numpy(uniforms).to(self._forcing.device)

    def _last_answers(self, dialogues: Sequence[Dialogue]) -> Tensor:
        tokens = [ANSWER_TOKENS[d.turns[-1].answer] if d.turns else START for d in dialogues]
        return torch.tensor(tokens, device=self._forcing.device)

    def _catch_up(self, dialogues: Sequence[Dialogue]) -> tuple[_Twin, Regions, Tensor, LSTMState]:
        """The regions, the belief and the decoder's state after each dialogue's last answer."""
        last = getattr(dialogues[0].memory, "round", None)
        if last is not None and all(self._follows(dialogue, last) for dialogue in dialogues):
            rows = [dialogue.memory.row for dialogue in dialogues]
            if rows != list(range(len(last.belief))):
                last = last.rows(torch.tensor(rows, device=last.belief.device))
            twin, initial, regions, belief, state = last
            answers = self._last_answers(dialogues)
            turn = EncodedTurn(state.hidden, twin.model.decoder.embed(answers), answers)
            return twin, initial, twin.model.track(initial, regions, belief, turn)[0], state
        for dialogue in dialogues:
            dialogue.memory = None
        twin = self._current_twin()
        if any(dialogue.turns for dialogue in dialogues):
            output = self._forcing.read(dialogues, twin=twin.model)
            return twin, output.initial, output.beliefs[:, -1], output.last_state
        initial = twin.model.encode(self._forcing.objects(dialogues))
        return twin, initial, *twin.model.start(initial)

    @staticmethod
    def _follows(dialogue: Dialogue, last: _Round) -> bool:
        """Whether the dialogue has gone on by just the answer to its question of that round."""
        notes = dialogue.memory
        return (
            isinstance(notes, _Notes)
            and notes.round is last
            and len(notes.trail.codes) == len(dialogue.turns)
            and notes.question == dialogue.turns[-1].question
        )

    @torch.inference_mode()
    def inspect(self, dialogue: Dialogue) -> list[RoundState]:
        """The state before any turn, and after each."""
        fresh = Dialogue(dialogue.view, dialogue.limit, turns=dialogue.turns)
        with precision(self._forcing.device, self.bfloat16):
            output = self._forcing.read([fresh], [True], self._current_twin().model)
        unseen = [0.0] * (len(dialogue.view.scene.objects) - output.beliefs.shape[-1])
        return [
            RoundState(belief + unseen, attention + unseen, category)
            for belief, attention, category in zip(
                output.beliefs[0, :-1].tolist(),
                output.attention[0].tolist(),
                self._forcing.guidance.categories(fresh),
                strict=True,
            )
        ]

    def unknown_labels(self, scene: Scene) -> list[str]:
        if not self.model.config.needs_labels:
            return []
        labels = dict.fromkeys(thing.label for thing in scene.objects)
        return [label for label in labels if self.model.vocabulary.label_id(label) == UNKNOWN_LABEL]
