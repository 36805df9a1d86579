"""Melodies that are not a file each: typed ones, lists of them, and the tunes of an ABC book."""

import json
import numbers
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from handful.errors import HandfulError, UnreadableError
from handful.media.items import Item
from handful.media.manifest import read_rows, read_text
from handful.media.notation import score_bytes
from handful.media.notation.abc_book import split_tunes
from handful.media.notation.typed import is_step, looks_typed

LIST_SUFFIXES = (".csv", ".tsv", ".txt", ".json")

_LONGEST_NAME = 200


def typed_item(entry: object) -> Item | None:
    """A melody given as text, or as a list of steps or names. None for anything else."""
    if isinstance(entry, np.ndarray):
        steps = entry.dtype.kind in "iu" and entry.ndim == 1 and 0 < entry.max(initial=0) < 128
        entry = entry.tolist() if steps and entry.min() >= 0 else None
    if isinstance(entry, list | tuple) and len(entry) > 1 and all(map(_is_word, entry)):
        entry = " ".join(map(str, entry))
    if not isinstance(entry, str):
        return None
    text = entry.encode(errors="replace")
    if "\n" in entry and (tunes := split_tunes(entry)):
        return Item(tunes[0].title or "tune.abc", text, "melody")
    if not looks_typed(entry) or os.path.lexists(entry):
        return None
    return Item(" ".join(entry.split())[:_LONGEST_NAME], text, "melody")


def _is_word(word: object) -> bool:
    if isinstance(word, str):
        return is_step(word.strip().lower()) and not os.path.lexists(word)
    return isinstance(word, numbers.Integral)


def each_tune(item: Item) -> list[Item]:
    """The item itself, unless it is a book of several."""
    typed = isinstance(item.content, bytes) and item.kind == "melody" and b"X:" in item.content
    if not (typed or item.name.lower().endswith(".abc")):
        return [item]
    try:
        tunes = split_tunes(score_bytes(item.file()).decode("utf-8-sig", "replace"))
    except UnreadableError:
        return [item]
    if len(tunes) < 2:
        return [item]
    titles = (tune.title.replace("/", "-").replace("\\", "-") for tune in tunes)
    names = (f"{item.name}#{n} {title}".rstrip() for n, title in enumerate(titles, 1))
    return [Item(name, t.text.encode(), "melody") for name, t in zip(names, tunes, strict=True)]


def read_json(file: Path) -> Any:
    try:
        return json.loads(read_text(file), object_pairs_hook=_merged)
    except (ValueError, RecursionError) as error:
        raise HandfulError(f"{file} is not valid JSON: {error}") from error


def _merged(pairs: Iterable[tuple[str, Any]]) -> dict[str, list[Any]]:
    """A class that is listed twice keeps both lists."""
    classes: dict[str, list[Any]] = {}
    for label, value in pairs:
        classes.setdefault(label, []).extend(_several(value))
    return classes


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) and not typed_item(value) else [value]


def listed_items(file: Path) -> list[Item]:
    """The typed melodies of a JSON file, or of a table with one per row, whatever their labels."""
    if file.suffix.lower() == ".json":
        value = read_json(file)
        groups = value.values() if isinstance(value, dict) else [_several(value)]
        entries = (entry for group in groups for entry in group)
        places = [(f"entry {n}", typed_item(entry)) for n, entry in enumerate(entries, 1)]
    else:
        places = [(f"line {line}", _in_row(cells)) for line, cells in read_rows(file)]
        # What comes before the first melody is a title or a header.
        places = places[next((n for n, (_, item) in enumerate(places) if item), len(places)) :]
    if not any(item for _, item in places):
        raise UnreadableError("it lists no typed melodies")
    missing = UnreadableError("it is no typed melody")
    return [item or Item(f"{file}, {place}", missing, "melody") for place, item in places]


def _in_row(cells: list[str]) -> Item | None:
    whole = next(filter(None, map(typed_item, sorted(cells, key=len, reverse=True))), None)
    return whole or typed_item([cell for cell in cells if is_step(cell.lower())])
