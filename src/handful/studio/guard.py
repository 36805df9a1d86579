"""Keeps out other web pages and other users of the machine, and bounds what comes in."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handful.studio.replies import refusal

MAX_UPLOAD_BYTES, MAX_MESSAGE_BYTES = 512 << 20, 1 << 20

_NEEDS_TOKEN = "Open the address that `handful studio` printed. Its token is new at every start."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; media-src 'self' data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token is never a cookie, which a browser would also send to every other local port."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{suffix}", f"localhost{suffix}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host")
        if host not in self._hosts or headers.get("origin") not in (None, f"http://{host}"):
            return refusal(403, "the studio answers only its own page")
        token = headers.get("x-handful-token") or request.query_params.get("token", "")
        # The page's own code is public, and a module's imports cannot carry a token.
        public = path.startswith("/static/") and request.method == "GET"
        if not (public or secrets.compare_digest(token.encode(errors="replace"), self._token)):
            # A person may be reading this, in a tab left over from an earlier start.
            return PlainTextResponse(_NEEDS_TOKEN, 403)
        if "transfer-encoding" in headers:
            return refusal(411, "a request must state its length")
        most = MAX_UPLOAD_BYTES if "/uploads/" in path else MAX_MESSAGE_BYTES
        if int(headers.get("content-length", 0)) > most:
            return refusal(413, f"that is more than the limit of {most >> 20} MiB at a time")
        return None
