"""Speed at the paper's size, through the code that `train` and `eval` run.

The workload: batches of 64 games, each on its own image of 36 regions with 2,048 features, 5
rounds of 7 words, and a vocabulary of 4,901.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from random import Random
from statistics import median

import numpy as np
import torch
from msgspec.structs import replace

from whichone import hardware
from whichone.data.vocabulary import END, SPECIALS, Vocabulary
from whichone.experiments.plain import Sizes, run_batch
from whichone.game import Answer, Box, Game, Object, Scene, Turn, View
from whichone.language.phrasing import Reader
from whichone.models.config import QuestionerConfig
from whichone.models.decoding import Decoding
from whichone.models.questioner import QuestionGenerator
from whichone.play.loop import self_play
from whichone.play.viewers import views_of
from whichone.players.dialogue import Dialogue
from whichone.players.neural import NeuralQuestioner
from whichone.players.scripted import ScriptedGuesser
from whichone.progress import track
from whichone.training.loop import Trainer
from whichone.training.presets import MODELS
from whichone.training.reinforce import Environment, ReinforceObjective
from whichone.training.settings import Settings
from whichone.training.supervised import QuestionObjective

GAMES, REGIONS, FEATURES, WORDS, ROUNDS, TOKENS = 64, 36, 2048, 4901, 5, 7
_LABELS = [f"kind {number}" for number in range(80)]
_GREEDY = Decoding(max_tokens=TOKENS)

Task = Callable[[], object]


class Workload:
    """Random games, with an answerer and a reward that cost nothing."""

    def __init__(self) -> None:
        self._random = random = Random(0)
        self.vocabulary = Vocabulary([f"w{n}" for n in range(WORDS - len(SPECIALS))], _LABELS)
        self.games, self._views = [], []
        for number in range(GAMES):
            boxes = (Box(*(random.uniform(1, 250) for _ in range(4))) for _ in range(REGIONS))
            things = tuple(Object(i, random.choice(_LABELS), box) for i, box in enumerate(boxes))
            scene = Scene(500, 500, things, number)
            self.games.append(Game(number, scene, things[0], self.dialogue()))
            features = np.random.default_rng(number).random((REGIONS, FEATURES), np.float32)
            self._views.append(View(scene, features))

    def dialogue(self) -> tuple[Turn, ...]:
        answers = self._random.choices(list(Answer), k=ROUNDS)
        return tuple(Turn(self._question(), answer) for answer in answers)

    def _question(self) -> str:
        words = self.vocabulary.ordinary_words  # A few of them are frequent, as in real questions.
        drawn = (words[int(self._random.random() ** 6 * len(words))] for _ in range(TOKENS - 1))
        return " ".join(drawn) + "?"

    def view(self, scene: Scene) -> View:
        return self._views[int(scene.id)]

    def answer(self, games: Sequence[Game], questions: Sequence[str]) -> list[Answer]:
        return self._random.choices(list(Answer), k=len(games))

    def reward(self, games: Sequence[Game], dialogues: Sequence[Dialogue]) -> torch.Tensor:
        return torch.rand(len(games), ROUNDS + 1)

    def model(self, name: str) -> QuestionGenerator:
        config = MODELS[name]
        assert isinstance(config, QuestionerConfig)
        model = QuestionGenerator(replace(config, features=FEATURES), self.vocabulary)
        model.decoder.logits.bias.data[END] = -30  # So that every question takes all its words.
        return model.to(hardware.best_device())

    def train(self, name: str, settings: Settings) -> Task:
        objective = QuestionObjective(
            self.model(name), self.games, [], self.view, settings, Reader()
        )
        trainer = Trainer(objective, settings)
        return lambda: trainer.step(self.games, 0)

    def reinforce(self) -> Task:
        environment = Environment(self.view, self, ScriptedGuesser(Reader()), self.reward)
        settings, sampling = Settings(optimizer="sgd"), Decoding("sampling", max_tokens=TOKENS)
        objective = ReinforceObjective(
            self.model("vdst"), self.games, [], environment, settings, sampling
        )
        trainer = Trainer(objective, settings)
        return lambda: trainer.step(self.games, 0)

    def play(self, name: str, decoding: Decoding = _GREEDY, bfloat16: bool | None = None) -> Task:
        player = NeuralQuestioner(self.model(name), decoding, bfloat16)
        return lambda: self_play(player, self, self.games, views_of(self.games, self.view), ROUNDS)


def games_per_second(tasks: dict[str, Task], repeats: int) -> dict[str, float]:
    """Medians, after a warm-up. The tasks take turns, so a busy moment slows them all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in tasks}
    for name in track([*tasks] * (1 + repeats), "Timing"):
        started = time.perf_counter()
        tasks[name]()
        seconds[name].append(time.perf_counter() - started)
    return {name: round(GAMES / median(times[1:]), 1) for name, times in seconds.items()}


def bench(repeats: int = 5) -> dict[str, float]:
    """Games a second. Names without `float32` use the default precision; `plain` is float32.

    `untuned` is `plain` in a fresh process, which has none of this one's memory settings.
    """
    torch.manual_seed(0)
    work, sizes = Workload(), Sizes(GAMES, REGIONS, FEATURES, WORDS, ROUNDS, TOKENS)
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        tasks: dict[str, Task] = {
            "train": work.train("vdst", Settings()),
            "play": work.play("vdst"),
            "train_float32": work.train("vdst", Settings(precision="float32")),
            "play_float32": work.play("vdst", bfloat16=False),
            "train_untuned": lambda: fresh.submit(run_batch, sizes, greedy=False).result(),
            "play_untuned": lambda: fresh.submit(run_batch, sizes, greedy=True).result(),
            "train_plain": lambda: run_batch(sizes, greedy=False),
            "play_plain": lambda: run_batch(sizes, greedy=True),
            "reinforce": work.reinforce(),
            "beam": work.play("vdst", Decoding("beam", 20, TOKENS)),
            "train_ocvd": work.train("ocvd", Settings()),
            "play_ocvd": work.play("ocvd"),
        }
        return games_per_second(tasks, repeats)
