"""What the page gets back."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from starlette.responses import Response


def reply(data: object, status: int = 200) -> Response:
    """Escaped to ASCII, since a file's name need not be valid Unicode."""
    return Response(json.dumps(data, separators=(",", ":")), status, media_type="application/json")


def refusal(status: int, message: str) -> Response:
    return reply({"error": message}, status)


def download(data: bytes) -> Response:
    """The page names the file, so no name of the user's is ever put in a header."""
    headers = {"Content-Disposition": "attachment"}
    return Response(data, headers=headers, media_type="application/octet-stream")


def written_by(save: Callable[[Path], object], suffix: str) -> Response:
    with tempfile.TemporaryDirectory(prefix="handful-") as folder:
        save(file := Path(folder, f"download{suffix}"))
        return download(file.read_bytes())
