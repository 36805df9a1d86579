"""Helper processes for long jobs. With a small network, threads spend much of theirs on the GIL.

They are plain subprocesses: `multiprocessing` would run a user's script again in each.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from typing import Any

from handful.encoders.base import Encoder
from handful.encoders.compute import Embedded, compute
from handful.encoders.onnx import OnnxEncoder
from handful.media.items import Item
from handful.parallel import keep_freed_memory

# Each takes about 120 MB, and a second would take a sort of 100,000 files past 500 MB.
_MOST_HELPERS = 1
_LARGEST_MODEL, _LARGEST_ITEM = 20 << 20, 1 << 20
_GONE = (OSError, EOFError, ValueError, pickle.UnpicklingError)

Process = subprocess.Popen[bytes]


class Helpers:
    def __init__(self, encoder: Encoder, count: int) -> None:
        self._encoder, self._wanted = encoder, min(count, _MOST_HELPERS)
        self._started: list[Process] = []
        self._idle: queue.SimpleQueue[Process] = queue.SimpleQueue()

    def start(self) -> None:
        """Returns at once. Each helper joins in when it is ready."""
        encoder, count, self._wanted = self._encoder, self._wanted, 0
        small = isinstance(encoder, OnnxEncoder) and len(encoder.model) < _LARGEST_MODEL
        # In a frozen application, the executable is not Python.
        for _ in range(count if small and not hasattr(sys, "frozen") else 0):
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ
                | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            )
            self._started.append(process)
            threading.Thread(target=self._brief, args=[process, encoder], daemon=True).start()

    def compute(self, items: list[Item]) -> list[Embedded]:
        """In an idle helper if there is one, and otherwise in this thread."""
        if items and all(map(_can_travel, items)):
            with contextlib.suppress(queue.Empty, *_GONE):
                process = self._idle.get_nowait()
                answers = _ask(process, items)
                self._idle.put(process)
                return [
                    Embedded(item, *answer) for item, answer in zip(items, answers, strict=True)
                ]
        return compute(self._encoder, items)

    def close(self) -> None:
        for process in self._started:
            with contextlib.suppress(OSError), process:
                process.kill()

    def _brief(self, process: Process, encoder: OnnxEncoder) -> None:
        with contextlib.suppress(*_GONE):
            _ask(process, (encoder.name, encoder.model))
            self._idle.put(process)


def _can_travel(item: Item) -> bool:
    small = isinstance(item.content, bytes) and len(item.content) < _LARGEST_ITEM
    return small or isinstance(item.content, str)


def _ask(process: Process, question: object) -> Any:
    assert process.stdin and process.stdout
    pickle.dump(question, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


def _serve() -> None:
    """Ends with an error, which nobody sees, when the parent's pipe closes."""
    keep_freed_memory()
    encoder, answer = OnnxEncoder(*pickle.load(sys.stdin.buffer)), None
    while True:
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.flush()
        entries = compute(encoder, pickle.load(sys.stdin.buffer))
        answer = [(entry.vector, entry.error) for entry in entries]


if __name__ == "__main__":
    _serve()
