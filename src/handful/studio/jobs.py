"""Long work in the background, which the page can watch and cancel."""

import contextlib
import threading
from collections.abc import Generator

from handful.errors import HandfulError


class Job:
    def __init__(self, steps: Generator[object]) -> None:
        self._cancelled = threading.Event()
        self.error: str | None = None
        self._thread = threading.Thread(target=self._work, args=[steps], daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        """Returns once the step in hand is finished."""
        self._cancelled.set()
        self._thread.join()

    def _work(self, steps: Generator[object]) -> None:
        try:
            with contextlib.closing(steps):
                for _ in steps:
                    if self._cancelled.is_set():
                        break
        except (HandfulError, OSError, MemoryError) as error:
            self.error = str(error) or "there is not enough memory"
