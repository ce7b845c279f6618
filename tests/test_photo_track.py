import pytest
from PIL import Image

from whichone.data.games import write_games
from whichone.errors import InputError
from whichone.evaluation import photo
from whichone.evaluation.photo import Band, Outcome, diagnose, play_detected
from whichone.evaluation.request import Request, evaluate
from whichone.game import Box, Game, Object, Scene, View
from whichone.play.agents import load_agent

CUP = Object(1, "cup", Box(20, 200, 60, 60))
DOG = Object(2, "dog", Box(400, 20, 150, 100))
KITE = Object(3, "kite", Box(300, 300, 90, 90))
SPECK = Object(4, "bird", Box(100, 20, 31, 33))
SCENE = Scene(600, 400, (CUP, DOG, KITE, SPECK), 5, "five.png")
GAMES = [Game(thing.id, SCENE, thing) for thing in SCENE.objects]

# The cup is found at IoU 0.5 exactly, the dog at 0.49, and the kite not at all.
FOUND = (
    Object(0, "cup", Box(20, 200, 60, 30), confidence=0.99),
    Object(1, "dog", Box(400, 20, 150, 49), confidence=0.99),
)
DETECTED = View(Scene(600, 400, FOUND))


def test_a_guess_wins_by_overlap():
    outcomes = play_detected(load_agent("planner"), GAMES[:3], {5: DETECTED}, 4)
    assert [outcome.game.status for outcome in outcomes] == ["success", "failure", "failure"]
    assert [outcome.game.guess.box for outcome in outcomes[:2]] == [thing.box for thing in FOUND]
    assert [outcome.findable for outcome in outcomes] == [True, False, False]
    assert outcomes[0].confidence > 0.8 > 0.3 > outcomes[2].confidence


def test_a_photo_with_no_detections_is_lost_and_the_order_is_kept():
    empty = Scene(600, 400, (CUP,), 1)
    games = [GAMES[0], Game("x", empty, CUP), GAMES[1]]
    detections = {5: DETECTED, 1: View(Scene(600, 400, ()))}
    outcomes = play_detected(load_agent("planner"), games, detections, "auto")
    assert [outcome.game.id for outcome in outcomes] == [1, "x", 2]
    assert (outcomes[1].game.status, outcomes[1].game.guess) == ("failure", None)


def test_the_track_skips_small_targets_and_checks_its_photos(tmp_path, monkeypatch):
    monkeypatch.setattr(photo, "detect", lambda *_: DETECTED)

    def photo_track(games):
        write_games(games, tmp_path / "games.jsonl", overwrite=True)
        return evaluate(Request(tmp_path / "games.jsonl", track="photo", photos=tmp_path))[0]

    with pytest.raises(InputError, match=r"lacks 1 of the 1 photographs: five\.png"):
        photo_track(GAMES)
    Image.new("RGB", (300, 200)).save(tmp_path / "five.png")
    with pytest.raises(InputError, match="annotations are for 600 x 400"):
        photo_track(GAMES)
    Image.new("RGB", (600, 400)).save(tmp_path / "five.png")
    assert [game.id for game in photo_track(GAMES)] == [1, 2, 3]
    with pytest.raises(InputError, match="No game is left"):
        photo_track(GAMES[3:])


def test_diagnosis():
    won, lost = (Game(0, SCENE, CUP, status=status) for status in ("success", "failure"))
    outcomes = [Outcome(won, 1.0, True), Outcome(lost, 0.9, True), Outcome(lost, 0.1, False)]
    assert diagnose(outcomes) == (2, 1, [Band(0, 20, 1, 10, 0), Band(90, 100, 2, 95, 50)])
