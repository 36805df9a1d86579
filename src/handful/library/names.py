"""Names for new files and folders, which every file system takes."""

import itertools
import os
from collections.abc import Iterator

from pathvalidate import sanitize_filename

from handful.fewshot.classifier import NONE_OF_THESE

_MAX_NAME_BYTES = 240


def safe_name(text: str) -> str:
    safe = sanitize_filename(text.encode(errors="replace").decode(), "_", "universal", 200)
    return safe.strip(". ") or "_"


def folder_names(classes: list[str]) -> dict[str | None, str]:
    """A different folder for each class."""
    names: dict[str | None, str] = {None: NONE_OF_THESE}
    taken = {NONE_OF_THESE}
    for label in sorted(classes):
        options = numbered(safe_name(label), "")
        names[label] = next(name for name in options if name.casefold() not in taken)
        taken.add(names[label].casefold())
    return names


def numbered(stem: str, suffix: str) -> Iterator[str]:
    yield stem + suffix
    short = os.fsencode(stem)[: _MAX_NAME_BYTES - len(suffix)].decode(errors="ignore")
    yield from (f"{short} ({number}){suffix}" for number in itertools.count(2))
