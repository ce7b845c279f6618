"""The application: the API, the page's files, and the guard in front of both."""

import mimetypes
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from whichone.errors import InputError
from whichone.play.roles import Agent
from whichone.progress import notice
from whichone.web.api import router
from whichone.web.classroom import Classroom
from whichone.web.guard import PAGES, TEACHER_PAGE, Guard
from whichone.web.limits import Refusal
from whichone.web.state import ServerState

# Windows' registry may call it text/plain, and browsers refuse to run such a module.
mimetypes.add_type("text/javascript", ".js")


def create_app(
    host: str = "127.0.0.1",
    classroom: Classroom | None = None,
    detector: str | None = None,
    agents: Mapping[str, Agent] | None = None,
) -> FastAPI:
    """With a class, every caller must show a key. `agents` are offered before the shipped ones."""
    server = ServerState(detector, agents or {}, classroom)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        server.warm_up()
        yield
        server.uploads.close()

    app = FastAPI(
        title="whichone",
        summary="Finds out which object in a picture you mean, by asking yes/no questions.",
        version=version("whichone"),
        docs_url=None,  # FastAPI's two documentation pages load their scripts from other sites.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.state.server = server
    app.include_router(router)
    app.add_route(TEACHER_PAGE, _teacher_page, include_in_schema=False)
    app.mount("/", StaticFiles(packages=[("whichone.web", "static")], html=True))
    for kind in (Refusal, InputError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(Exception, _apologise)
    app.add_middleware(Guard, host=host, classroom=classroom)
    return app


async def _teacher_page(request: Request) -> HTMLResponse:
    return HTMLResponse((PAGES / "teacher.html").read_bytes())


async def _apologise(request: Request, error: Exception) -> JSONResponse:
    """Starlette raises the error again afterwards, so its traceback goes to the terminal."""
    return JSONResponse({"detail": "The server failed. Its terminal says why."}, 500)


async def _explain(request: Request, error: Exception) -> JSONResponse:
    """Every refusal has one shape: a sentence in `detail`."""
    detail = str(error)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:3])
        detail = "; ".join(faults)
    status = error.status if isinstance(error, Refusal) else 422
    if status >= 500:  # The page tells a player only that something is wrong.
        notice(f"{request.method} {request.url.path}: {error.__cause__ or detail}")
    return JSONResponse({"detail": detail}, status)
