"""Marks on a recording, from a table or from tuples in memory."""

import math
import numbers
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from handful.errors import HandfulError
from handful.files import PathLike, user_path
from handful.media.class_names import Spellings
from handful.media.mark_tables import read_mark_table

Labels = PathLike | Iterable[Any]

MAX_MARKS = 5000
UNNAMED = "event"


@dataclass(frozen=True, slots=True, order=True)
class Mark:
    """In seconds. A point ends where it starts. `place` says where the user wrote it."""

    start: float
    end: float
    label: str
    place: str = field(default="", compare=False)


def read_marks(labels: Labels, recording: str = "") -> list[Mark]:
    """In order of time. From a table of several recordings, the rows of `recording` are taken."""
    if isinstance(labels, str | os.PathLike):
        rows = read_mark_table(user_path(labels), recording)
        origin, found = str(labels), (Mark(*row) for row in rows)
    elif isinstance(labels, Iterable):
        origin, found = "labels", (_from_memory(entry, n) for n, entry in enumerate(labels))
    else:
        raise HandfulError("labels are a label file, or a list of (start, end, label)")
    marks: dict[Mark, None] = {}
    spelt = Spellings()
    for mark in found:
        if not 0 <= mark.start < math.inf or not math.isfinite(mark.end):
            raise HandfulError(f"{mark.place}: a time is negative, or not a number")
        if mark.end < mark.start:
            raise HandfulError(
                f"{mark.place}: the mark ends at {mark.end:g} s, before its start at "
                f"{mark.start:g} s. If that is a length, give it the heading 'duration'."
            )
        # Raven lists a selection once for each view.
        marks[replace(mark, label=spelt(mark.label))] = None
        if len(marks) > MAX_MARKS:
            raise HandfulError(f"{origin} has more than the limit of {MAX_MARKS:,} marks")
    if not marks:
        raise HandfulError(f"{origin} holds no marks")
    if not any(mark.label for mark in marks):
        return sorted(replace(mark, label=UNNAMED) for mark in marks)
    if unnamed := next((mark for mark in marks if not mark.label), None):
        raise HandfulError(f"{unnamed.place}: the mark has no class name, though others have")
    return sorted(marks)


def _from_memory(entry: Any, number: int) -> Mark:
    place = f"labels[{number}]"
    if all(hasattr(entry, name) for name in ("start", "end", "label")):
        entry = entry.start, entry.end, entry.label
    match entry:
        case [numbers.Real(), numbers.Real(), str()] | [numbers.Real(), str()]:
            return Mark(float(entry[0]), float(entry[-2]), entry[-1], place)
    raise HandfulError(f"{place} is not (start, end, label) or (time, label), with seconds")
