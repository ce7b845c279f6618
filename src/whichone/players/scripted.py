"""Scripted people, who stand in for the crowd: a strict answerer and a human-like questioner."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from random import Random

import numpy as np

from whichone.belief import updated
from whichone.game import Answer, Game, Scene, Turn, by_scene
from whichone.language.meaning import (
    Both,
    Flags,
    Has,
    Kind,
    Layout,
    Meaning,
    Rank,
    Zone,
    either,
    topic,
)
from whichone.language.phrasing import Reader, phrase
from whichone.language.repertoire import neighbour_clauses, own_clauses
from whichone.language.rewording import meaning_of
from whichone.players.dialogue import Dialogue

ARENA_NOISE = 0.1
MAX_WORDS = 11
"""With the question mark, the papers' limit of 12 tokens."""
_SCENES_IN_PLAY = 4096


@lru_cache(maxsize=1 << 16)
def _topic_text(meaning: Meaning) -> str:
    return phrase(topic(meaning))


class ScriptedAnswerer:
    """Answers well-formed questions from the target's annotation, and says n/a to all others.

    Noise is fixed by game and topic: asking again in other words gets the same mistake.
    """

    def __init__(self, reader: Reader, noise: float = 0.0, seed: int = 0) -> None:
        self._reader, self._noise, self._seed = reader, noise, seed
        self._layout = by_scene(Layout, _SCENES_IN_PLAY)

    def answer(self, games: Sequence[Game], questions: Sequence[str]) -> list[Answer]:
        return [self._answer(*asked) for asked in zip(games, questions, strict=True)]

    def _answer(self, game: Game, question: str) -> Answer:
        meaning = self._reader.read(question)
        if meaning is None:
            return Answer.NA
        truth = self._layout(game.scene).holds(meaning, game.scene.objects.index(game.target))
        key = f"{self._seed} {game.id} {_topic_text(meaning)}".encode()
        mistaken = int.from_bytes(blake2b(key, digest_size=4).digest()) < self._noise * 2**32
        return Answer.YES if truth != mistaken else Answer.NO


class ScriptedGuesser:
    """Bayes' rule over the strict language, for answers that are wrong at a known rate."""

    def __init__(self, reader: Reader, noise: float = 0.1) -> None:
        self.reader, self.noise = reader, noise
        self.layout = by_scene(Layout, _SCENES_IN_PLAY)

    def evidence(self, scene: Scene, turns: Sequence[Turn]) -> list[Flags | None]:
        """The objects that fit each turn; None for a turn that tells nothing new."""
        layout, heard = self.layout(scene), set()
        fitting: list[Flags | None] = []
        for turn in turns:
            meaning = meaning_of(turn.question, self.reader)
            if meaning is None or turn.answer is Answer.NA or topic(meaning) in heard:
                fitting.append(None)
                continue
            heard.add(topic(meaning))
            yes = layout.where(meaning)
            fitting.append(yes if turn.answer is Answer.YES else ~yes)
        return fitting

    def believe(self, dialogues: Sequence[Dialogue]) -> list[list[float]]:
        return [self._belief(dialogue.view.scene, dialogue.turns) for dialogue in dialogues]

    def _belief(self, scene: Scene, turns: Sequence[Turn]) -> list[float]:
        weights = np.full(len(scene.objects), 1 / len(scene.objects))
        for fits in self.evidence(scene, turns):
            if fits is not None:
                weights = updated(weights, fits, self.noise)
        return weights.tolist()


class ScriptedQuestioner:
    """Asks as people do: the category first, then whatever tells the rest apart, until sure.

    It is not optimal. It thinks of a few questions and takes the best of those.
    """

    _IDEAS = 5
    _HABITS = (Zone, Zone, Zone, Rank, Rank, Rank, Both, Has, Has, None)  # None: neighbours.

    def __init__(self, reader: Reader, seed: int = 0) -> None:
        self._listener = ScriptedGuesser(reader)
        self._random = Random(seed)

    def ask(self, dialogues: Sequence[Dialogue]) -> list[str | None]:
        return [self._ask(dialogue) for dialogue in dialogues]

    def _ask(self, dialogue: Dialogue) -> str | None:
        layout = self._listener.layout(dialogue.view.scene)
        suspects, asked = layout.counted, set()
        for turn, fits in zip(
            dialogue.turns, self._listener.evidence(layout.scene, dialogue.turns), strict=True
        ):
            if fits is not None:
                # An answer that rules out everything means that an earlier one was wrong.
                suspects = next(filter(np.count_nonzero, (suspects & fits, fits)), suspects)
                asked.add(topic(self._listener.reader.read(turn.question) or Meaning()))
        labels = [layout.labels[index] for index in suspects.nonzero()[0]]
        meaning = self._about_kind(layout, labels, asked)
        if meaning is None:
            # People often check their one suspect before they point at it.
            if len(labels) == 1 and dialogue.may_stop and self._random.random() < 0.55:
                return None
            if dialogue.memory is None:
                dialogue.memory = self._by_habit(layout)
            meaning = self._about_detail(layout, dialogue.memory, suspects, labels, asked)
        if meaning is None:
            return None
        question = phrase(meaning, self._random)
        return question if len(question.split()) <= MAX_WORDS else phrase(meaning)

    def _about_kind(self, layout: Layout, labels: list[str], asked: set[Meaning]) -> Meaning | None:
        random = self._random
        kinds = [kind for kind in dict.fromkeys(labels) if kind and Kind(kind) not in asked]
        if not kinds or (asked and random.random() < (0.1 if len(set(labels)) > 1 else 0.5)):
            return None
        kinds.sort(key=labels.count, reverse=True)
        kind = kinds[0] if random.random() < 0.7 else random.choice(kinds)
        member, manner = layout.members[kind][0], random.random()
        meaning: Meaning = Kind(kind)
        if manner < 0.15:
            meaning = Kind([name for name, own in layout.members.items() if member in own][-1])
        elif manner < 0.3 and len(kinds) > 2:
            meaning = either(meaning, Kind(random.choice(kinds)))
        return Kind(kind) if meaning in asked else meaning

    @staticmethod
    def _by_habit(layout: Layout) -> dict[type | None, list[Meaning]]:
        clauses: dict[type | None, list[Meaning]] = {None: neighbour_clauses(layout)}
        for clause in own_clauses(layout):
            # People ask about one place, or the first few, but not "the first or third".
            if not (isinstance(clause, Rank) and clause.places in ((1, 3), (2, 3))):
                clauses.setdefault(type(clause), []).append(clause)
        return clauses

    def _about_detail(
        self,
        layout: Layout,
        clauses: dict[type | None, list[Meaning]],
        suspects: Flags,
        labels: list[str],
        asked: set[Meaning],
    ) -> Meaning | None:
        random = self._random
        habits = [habit for habit in self._HABITS if clauses.get(habit)]
        ideas: list[tuple[float, Meaning]] = []
        for _ in range(8 * self._IDEAS):
            options = clauses[random.choice(habits)]
            # Lists begin with the plainest clauses, which come to mind most often.
            idea = options[int(len(options) * random.random() ** 1.5)]
            chosen = layout.where(idea)
            inside = np.count_nonzero(chosen & suspects)
            splits = inside < len(labels) or (
                len(labels) == 1 and np.count_nonzero(chosen) < len(chosen)
            )
            if inside and splits and topic(idea) not in asked:
                ideas.append((abs(inside / len(labels) - 0.5), idea))
                if len(ideas) == self._IDEAS:
                    break
        return min(ideas, key=lambda idea: idea[0])[1] if ideas else None
