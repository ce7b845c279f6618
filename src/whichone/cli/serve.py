"""`whichone serve`: the web page and the HTTP API."""

import secrets
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from whichone.errors import InputError
from whichone.progress import notice


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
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
) -> None:
    """Play in a browser, on your own photos. Also serves the HTTP API."""
    import segno
    import uvicorn

    from whichone.play.agents import load_agent
    from whichone.vision.detector import DEFAULT_DETECTOR
    from whichone.web.app import create_app
    from whichone.web.guard import is_loopback
    from whichone.web.server import links, listen

    agents = {}
    for given in agent or ():
        name, loaded = Path(given).resolve().name, load_agent(given)
        if loaded.detector:
            raise InputError(f"{given} reads detector features, which the page does not keep.")
        if name in agents:
            raise InputError(f"Two agents are called {name}. Rename one of the folders.")
        agents[name] = replace(loaded, name=name)  # Players are not shown the path.
    key = None if is_loopback(host) else secrets.token_urlsafe(16)
    app = create_app(host, key, detector or DEFAULT_DETECTOR, agents)
    with listen(host, port) as listener:
        notice("Open this in a browser. Ctrl+C stops the server.")
        for link in links(host, listener.getsockname()[1], key):
            print(link, flush=True)
            if key and sys.stderr.isatty():
                segno.make(link).terminal(sys.stderr, border=2, compact=True)
        if key:
            notice("Anyone with the link can play. It is plain HTTP: use a network that you trust.")
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])
