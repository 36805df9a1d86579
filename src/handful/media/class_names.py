"""Class names, the same however they were typed or stored."""

import unicodedata

from handful.errors import HandfulError


def composed(name: str) -> str:
    """macOS stores an accent apart from its letter; keyboards type them as one."""
    return unicodedata.normalize("NFC", name)


def class_name(typed: str) -> str:
    """As class folders are read, so that a typed name and a folder's name are one class."""
    if not (name := composed(typed.strip())):
        raise HandfulError("a class needs a name")
    return name


class Spellings:
    """In a typed table, "Kick" and "kick" are one class, under its first spelling."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        name = composed(name)
        return self._first.setdefault(name.casefold(), name)
