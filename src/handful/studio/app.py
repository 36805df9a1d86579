"""The page, its code and its routes, behind the guard."""

import contextlib
import mimetypes
from collections.abc import AsyncIterator
from importlib import resources
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from handful.errors import HandfulError, described
from handful.studio.guard import Guard
from handful.studio.replies import refusal
from handful.studio.routes import find, groove, projects, sort, teach
from handful.studio.workspace import Workspace

_STATIC = Path(__file__).with_name("static")
_REPORTS = resources.files("handful.reports") / "templates"
_SHARED = "byId, colour, dot, drumMap, make, percent, play, playable, player, stop, tile, usedRows"


def make_app(workspace: Workspace, token: str, port: int) -> ASGIApp:
    # Windows may have scripts registered as plain text, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        workspace.close()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.workspace = workspace

    @app.get("/")
    def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    @app.get("/static/reports.js")
    def shared_code() -> Response:
        """The reports' own scripts, as a module."""
        scripts = [(_REPORTS / name).read_text("utf-8") for name in ("page.js", "drums.js")]
        return Response(f"{''.join(scripts)}export {{ {_SHARED} }};", media_type="text/javascript")

    @app.get("/static/reports.css")
    def shared_style() -> Response:
        return Response((_REPORTS / "page.css").read_bytes(), media_type="text/css")

    @app.exception_handler(HandfulError)
    def refused(_: Request, error: HandfulError) -> Response:
        return refusal(400, str(error))

    @app.exception_handler(OSError)
    def failed(_: Request, error: OSError) -> Response:
        return refusal(400, described(error))

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return refusal(422, f"{first['loc'][-1]}: {first['msg'].lower()}")

    app.include_router(projects.router, prefix="/api")
    for part in (teach, sort, find, groove):
        app.include_router(part.router, prefix="/api/projects/{project_id}")
    app.mount("/static", StaticFiles(directory=_STATIC))
    return Guard(app, token, port)
