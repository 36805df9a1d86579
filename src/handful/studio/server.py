"""The studio's socket, its lock on the folder, and its life from start to Ctrl+C."""

import contextlib
import html
import logging
import secrets
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Self

import platformdirs
import uvicorn
from filelock import FileLock, Timeout

from handful import progress
from handful.errors import HandfulError, cause
from handful.studio.app import make_app
from handful.studio.storage import write_private
from handful.studio.workspace import Workspace

LOOPBACK = "127.0.0.1"


class Server:
    """It listens as soon as it is made, so `url` works even before `run` starts."""

    def __init__(self, folder: Path | None = None, port: int | None = None) -> None:
        default = platformdirs.user_data_path("handful", appauthor=False) / "studio"
        self.folder = (folder or default).expanduser().resolve()
        with contextlib.ExitStack() as stack:
            self._workspace = Workspace(self.folder / "projects")
            try:
                stack.enter_context(FileLock(self._workspace.folder / ".lock", timeout=0))
            except Timeout as error:
                raise HandfulError(
                    f"another studio is using {self.folder}. Stop it, or choose another --folder."
                ) from error
            try:
                self._socket = stack.enter_context(socket.create_server((LOOPBACK, port or 0)))
            except OSError as error:
                why = cause(error).partition(" (")[0]
                raise HandfulError(f"cannot listen on port {port}: {why}") from error
            # asyncio sets this only on sockets of its own. Without it a reply can wait 40 ms.
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            stack.callback(self._workspace.close)
            self._cleanup = stack.pop_all()
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self.url = f"http://{LOOPBACK}:{port}/?token={token}"
        app = make_app(self._workspace, token, port)
        # An access log would hold the token.
        config = uvicorn.Config(
            app, log_level="error", access_log=False, ws="none", timeout_graceful_shutdown=1
        )
        self._server = uvicorn.Server(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(self, *, open_browser: bool = False) -> None:
        progress.shown = False
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[self._launcher()], daemon=True).start()
        log = logging.getLogger("uvicorn.error")
        log.addFilter(self._is_worth_telling)
        self._cleanup.callback(log.removeFilter, self._is_worth_telling)
        with contextlib.suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def _is_worth_telling(self, _: logging.LogRecord) -> bool:
        """A stop cuts off the recording that a page is streaming, and that is no error."""
        return not self._server.should_exit

    def _launcher(self) -> str:
        """Other users can read a command line, so the browser gets the token from a file."""
        page, url = self._workspace.folder / "open.html", html.escape(self.url)
        text = f'<meta http-equiv="refresh" content="0; url={url}"><a href="{url}">Handful</a>'
        write_private(page, text.encode())
        self._cleanup.callback(page.unlink, missing_ok=True)
        return page.as_uri()
