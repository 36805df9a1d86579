"""The errors that users can cause."""

import contextlib
from collections.abc import Iterator


class HandfulError(Exception):
    """Something is wrong with the input; the message names the cause."""


class UnreadableError(HandfulError):
    """One input cannot be read. Work over many inputs records it and goes on."""


def cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def described(error: OSError) -> str:
    """For one that no caller expected, and so none has put into words."""
    return f"{error.filename or 'input or output'}: {cause(error)}"


@contextlib.contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turns a failed import into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise HandfulError(
            f"{purpose} needs the '{extra}' extra ({error.name} is missing). "
            f'In the Handful folder, run: pip install ".[{extra}]"'
        ) from error
