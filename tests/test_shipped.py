"""The shipped networks play as well as docs/results.md says, on real scenes."""

import pytest

from whichone.data.coco import playable
from whichone.data.datasets import read_scenes
from whichone.evaluation.metrics import measure
from whichone.evaluation.tracks import arena, draw_games
from whichone.play.agents import load_agent

GAMES = 2000


@pytest.fixture(scope="module")
def games(real_data):
    return draw_games(playable(read_scenes(real_data / "scenes/test.json.gz")), GAMES)


def margin(rate):
    """Three standard errors of a rate on this many games."""
    return 3 * (rate * (100 - rate) / GAMES) ** 0.5


@pytest.mark.parametrize(
    ("agent", "at_five", "at_eight", "repeated"),
    [("vdst", 75.5, 82.7, 6.8), ("ocvd", 74.9, 81.9, 5.1), ("ocvd-plus", 81.0, 92.5, 0.1)],
)
def test_the_arena_gives_the_published_figures(games, agent, at_five, at_eight, repeated):
    five, eight = (measure(arena(load_agent(agent), games, limit)) for limit in (5, 8))
    # Both ways: a figure far above the published one would be a leak.
    assert five.success == pytest.approx(at_five, abs=margin(at_five))
    assert eight.success == pytest.approx(at_eight, abs=margin(at_eight))
    assert eight.repeated_meaning < repeated + margin(repeated)
    assert eight.well_formed > 99.5
