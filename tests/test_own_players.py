"""A stranger's questioner, answerer and guesser on the bench."""

import dataclasses
import gc
import json
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
import toys
from msgspec.structs import replace
from typer.testing import CliRunner

from whichone import Answer, Box, Game, InputError, Object, Scene, start, write_games
from whichone.cli.main import app
from whichone.evaluation.metrics import measure
from whichone.evaluation.request import Request, evaluate
from whichone.evaluation.tracks import arena, draw_games
from whichone.language.phrasing import Reader
from whichone.play.agents import load_agent
from whichone.play.roles import Agent
from whichone.players.referee import Referee
from whichone.players.scripted import ScriptedAnswerer, ScriptedGuesser

GAMES = draw_games([toys.scene(Random(number), id=number) for number in range(20)], 60)
PLANNER = load_agent("planner")


@pytest.fixture
def play(tmp_path):
    def play(games=GAMES, **options):
        write_games(games, tmp_path / "games.jsonl", overwrite=True)
        return evaluate(Request(tmp_path / "games.jsonl", **options))

    return play


class Player:
    """Plays any role, by a function of the batch."""

    def __init__(self, **methods):
        vars(self).update(methods)


def asking(*questions):
    return Player(ask=lambda batch: [questions[len(d.turns) % len(questions)] for d in batch])


def reworded(questioner, frame):
    def ask(batch):
        return [q and frame.format(q.removeprefix("is it ")[:-1]) for q in questioner.ask(batch)]

    return Player(ask=ask)


def outcomes(games):
    return [([turn.answer for turn in game.turns], game.guess) for game in games]


@pytest.mark.parametrize(
    "frame", ["Is your object {}?", "Are you thinking of {}?", "The object is {}, right?"]
)
def test_the_planner_in_other_words_gets_the_same_answers_and_makes_the_same_guesses(play, frame):
    mine = Agent("mine", reworded(PLANNER.questioner, frame), PLANNER.guesser)
    played, result = play(agent=mine)
    assert outcomes(played) == outcomes(arena(PLANNER, GAMES, 5))
    assert (result["answerer"], result["unanswered"], result["well_formed"]) == ("scripted", 0, 0)


def test_a_network_is_held_to_its_script_but_not_a_questioner_in_its_place():
    ocvd = load_agent("ocvd")
    mine = dataclasses.replace(ocvd, questioner=asking("Is your object a cup?"))
    assert ocvd.scripted and measure(arena(mine, GAMES, 1)).unanswered == 0


def test_a_version_1_model_of_scripted_games_is_scored_however_it_talks(play):
    result = play(agent=Path(__file__).parent / "released/supervised")[1]
    assert result["unanswered"] > 50 and result["answerer"] == "scripted"


def test_free_english_answers_the_rest_with_as_much_noise_and_the_result_says_so(play):
    questions = ["Is it alive?", "Is it a cup?", "blorp?"]
    played, result = play(agent=asking(*questions), questions=3, noise=0)
    assert all((g.turns[0].answer == "yes") == (g.target.label != "cup") for g in played)
    assert result["answerer"] == "scripted and free English"
    assert result["unanswered"] == pytest.approx(100 / 3, abs=0.01)
    games = [Game(number, GAMES[0].scene, GAMES[0].target) for number in range(400)]
    true, noisy, again = (
        Referee(Reader(), noise).answer(games, [question] * 400)
        for noise, question in [(0, "Is it alive?"), (0.25, "Is it alive?"), (0.25, "is it ALIVE")]
    )
    assert 70 < sum(a != b for a, b in zip(true, noisy, strict=True)) < 130 and noisy == again


def test_what_nobody_can_read_is_not_scored(play):
    with pytest.raises(InputError, match=r"cannot read or judge 300 of 300 .*'blorp\?'"):
        play(agent=asking("blorp?"))


@pytest.mark.parametrize(
    "form",
    [
        lambda answers: [str(answer.value) for answer in answers],
        lambda answers: (f" {answer.title()}." for answer in answers),
        lambda answers: [answer == "yes" for answer in answers],
        lambda answers: np.array(answers) == "yes",
        lambda answers: list(np.array(answers) == "yes"),
    ],
)
def test_an_answerer_may_give_strings_or_bools(play, form):
    script = ScriptedAnswerer(Reader())
    played, result = play(answerer=Player(answer=lambda *asked: form(script.answer(*asked))))
    assert (result["success"], result["answerer"]) == (100, "Player")
    assert all(type(turn.answer) is Answer for game in played for turn in game.turns)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"answerer": Player(answer=lambda games, _: ["maybe"] * len(games))}, "gave 'maybe'"),
        ({"answerer": Player(answer=lambda games, _: [0.9] * len(games))}, "gave 0.9"),
        ({"answerer": Player(answer=lambda games, _: [None] * len(games))}, "gave None"),
        ({"answerer": Player(answer=lambda *_: "yes")}, "must give a list"),
        ({"answerer": Player(answer=lambda *_: ["yes"])}, "1 entries for 60 questions"),
        ({"answerer": Player(answer=print), "noise": 0.1}, "not for an answerer of your own"),
        ({"answerer": "oracle"}, "as in mine.py:MyAnswerer"),
        ({"agent": Player(ask=lambda _: None)}, "`ask` gave None"),
        ({"agent": Player(ask=lambda batch: [3] * len(batch))}, "`ask` gave 3"),
        ({"agent": Player()}, "not a questioner"),
        ({"agent": Player}, "not its class"),
        ({"guesser": Player(believe=lambda batch: [[1]] * len(batch))}, "objects in view"),
        ({"guesser": Player(believe=lambda batch: [0] * len(batch))}, "must give a list"),
        (
            {
                "guesser": Player(
                    believe=lambda b: [[np.nan] * len(d.view.scene.objects) for d in b]
                )
            },
            "not numbers",
        ),
    ],
)
def test_a_player_that_breaks_its_role_is_told_how(play, options, message):
    with pytest.raises(InputError, match=message):
        play(**options)


MINE = """
class Cups:
    def ask(self, dialogues):
        from beside_mine import QUESTION
        return [QUESTION for _ in dialogues]

class Liar:
    def answer(self, games, questions):
        return [game.target.label != "cup" for game in games]

class Widest:
    def believe(self, dialogues):
        return [[thing.box.width for thing in d.view.scene.objects] for d in dialogues]

class Needy(Cups):
    def __init__(self, size): ...

liar = Liar()
def widest(): return Widest()
"""


def test_all_three_roles_come_by_import_path(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (mine := tmp_path / "three_roles.py").write_text(MINE)
    (tmp_path / "beside_mine.py").write_text("QUESTION = 'Is it a cup?'")
    write_games(GAMES, tmp_path / "games.jsonl")
    roles = [f"--agent={mine}:Cups", f"--answerer={mine}:liar", f"--guesser={mine}:widest"]
    command = ["eval", str(tmp_path / "games.jsonl"), *roles, "--json"]
    result = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    widest = [max(game.scene.objects, key=lambda thing: thing.box.width) for game in GAMES]
    assert result["won"] == sum(g.target == w for g, w in zip(GAMES, widest, strict=True))
    assert (result["agent"], result["answerer"]) == (f"{mine}:Cups", f"{mine}:liar")
    before = list(sys.path)
    for name, message in [
        (f"{mine}:Nobody", "has no 'Nobody'"),
        (f"{mine}:Needy", "cannot be made without arguments"),
        (f"{mine}:Liar", "not a questioner"),
        (f"{mine}", "Say what to take"),
        ("no_such.module:Cups", "No module named"),
    ]:
        with pytest.raises(InputError, match=message):
            load_agent(name)
    assert sys.path == before


@pytest.mark.parametrize("track", ["arena", "protocol"])
def test_a_hint_reaches_the_questioner_and_the_guess(play, track):
    things = tuple(Object(k, k, Box(10 + 60 * i, 10, 50, 50)) for i, k in enumerate(toys.LABELS))
    scene, heard = Scene(300, 100, things, 1), set()
    games = [Game(t.id, scene, t, hint=f"Bring me the {t.label}") for t in things]

    def ask(batch):
        heard.update((said.hint, *(event.words for event in said.evidence)) for said in batch)
        return [None] * len(batch)

    agent = Agent("mine", Player(ask=ask), ScriptedGuesser(Reader()), deterministic=True)
    result = play([*games, replace(games[0], id="x", hint="blorp")], agent=agent, track=track)[1]
    assert result["won"] >= 4 and result["hints"] == 5
    assert {hint for hint, *_ in heard} == {"blorp", *(game.hint for game in games)}
    assert all("cup" in words[0] for hint, *words in heard if "cup" in hint)
    assert start(scene, agent=agent, hint="blorp").dialogue.hint == "blorp"


def test_a_strangers_agent_shares_no_dialogues():
    asked = []
    questioner = Player(ask=lambda batch: [asked.append(said.id) for said in batch])
    arena(Agent("mine", questioner, PLANNER.guesser), GAMES, 1)
    assert sorted(asked) == [game.id for game in GAMES]


def test_evaluate_leaves_the_garbage_collector_as_it_was(play):
    def state():
        return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()

    before = gc.get_threshold()
    gc.set_threshold(701, 11, 12)  # A command in an earlier test may have tuned it already.
    try:
        expected = state()
        play(agent="ocvd")
        assert state()[:2] == expected[:2] and state()[2] <= expected[2]
    finally:
        gc.set_threshold(*before)
