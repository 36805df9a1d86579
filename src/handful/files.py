"""Writing files whole or not at all, and never over an input or another process's change."""

import contextlib
import os
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from handful.errors import HandfulError, cause

PathLike = str | os.PathLike[str]


def expanded(path: PathLike) -> str:
    """With `~` as the home folder. A name such as "~draft.wav" stays what it is."""
    name = os.fspath(path)
    return name if "\0" in name else os.path.expanduser(name)  # noqa: PTH111


def user_path(path: PathLike) -> Path:
    return Path(expanded(path))


@contextlib.contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    target = user_path(path).resolve()
    if target.exists() and not target.is_file():
        raise HandfulError(f"cannot write {path}: it is not a plain file")
    draft = target.with_name(f".handful-{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise HandfulError(f"cannot write {path}: {cause(error)}") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def turn_at(path: PathLike) -> contextlib.AbstractContextManager[object]:
    """Waits until no other process is changing the file. The lock is a hidden file beside it."""
    from filelock import FileLock

    target = user_path(path).resolve()
    lock = target.with_name(f".{target.name[:100]}.lock")
    return FileLock(lock) if target.is_file() else contextlib.nullcontext()


def write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="replace"))


def check_not_input(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """By any name: a link, another spelling or another letter case."""
    for source in inputs:
        with contextlib.suppress(OSError, ValueError):
            if user_path(output).samefile(expanded(source)):
                raise HandfulError(
                    f"{output} is an input, and would be overwritten. Choose another name."
                )
