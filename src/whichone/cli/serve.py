"""`whichone serve`: the web page and the HTTP API."""

import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whichone.errors import InputError
from whichone.progress import notice

if TYPE_CHECKING:
    from whichone.play.roles import Agent
    from whichone.web.classroom import Classroom


def serve(
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help="By default 8000, and 0 takes any. A class keeps its last one."
        ),
    ] = None,
    host: Annotated[
        str,
        typer.Option(help="0.0.0.0 lets in other devices, through a link that holds a secret."),
    ] = "127.0.0.1",
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help="An agent to offer first: a name, or a folder made by train. Repeatable."
        ),
    ] = None,
    detector: Annotated[
        str | None, typer.Option(help="A Hugging Face detector's name or folder.")
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(
            "--class", help="A folder that keeps a class's link, photos and games across restarts."
        ),
    ] = None,
) -> None:
    """Play in a browser, on your own photos. Also serves the HTTP API."""
    import uvicorn

    from whichone.web.app import create_app
    from whichone.web.class_files import InFolder
    from whichone.web.classroom import Classroom
    from whichone.web.guard import is_loopback
    from whichone.web.server import listen

    agents = _load_agents(agent or [])
    classroom = None
    if folder or not is_loopback(host):
        classroom = Classroom(InFolder(folder) if folder else None)
    app = create_app(host, classroom, detector, agents)
    last_port = classroom.port if classroom else None
    with listen(host, port or last_port or (8000 if port is None else 0)) as listener:
        _announce(host, listener.getsockname()[1], classroom)
        # Uvicorn closes down and then passes the signal on. Python's own handler would go on to
        # wait for every thread, such as one that loads a model.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])


def _load_agents(names: list[str]) -> dict[str, "Agent"]:
    from whichone.play.agents import load_agent

    agents = {}
    for given in names:
        name, loaded = Path(given).resolve().name, load_agent(given)
        if loaded.detector:
            raise InputError(f"{given} reads detector features, which the page does not keep.")
        if name in agents:
            raise InputError(f"Two agents are called {name}. Rename one of the folders.")
        agents[name] = replace(loaded, name=name)  # Players are not shown the path.
    return agents


def _announce(host: str, port: int, classroom: "Classroom | None") -> None:
    """Standard output has only the links that may be passed on."""
    import segno

    from whichone.web.guard import is_loopback
    from whichone.web.server import links

    joining = links(host, port, classroom.key if classroom else None)
    if classroom:
        classroom.open_on(port, joining)
    notice("Open this in a browser. Ctrl+C stops the server.")
    for link in joining:
        print(link, flush=True)
        if classroom and sys.stderr.isatty():
            segno.make(link).terminal(sys.stderr, border=2, compact=True)
    if not classroom:
        return
    if is_loopback(host):
        notice("Only this machine can open it. Add --host 0.0.0.0 to let in other devices.")
    else:
        notice("Anyone with the link can play. It is plain HTTP: use a network that you trust.")
    own = links(host, port, classroom.teacher_key, "teacher")[0]
    notice(f"The teacher's page, for you alone: {own}")
