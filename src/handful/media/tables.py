"""Text tables, as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from handful.errors import HandfulError, cause

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_table_text(file: Path, most_mebibytes: int, advice: str) -> str:
    try:
        if file.stat().st_size > most_mebibytes << 20:
            raise HandfulError(f"{file} is larger than the limit of {most_mebibytes} MiB")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise HandfulError(f"cannot read {file}: {cause(error)}") from error
    except UnicodeDecodeError as error:
        raise HandfulError(f"{file} is not UTF-8 text. {advice}") from error


def records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its line."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for record in reader:
        if any(cells := [cell.strip() for cell in record]):
            yield reader.line_num, cells


def csv_record(record: Mapping[str, Any], columns: Iterable[str]) -> str:
    """A nested dict fills one column for each key, such as scores.kick."""
    flat = dict(record)
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{key}": inner for key, inner in value.items()}
    return csv_line(map(flat.get, columns))


def csv_line(values: Iterable[object]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def cell(value: object) -> object:
        if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
            return "'" + value
        return round(value, 6) if isinstance(value, float) else value

    line = io.StringIO()
    csv.writer(line).writerow(map(cell, values))
    return line.getvalue().removesuffix("\r\n") + "\n"
