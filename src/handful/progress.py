"""Progress on standard error. It is off in the library, and the command line turns it on."""

import functools
import sys
from collections.abc import Iterable
from typing import TextIO, TypeVar

T = TypeVar("T")

shown = False


def track(work: Iterable[T], total: int, description: str) -> Iterable[T]:
    """`work`, with a bar once it has taken more than a second."""
    if not shown or total < 2:
        return work
    from tqdm import tqdm

    # A log file gets fewer updates, and keeps the last so that its line is ended.
    logged = not sys.stderr.isatty()
    interval = 5 if logged else 0.1
    return tqdm(work, description, total, logged, delay=1, mininterval=interval, unit="")


@functools.lru_cache(maxsize=2)
def _is_terminal(stream: TextIO) -> bool:
    """Asking for every line would hand Python's lock to a busy thread each time."""
    return stream.isatty()


def write(text: str, stream: TextIO) -> None:
    """Prints without tearing a bar on the same terminal."""
    if "tqdm" in sys.modules and _is_terminal(stream):
        from tqdm import tqdm

        tqdm.write(text, stream, end="")
    else:
        stream.write(text)
        stream.flush()
