"""The application: the API, the page's files, and the guard in front of both."""

import mimetypes
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from whichone.errors import InputError
from whichone.play.roles import Agent
from whichone.vision.detector import DEFAULT_DETECTOR
from whichone.web.api import router
from whichone.web.guard import Guard
from whichone.web.limits import Refusal
from whichone.web.lobby import Lobby

# Windows' registry may call it text/plain, and browsers refuse to run such a module.
mimetypes.add_type("text/javascript", ".js")


def create_app(
    host: str = "127.0.0.1",
    key: str | None = None,
    detector: str = DEFAULT_DETECTOR,
    agents: Mapping[str, Agent] | None = None,
) -> FastAPI:
    """With a `key`, every caller must show it. `agents` are offered before the shipped ones."""
    lobby = Lobby(detector, agents or {})

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        lobby.darkroom.warm_up()
        yield
        lobby.darkroom.close()

    app = FastAPI(
        title="whichone",
        summary="Finds out which object in a picture you mean, by asking yes/no questions.",
        version=version("whichone"),
        docs_url=None,  # FastAPI's two documentation pages load their scripts from other sites.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.state.lobby = lobby
    app.include_router(router)
    app.mount("/", StaticFiles(packages=[("whichone.web", "static")], html=True))
    for kind in (Refusal, InputError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, host=host, key=key)
    return app


async def _explain(request: Request, error: Exception) -> JSONResponse:
    """Every refusal has one shape: a sentence in `detail`."""
    detail = str(error)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:3])
        detail = "; ".join(faults)
    return JSONResponse({"detail": detail}, error.status if isinstance(error, Refusal) else 422)
