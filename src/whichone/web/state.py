"""All that one server holds: its agents, models, photos, games and class."""

from collections.abc import Mapping
from concurrent.futures import Future
from weakref import WeakValueDictionary

from msgspec.structs import replace

from whichone.data.scenes import own_scene
from whichone.errors import InputError
from whichone.game import View
from whichone.play.agents import DEFAULT_AGENT, SHIPPED, load_agent
from whichone.play.roles import Agent
from whichone.web import limits
from whichone.web.classroom import Classroom
from whichone.web.games import GameSource, LiveMatch, LiveRiddle
from whichone.web.limits import Refusal
from whichone.web.models import Models
from whichone.web.photos import SAMPLE, Photo
from whichone.web.requests import Source
from whichone.web.store import Store
from whichone.web.uploads import UploadQueue

_SUMMARIES = {
    "planner": "No network: it asks what it expects to learn most from, by Bayes' rule.",
    "ocvd-plus": "OCVD with a trained belief, guidance on attributes, and a learned stop.",
    "ocvd": "A network from the OCVD paper: it picks a category, then asks about that.",
    "vdst": "A network from the VDST paper: it tracks a belief over the objects as it asks.",
}


class ServerState:
    def __init__(
        self, detector: str | None, own_agents: Mapping[str, Agent], classroom: Classroom | None
    ) -> None:
        self._own_agents = own_agents
        self.agent_summaries = {
            name: _SUMMARIES.get(name, "An agent that this server was started with.")
            for name in (*own_agents, *SHIPPED)
        }
        self.default_agent = next(iter(own_agents), DEFAULT_AGENT)
        self.classroom = classroom
        self.models = Models(detector)
        self.uploads = UploadQueue(self.models)
        self.matches = Store[LiveMatch]("match", limits.LIVE_GAMES)
        self.riddles = Store[LiveRiddle]("riddle", limits.LIVE_GAMES)
        self._recent_photos = Store[Photo]("photo", limits.KEPT_PHOTOS)
        self._photos = WeakValueDictionary[str, Photo]()  # Also those that a game or class holds.
        if classroom and classroom.photo and classroom.photo.id != SAMPLE:
            self.keep(classroom.photo)

    def warm_up(self) -> None:
        """Get ready for the first photo, unless that would take a download nobody asked for."""
        if not self.models.has_detector():
            return
        self.uploads.sample()
        if self.classroom and (saved := self.classroom.photo) and saved.id != SAMPLE:
            self.uploads.perceive_again(saved).add_done_callback(self._renew_class_photo)

    def _renew_class_photo(self, perceived: Future[Photo]) -> None:
        if self.classroom and not (perceived.cancelled() or perceived.exception()):
            self.classroom.renew_photo(self.keep(perceived.result()))

    def agent(self, name: str | None) -> Agent:
        name = name or self.default_agent
        # `load_agent` also takes folders, which a caller must never get to name.
        if name not in self.agent_summaries:
            raise InputError(f"No agent is called {name!r}. Try {', '.join(self.agent_summaries)}.")
        try:
            return self._own_agents.get(name) or load_agent(name)
        except (InputError, OSError) as error:
            raise Refusal(503, f"The agent {name} could not be loaded. {error}") from error

    def keep(self, photo: Photo) -> Photo:
        self._photos[photo.id] = photo
        return self._recent_photos.add(photo)

    def photo(self, key: str) -> Photo:
        if key == SAMPLE:
            return self.uploads.sample().result()
        try:
            return self._recent_photos.get(key)
        except Refusal:
            if held := self._photos.get(key):
                return held
            raise

    def source(self, source: Source) -> GameSource:
        scene = own_scene(source.scene.value()) if source.scene else None
        if source.photo is None:
            assert scene is not None
            return GameSource(View(scene), None, has_own_boxes=True)
        photo = self.photo(source.photo)
        found = photo.view.scene
        if scene and (scene.width, scene.height) != (found.width, found.height):
            raise InputError(
                f"The scene is {scene.width:g} x {scene.height:g}, "
                f"but the photo is {found.width:g} x {found.height:g} when upright."
            )
        view = photo.view  # The very same where possible: what is known of a view is cached.
        if scene:
            view = replace(view, scene=replace(found, objects=scene.objects))
        if view.sees and not self.models.sees():
            view = replace(view, sees=False)
        return GameSource(view, photo, has_own_boxes=scene is not None)
