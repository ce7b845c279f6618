"""The tutor, on scenes whose best questions can be worked out by hand."""

from random import Random

import toys

from whichone.evaluation.metrics import measure
from whichone.evaluation.tracks import arena, draw_games, every_object
from whichone.game import Box, Object, Scene
from whichone.language.meaning import Kind, Layout, Zone
from whichone.language.phrasing import Reader
from whichone.play.roles import Agent
from whichone.players.scripted import ScriptedGuesser
from whichone.players.tutor import Tutor


def play(games, questions, noise=0.0):
    guesser = ScriptedGuesser(Reader.of_games(games))
    return arena(Agent("tutor", Tutor(), guesser, deterministic=True), games, questions, noise)


def row(*labels):
    """Like boxes, spread evenly from left to right."""
    things = (Object(i, label, Box(100 * i + 30, 30, 40, 40)) for i, label in enumerate(labels))
    return Scene(100 * len(labels), 100, tuple(things))


def first_meaning(scene):
    games = every_object([scene])
    return Reader.of_games(games).read(play(games, 1)[0].turns[0].question)


def test_of_two_questions_that_halve_the_scene_it_asks_the_category():
    assert first_meaning(row("dog", "dog", "cat", "cup")) == Kind("dog")


def test_it_asks_for_a_place_where_no_category_comes_near_to_halving():
    assert first_meaning(row("dog", "cat", "cup", "person", "car", "bus")) == Zone("left")


def test_it_follows_the_answers_to_any_of_four_objects_in_two_questions():
    scene = row("dog", "cat", "dog", "cup")
    games = play(every_object([scene]), 2)
    reader, layout = Reader.of_games(games), Layout(scene)
    assert len({tuple(turn.answer for turn in game.turns) for game in games}) == 4
    after_no = layout.where(reader.read(games[1].turns[1].question))
    assert after_no[1] != after_no[3]
    assert all(game.guess == game.target for game in games)


def test_it_never_repeats_keeps_one_wording_and_recovers_from_wrong_answers():
    random = Random(0)
    games = draw_games([toys.scene(random, id=i) for i in range(100)], 300)
    played = play(games, 8, noise=0.1)
    result, reader = measure(played), Reader.of_games(games)
    assert (result.repeated_meaning, result.well_formed, result.mean_questions) == (0, 100, 8)
    asked = {turn.question for game in played for turn in game.turns}
    assert len({reader.read(question) for question in asked}) == len(asked)
    # Finding one of five takes over two answers, so trusting them all would win under 0.9² = 81%.
    assert result.success > 88
