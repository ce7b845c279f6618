import pytest
from msgspec.structs import replace
from PIL import Image

from whichone.data.games import write_games
from whichone.errors import InputError
from whichone.evaluation.photo import Band, Outcome, diagnose, play_photos
from whichone.evaluation.request import Request, evaluate
from whichone.game import Answer, Box, Game, Object, Scene, View
from whichone.language.phrasing import Reader
from whichone.play.agents import load_agent
from whichone.play.roles import Agent
from whichone.players.scripted import ScriptedGuesser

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
GUESSER = ScriptedGuesser(Reader())


def test_a_guess_wins_by_overlap():
    outcomes = play_photos(load_agent("planner"), GAMES[:3], [(5, DETECTED)], 4)
    assert [outcome.game.status for outcome in outcomes] == ["success", "failure", "failure"]
    assert [outcome.game.guess.box for outcome in outcomes[:2]] == [thing.box for thing in FOUND]
    assert [outcome.findable for outcome in outcomes] == [True, False, False]
    assert outcomes[0].confidence > 0.8 > 0.3 > outcomes[2].confidence


def test_a_photo_with_no_detections_is_lost_and_the_order_is_kept():
    empty = Scene(600, 400, (CUP,), 1)
    games = [GAMES[0], Game("x", empty, CUP), GAMES[1]]
    detections = {5: DETECTED, 1: View(Scene(600, 400, ()))}
    outcomes = play_photos(load_agent("planner"), games, detections.items(), "auto")
    assert [outcome.game.id for outcome in outcomes] == [1, "x", 2]
    assert (outcomes[1].game.status, outcomes[1].game.guess) == ("failure", None)


@pytest.fixture
def photo_track(tmp_path, monkeypatch):
    """Plays games with the photographs in `tmp_path`, in each of which FOUND is found."""

    def perceive(photo, detector):
        return replace(DETECTED, photo=photo, sees=False)

    def play(games, **options):
        write_games(games, tmp_path / "games.jsonl", overwrite=True)
        request = Request(tmp_path / "games.jsonl", photos=tmp_path, **{"track": "photo"} | options)
        return evaluate(request)[0]

    monkeypatch.setattr("whichone.vision.perceive.perceive", perceive)
    return play


def blank(path, size=(600, 400), colour="black"):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", size, colour).save(path)


class Asking:
    def __init__(self, *questions):
        self.questions, self.seen = questions, []

    def ask(self, dialogues):
        self.seen += dialogues
        return [self.questions[len(said.turns) % len(self.questions)] for said in dialogues]


def test_the_track_skips_small_targets_and_checks_its_photos(photo_track, tmp_path):
    with pytest.raises(InputError, match=r"lacks 1 of the 1 photographs: five\.png"):
        photo_track(GAMES)
    blank(tmp_path / "five.png", (300, 200))
    with pytest.raises(InputError, match="annotations are for 600 x 400"):
        photo_track(GAMES)
    blank(tmp_path / "five.png")
    assert [game.id for game in photo_track(GAMES)] == [1, 2, 3]
    with pytest.raises(InputError, match="No game is left"):
        photo_track(GAMES[3:])


def test_the_noise_follows_the_seed(photo_track, tmp_path):
    blank(tmp_path / "five.png")
    games = [Game(number, SCENE, CUP) for number in range(40)]

    def answers(seed):
        played = photo_track(games, agent=Asking("is it a cup?"), noise=0.5, seed=seed)
        return [game.turns[0].answer for game in played]

    assert answers(1) == answers(1) != answers(2)


@pytest.mark.parametrize("track", ["photo", "arena", "protocol"])
def test_a_questioner_gets_the_photo_from_either_coco_folder(photo_track, tmp_path, track):
    games = []
    for number, (split, colour) in enumerate([("train2014", "red"), ("val2014", "blue")]):
        name = f"COCO_{split}_{number:012}.png"
        blank(tmp_path / split / name, colour=colour)
        games.append(Game(number, replace(SCENE, id=number, file_name=name), CUP))
    questioner = Asking("is it a cup?")
    photo_track(games, agent=questioner, track=track, questions=1)
    colours = {said.id: said.view.photo.getpixel((0, 0)) for said in questioner.seen}
    assert colours == {0: (255, 0, 0), 1: (0, 0, 255)}


def test_the_answerer_gets_the_photo_for_what_the_script_cannot_read(
    photo_track, tmp_path, monkeypatch
):
    def answer(question, scene, target, photo):
        return Answer.YES if photo.getpixel((0, 0)) == (255, 0, 0) else Answer.NA

    monkeypatch.setattr("whichone.players.english.answer", answer)
    blank(tmp_path / "five.png", colour="red")
    for track in ("photo", "arena"):
        agent = Agent("mine", Asking("Is your object a dog?", "Is it red?"), GUESSER)
        (game,) = photo_track(GAMES[:1], agent=agent, track=track, questions=2, noise=0)
        assert [turn.answer for turn in game.turns] == ["no", "yes"]


def test_an_agent_that_mostly_cannot_be_read_is_refused(photo_track, tmp_path, monkeypatch):
    monkeypatch.setattr("whichone.players.english._view", lambda scene, _: View(scene))  # No model.
    blank(tmp_path / "five.png")
    agent = Agent("mine", Asking("zzz qqq?", "is it a cup?"), GUESSER)
    assert len(photo_track(GAMES, agent=agent, questions=2)) == 3
    with pytest.raises(InputError, match=r"cannot read or judge 6 of 9 questions of mine.*zzz qqq"):
        photo_track(GAMES, agent=agent, questions=3)


def test_diagnosis():
    won, lost = (Game(0, SCENE, CUP, status=status) for status in ("success", "failure"))
    outcomes = [Outcome(won, 1.0, True), Outcome(lost, 0.9, True), Outcome(lost, 0.1, False)]
    assert diagnose(outcomes) == (2, 1, [Band(0, 20, 1, 10, 0), Band(90, 100, 2, 95, 50)])
