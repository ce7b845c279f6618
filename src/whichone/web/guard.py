"""The checks that every request passes first: who sent it, from which page, and how big it is."""

from hashlib import sha256
from hmac import compare_digest
from html import escape
from importlib.resources import files
from ipaddress import ip_address
from string import Template

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whichone.web import limits
from whichone.web.classroom import Classroom
from whichone.web.limits import Refusal

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
TEACHER_PAGE, TEACHER_API = "/teacher", "/api/class"
PAGES = files("whichone.web") / "pages"


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


class Guard:
    """Without a class, only this machine's own names are served. With one, a key must be shown."""

    def __init__(self, app: ASGIApp, host: str, classroom: Classroom | None) -> None:
        self._app, self._host, self._class = app, host.lower(), classroom

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request, app = Request(scope), self._app
        try:
            self._check_sender(request)
            app = self._admit(request) or app
        except Refusal as refusal:
            app = _refused(request, refusal)
        return await app(scope, _capped(receive, request), send_with_headers)

    def _check_sender(self, request: Request) -> None:
        # Another site can point a name of its own at this machine, but not a bare address.
        authority = request.headers.get("host", "").lower()
        host = authority if authority.endswith("]") else authority.rsplit(":", 1)[0]
        host = host.strip("[]")
        if not (is_loopback(host) or (self._class and (host == self._host or _is_address(host)))):
            raise Refusal(400, "Unknown Host header. Use the address that whichone serve printed.")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower().partition("://")[2] != authority:
            raise Refusal(403, "Pages from other sites may not call this server.")

    def _admit(self, request: Request) -> Response | None:
        """Trade the key in a printed link for a cookie, or check a key shown in another way."""
        path = request.scope["path"]
        for_teacher = path.startswith((TEACHER_PAGE, TEACHER_API))
        if self._class is None:
            if for_teacher:
                raise Refusal(
                    404, "There is no class. Start one with whichone serve --host 0.0.0.0."
                )
            return None
        keys = [self._class.teacher_key, *([] if for_teacher else [self._class.key])]
        bearer = request.headers.get("authorization", "").rpartition(" ")[2]
        for key in keys:
            if path in ("/", TEACHER_PAGE) and _is(request.query_params.get("key", ""), key):
                response = RedirectResponse(path, 303)
                response.set_cookie(_cookie(key), key, httponly=True, samesite="lax")
                return response
        if any(_is(bearer, key) or _is(request.cookies.get(_cookie(key), ""), key) for key in keys):
            return None
        if for_teacher:
            raise Refusal(403, "This is the teacher's page. Its link is in the server's terminal.")
        if "key" in request.query_params:
            raise Refusal(
                403,
                "This link is out of date, or was cut short. Scan the teacher's QR code again, "
                "or ask for the link that whichone serve printed.",
            )
        raise Refusal(
            403,
            "You need the whole link to join. Scan the teacher's QR code, or ask for the link "
            "that whichone serve printed. It holds the key.",
        )


def _is(text: str, key: str) -> bool:
    return compare_digest(text.encode(), key.encode())


def _cookie(key: str) -> str:
    """Cookies ignore ports, so two servers on one machine need two names."""
    return "whichone-" + sha256(key.encode()).hexdigest()[:8]


def _refused(request: Request, refusal: Refusal) -> Response:
    """A browser that came for a page gets one, with its style inside: it may fetch nothing else."""
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": str(refusal)}, refusal.status)
    title, _, advice = escape(str(refusal)).partition(". ")
    template = Template((PAGES / "refused.html").read_text("utf-8"))
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return HTMLResponse(template.substitute(title=title, advice=advice), refusal.status, policy)


def _capped(receive: Receive, request: Request) -> Receive:
    """Refuse a long body by its declared length, or else as it comes in."""
    is_photo = request.scope["path"] == "/api/photos"
    limit = limits.PHOTO_BYTES if is_photo else limits.JSON_BYTES
    too_long = f"The {'photo' if is_photo else 'request'} is over the limit of {limit / 1e6:g} MB."
    declared, seen = int(request.headers.get("content-length", 0)), 0

    async def receive_within_limit() -> Message:
        nonlocal seen
        if declared <= limit:
            message = await receive()
            seen += len(message.get("body", b""))
            if seen <= limit:
                return message
        raise HTTPException(413, too_long)  # FastAPI reports any other error as a parse failure.

    return receive_within_limit
