"""A CSV of paths or typed melodies, and labels, as people and spreadsheets save it."""

import csv
import os
import re
from dataclasses import dataclass
from pathlib import Path

from handful.errors import HandfulError
from handful.media.kinds import kind_of_name
from handful.media.notation.typed import looks_typed
from handful.media.tables import read_table_text, records

_MAX_MEBIBYTES = 256
_HEADER_SEARCH_ROWS = 30
_SEPARATORS = ",;\t|"
_HEADINGS = {
    "path": "path filepath file filename source audio sample sound image melody melodie tune midi "
    "note step",
    "label": "label class classname category instrumentinfull instrument tag genre style",
    "group": "group",
}


@dataclass(frozen=True, slots=True)
class Row:
    path: str
    label: str
    group: str | None


def read_manifest(file: Path, base: Path | None = None) -> list[Row]:
    """Rows with their paths resolved against `base`, by default the file's own folder."""
    text = read_text(file)
    try:
        separator, columns, first_line = _layout(text, file)
        rows, width = [], 0
        for line, cells in records(text, separator):
            if line < first_line or _is_remark(cells):
                continue
            width = width or len(cells)
            place = f"{file}, line {line}"
            if any(cells[width:]):
                raise HandfulError(f"{place} has more cells than the first row: quote its text")
            if _columns(cells) != columns:
                rows.append(_row(cells, columns, base or file.parent, place))
    except csv.Error as error:
        raise HandfulError(f"{file} is not a readable CSV: {error}") from error
    return rows


def read_rows(file: Path) -> list[tuple[int, list[str]]]:
    """Each line's number and cells, for a table that need have no header."""
    text = read_text(file)
    separator = max(_SEPARATORS[:3], key=text[:10_000].count)
    try:
        return [(line, cells) for line, cells in records(text, separator) if not _is_remark(cells)]
    except csv.Error as error:
        raise HandfulError(f"{file} is not a readable CSV: {error}") from error


def read_text(file: Path) -> str:
    advice = "Give a folder, a zip file, or a table saved as 'CSV UTF-8'."
    return read_table_text(file, _MAX_MEBIBYTES, advice)


def _columns(cells: list[str]) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    names = [name if name == "class" else name.removesuffix("s") for name in names]
    return {
        role: names.index(found)
        for role, headings in _HEADINGS.items()
        if (found := next((heading for heading in headings.split() if heading in names), None))
    }


def _is_input(cell: str) -> bool:
    return bool(kind_of_name(cell)) or looks_typed(cell)


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(map(kind_of_name, cells))


def _layout(text: str, file: Path) -> tuple[str, dict[str, int], int]:
    """The separator, the column of each role, and the first line of the table."""
    start = "\n".join(text.split("\n", _HEADER_SEARCH_ROWS)[:_HEADER_SEARCH_ROWS])
    rows = [(mark, *record) for mark in _SEPARATORS for record in records(start, mark)]
    for separator, line, cells in sorted(rows, key=lambda record: record[1]):
        if {"path", "label"} <= (columns := _columns(cells)).keys():
            return separator, columns, line
        if {"path", "group"} <= columns.keys():
            break
        filled = [index for index, cell in enumerate(cells) if cell]
        paths = [index for index in filled if _is_input(cells[index])]
        if len(filled) == 2 and len(paths) == 1:
            filled.remove(paths[0])
            return separator, {"path": paths[0], "label": filled[0]}, line
    raise HandfulError(
        f"{file} needs a header row with the columns 'path' (or 'melody') and 'label'"
    )


def _row(cells: list[str], columns: dict[str, int], base: Path, place: str) -> Row:
    values = {role: cells[index] if index < len(cells) else "" for role, index in columns.items()}
    for role in ("path", "label"):
        if not values[role]:
            raise HandfulError(f"{place} has no {role}: {', '.join(filter(None, cells))[:200]}")
    path = base / Path(values["path"].replace("\\", "/"))
    typed = looks_typed(values["path"]) and not os.path.lexists(path)
    return Row(
        values["path"] if typed else str(path),
        values["label"],
        values.get("group", "").casefold() or None,
    )
