"""Tables of marks, as Audacity, Raven, spreadsheets and people write them."""

import csv
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from handful.errors import HandfulError
from handful.media.tables import read_table_text, records

log = logging.getLogger(__name__)

Rows = list[tuple[int, list[str]]]
Entry = tuple[float, float, str, str]
"""A start, an end, a class, and where they stand in the file."""

_MAX_MEBIBYTES = 16
_LAYOUT_ROWS = 200
_SEPARATORS = "\t;|, "
_HEADINGS = {
    "start": "start starttime begin begintime onset onsettime time timestamp position from in",
    "end": "end endtime stop stoptime offset offsettime to out",
    "duration": "duration length deltatime",
    "file offset": "fileoffset",
    "label": "label class classname eventlabel annotation species commonname category calltype "
    "sound instrument drum event name type tag text description comment note",
    "source": "source beginfile filename file recording",
}
_UNITS = {"ms": 0.001, "millisecond": 0.001, "min": 60.0, "minute": 60.0}
_UNIT = re.compile(r"[\s_(\[]+(?:in )?(s|sec|second|ms|millisecond|min|minute|sample)s?[)\]]?$")
_NO_CLASS = re.compile(
    r"selection|view|channel|begin .*|end .*|.*\(.*\)|id|index|confidence|loudness|velocity",
    re.IGNORECASE,
)
# A spreadsheet's error, such as #REF!, is no remark.
_REMARK = re.compile(r"#(?![A-Z/0]+[!?]$|N/A$)")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_SECONDS = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?) ?(ms|s|secs?)?")
_THOUSANDS = re.compile(r"(?<=\d)(?:[,.](?=\d{3}[.,]\d)|[\s'](?=\d{3}\b))")


def _seconds(cell: str, unit: float = 1.0) -> float | None:
    cell = _THOUSANDS.sub("", cell.lower())
    if clock := _CLOCK.fullmatch(cell):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    if plain := _SECONDS.fullmatch(cell):
        return float(plain[1].replace(",", ".")) * (_UNITS.get(plain[2], 1) if plain[2] else unit)
    return None


@dataclass(frozen=True)
class _Layout:
    """`heading` is empty in a file without one. Above `first_line` there is only a title."""

    separator: str
    columns: dict[str, int]
    heading: list[str]
    first_line: int

    def cell(self, cells: list[str], role: str) -> str:
        index = self.columns.get(role, len(cells))
        return cells[index] if index < len(cells) else ""

    def time(self, cells: list[str], role: str, place: str) -> float:
        name = self.cell(self.heading, role)
        unit = found[1] if (found := _UNIT.search(name.lower())) else "s"
        if unit == "sample":
            raise HandfulError(f"{place}: {name!r} counts samples. Give times in seconds.")
        if (seconds := _seconds(cell := self.cell(cells, role), _UNITS.get(unit, 1))) is None:
            raise HandfulError(
                f"{place}: the {role} {cell[:60]!r} is not a time. Write 83.5 or 1:23.5."
            )
        return seconds


def read_mark_table(file: Path, recording: str) -> Iterator[Entry]:
    text = read_table_text(file, _MAX_MEBIBYTES, "Give Audacity labels, a Raven table or a CSV.")
    try:
        layout = _layout(text, file)
        rows = [
            (line, cells)
            for line, cells in _rows(text, layout.separator)
            if line >= layout.first_line and cells != layout.heading
        ]
    except csv.Error as error:
        raise HandfulError(f"{file} is not a readable table: {error}") from error
    for line, cells in _of_one_recording(rows, layout, recording, file):
        yield _mark(cells, layout, f"{file}, line {line}")


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Without remarks, or the rows in which Audacity keeps a label's frequencies."""
    rows = _unquoted_rows(text) if separator == "\t" else records(text, separator)
    for line, cells in rows:
        cells = [cell for cell in cells if cell] if separator == " " else cells
        remark = _REMARK.match(cells[0]) and not _named_columns(cells)
        if cells[0] != "\\" and not remark:
            yield line, cells


def _unquoted_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Audacity and Raven leave quotes as they are. A spreadsheet wraps a whole cell in them."""
    for line, row in enumerate(text.split("\n"), 1):
        cells = [cell.strip() for cell in row.split("\t")]
        wrapped = (re.fullmatch(r'"((?:[^"]|"")*)"', cell) for cell in cells)
        if any(cells):
            pairs = zip(cells, wrapped, strict=True)
            yield line, [inner[1].replace('""', '"') if inner else cell for cell, inner in pairs]


def _layout(text: str, file: Path) -> _Layout:
    top = "\n".join(text.split("\n", _LAYOUT_ROWS)[:_LAYOUT_ROWS])
    tables = {separator: list(_rows(top, separator)) for separator in _SEPARATORS}
    for separator, rows in tables.items():
        for line, cells in rows:
            if any(_seconds(cell) is not None for cell in cells[:2]) and len(cells) > 2:
                break
            if len(columns := _named_columns(cells)) > 1 and (
                separator != " " or len(columns) == len(cells)
            ):
                return _Layout(separator, columns, cells, line)
    # A lone column of times comes last, as "1,5" may be a time or two cells.
    for least in (2, 1):
        for separator, rows in tables.items():
            timed = [row for row in rows if _bare_columns(row[1]) and len(row[1]) >= least]
            if timed and len(timed) >= len([row for row in rows if row >= timed[0]]) / 2:
                return _bare_layout(separator, rows, timed)
    raise HandfulError(
        f"{file} holds no marks. Each row is a start, an end and a class, such as: 0.5,0.7,kick"
    )


def _named_columns(cells: list[str]) -> dict[str, int]:
    names = [re.sub(r"[\W_]|\(.*", "", _UNIT.sub("", cell.lower())) for cell in cells]
    columns = {}
    for role, headings in _HEADINGS.items():
        spellings = (heading + plural for heading in headings.split() for plural in ("", "s"))
        if found := next((spelling for spelling in spellings if spelling in names), None):
            columns[role] = names.index(found)
    if "start" not in columns:
        return {}
    own = [
        index
        for index, cell in enumerate(cells)
        if cell and index not in columns.values() and not _NO_CLASS.fullmatch(cell)
    ]
    # Users name the column of classes as they like, and Raven puts it last.
    return {"label": own[-1], **columns} if own else columns


def _bare_columns(cells: list[str]) -> dict[str, int]:
    filled = [index for index, cell in enumerate(cells) if cell]
    timed = [_seconds(cells[index]) is not None for index in filled]
    match timed:
        case [True, True, *_]:
            return {"start": filled[0], "end": filled[1], "label": filled[1] + 1}
        case [True, False, *_] | [True]:
            label = filled[1] if len(filled) > 1 else filled[0] + 1
            gap = {"end": filled[0] + 1} if label > filled[0] + 1 else {}
            return {"start": filled[0], "label": label, **gap}
        case [False, True, True]:
            return {"label": filled[0], "start": filled[1], "end": filled[2]}
        case [False, True]:
            return {"label": filled[0], "start": filled[1]}
    return {}


def _bare_layout(separator: str, rows: Rows, timed: Rows) -> _Layout:
    """The commonest shape of row decides. What stands above the first such row is a title."""
    shapes = [_bare_columns(cells) for _, cells in timed]
    columns = max(shapes, key=lambda shape: (shapes.count(shape), "end" in shape))
    times = [index for role, index in columns.items() if role != "label"]

    layout = _Layout(separator, columns, [], 0)
    labels = {layout.cell(cells, "label") for _, cells in timed} - {""}

    def is_mark(cells: list[str]) -> bool:
        has_time = any(_seconds(cells[index]) is not None for index in times if index < len(cells))
        return has_time or layout.cell(cells, "label") in labels

    return replace(layout, first_line=next(line for line, cells in rows if is_mark(cells)))


def _of_one_recording(rows: Rows, layout: _Layout, recording: str, file: Path) -> Rows:
    def stem(path: str) -> str:
        return PureWindowsPath(path).stem.casefold()

    sources = [stem(layout.cell(cells, "source")) for _, cells in rows]
    if len(set(sources) - {""}) < 2:
        return rows
    if stem(recording) not in sources:
        raise HandfulError(f"{file} marks several recordings, and none is {Path(recording).name}")
    log.info("Using the rows of %s that belong to %s.", file, Path(recording).name)
    return [row for row, source in zip(rows, sources, strict=True) if source == stem(recording)]


def _mark(cells: list[str], layout: _Layout, place: str) -> Entry:
    if not layout.heading and layout.columns["label"] > layout.columns["start"]:
        # Points and regions may take turns in a typed list.
        own = _bare_columns(cells)
        shorter = len(own) == 2 and not any(cells[own["label"] + 1 :])
        if own.get("start") == layout.columns["start"] and (len(own) == 3 or shorter):
            layout = replace(layout, columns=own)
    label, width = layout.cell(cells, "label"), len(layout.heading) or layout.columns["label"] + 1
    if layout.separator == " " and layout.columns.get("label") == max(layout.columns.values()):
        label = " ".join(cells[layout.columns["label"] :])
    elif any(cells[width:]) and (layout.heading or (layout.separator == "," and label.isdigit())):
        raise HandfulError(
            f"{place} has too many cells. Quote text that holds a comma, and with decimal commas "
            "separate the columns with semicolons or tabs."
        )
    start = end = layout.time(cells, "start", place)
    if layout.cell(cells, "end"):
        end = layout.time(cells, "end", place)
    elif layout.cell(cells, "duration"):
        end = start + layout.time(cells, "duration", place)
    if layout.cell(cells, "file offset"):
        # Raven's other times run on through all the files of a sequence.
        start, end = (offset := layout.time(cells, "file offset", place)), offset + end - start
    # Handful's own CSVs put an apostrophe before what a spreadsheet would take for a formula.
    return start, end, re.sub(r"^'(?=[-=+@])", "", label), place
