"""The checks that every request passes first: who sent it, from which page, and how big it is."""

from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whichone.web import limits
from whichone.web.limits import Refusal

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


class Guard:
    """Without a `key`, only this machine's own names are served. With one, it must be shown."""

    def __init__(self, app: ASGIApp, host: str, key: str | None) -> None:
        self._app, self._host, self._key = app, host.lower(), key
        # Cookies ignore ports, so two servers on one machine need two names.
        self._cookie = "whichone-" + sha256((key or "").encode()).hexdigest()[:8]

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
            app = JSONResponse({"detail": str(refusal)}, refusal.status)
        return await app(scope, _capped(receive, request), send_with_headers)

    def _check_sender(self, request: Request) -> None:
        # Another site can point a name of its own at this machine, but not a bare address.
        authority = request.headers.get("host", "").lower()
        host = authority if authority.endswith("]") else authority.rsplit(":", 1)[0]
        host = host.strip("[]")
        if not (is_loopback(host) or (self._key and (host == self._host or _is_address(host)))):
            raise Refusal(400, "Unknown Host header. Use the address that whichone serve printed.")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower().partition("://")[2] != authority:
            raise Refusal(403, "Pages from other sites may not call this server.")

    def _admit(self, request: Request) -> Response | None:
        """Trade the key in the printed link for a cookie, or check a key shown in another way."""
        if self._key is None:
            return None
        if request.scope["path"] == "/" and self._is_key(request.query_params.get("key", "")):
            response = RedirectResponse("/", 303)
            response.set_cookie(self._cookie, self._key, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").rpartition(" ")[2]
        if self._is_key(bearer) or self._is_key(request.cookies.get(self._cookie, "")):
            return None
        raise Refusal(403, "Open the link that whichone serve printed. It holds the key.")

    def _is_key(self, text: str) -> bool:
        return self._key is not None and compare_digest(text.encode(), self._key.encode())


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
