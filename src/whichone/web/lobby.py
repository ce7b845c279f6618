"""All that one server holds: its agents, photos and games."""

from collections.abc import Mapping

from whichone.errors import InputError
from whichone.game import Scene
from whichone.play.agents import DEFAULT_AGENT, SHIPPED, load_agent
from whichone.play.roles import Agent
from whichone.web import limits
from whichone.web.games import LiveMatch, Riddle
from whichone.web.limits import Refusal
from whichone.web.photos import Darkroom, Photo
from whichone.web.schemas import Source
from whichone.web.shelf import Shelf

SAMPLE = "sample"
"""The id of the photo that every server has."""


class Lobby:
    def __init__(self, detector: str, own_agents: Mapping[str, Agent]) -> None:
        self._own_agents = own_agents
        self.agent_names = list(dict.fromkeys([*own_agents, *SHIPPED]))
        self.default_agent = next(iter(own_agents), DEFAULT_AGENT)
        self.darkroom = Darkroom(detector)
        self.photos = Shelf[Photo]("photo", limits.KEPT_PHOTOS)
        self.matches = Shelf("match", limits.LIVE_GAMES, LiveMatch.in_play)
        self.riddles = Shelf[Riddle]("riddle", limits.LIVE_GAMES, Riddle.in_play)

    def agent(self, name: str | None) -> Agent:
        name = name or self.default_agent
        # `load_agent` also takes folders, which a caller must never get to name.
        if name not in self.agent_names:
            raise InputError(f"No agent is called {name!r}. Try {', '.join(self.agent_names)}.")
        try:
            return self._own_agents.get(name) or load_agent(name)
        except (InputError, OSError) as error:
            raise Refusal(503, f"The agent {name} could not be loaded. {error}") from error

    def photo(self, key: str) -> Photo:
        return self.darkroom.sample() if key == SAMPLE else self.photos.get(key)

    def scene(self, source: Source) -> Scene:
        return source.scene.value() if source.scene else self.photo(source.photo or "").scene
