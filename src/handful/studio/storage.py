"""Saved work: whole or not at all, and readable by its owner only."""

import json
import time
from collections.abc import Callable
from concurrent import futures
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from handful.errors import HandfulError, cause
from handful.files import atomic_write

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700

_PATIENCE_SECONDS = 0.1


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    def write(self, file: Path) -> None:
        write_private(file, json.dumps(self.model_dump(), indent=1).encode())


R = TypeVar("R", bound=Record)


def read_record(file: Path, form: type[R]) -> R:
    """Its defaults, if there is no file yet."""
    try:
        return form.model_validate(json.loads(file.read_bytes()) if file.exists() else {})
    except ValueError as error:
        raise HandfulError(f"{file} is damaged. Delete it to start that part again.") from error


def private_folder(folder: Path) -> Path:
    try:
        folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        folder.chmod(PRIVATE_FOLDER)
    except OSError as error:
        raise HandfulError(f"cannot keep work in {folder}: {cause(error)}") from error
    return folder


def write_private(path: Path, data: bytes) -> None:
    with atomic_write(path) as file:
        Path(file.name).chmod(PRIVATE_FILE)
        file.write(data)


class Saver:
    """Saves in a thread of its own, while the classifier is being fitted."""

    def __init__(self) -> None:
        self._thread = futures.ThreadPoolExecutor(1)
        self._latest: futures.Future[None] = self._thread.submit(lambda: None)
        self._deadline = time.monotonic() + _PATIENCE_SECONDS

    def save(self, write: Callable[[], None]) -> None:
        """`write` takes the place of an earlier one that has not started."""
        self._latest.cancel()
        self._latest = self._thread.submit(write)
        self._deadline = time.monotonic() + _PATIENCE_SECONDS

    def status(self) -> dict[str, object]:
        """Waits for the save, unless it is so large that the page should go on and say "Saving"."""
        latest = self._latest
        futures.wait([latest], max(0, self._deadline - time.monotonic()))
        finished = latest.done() and not latest.cancelled()
        error = latest.exception() if finished else None
        return {"saving": not finished, "unsaved": error and str(error)}

    def close(self) -> None:
        self._thread.shutdown()
