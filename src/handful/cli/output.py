"""Results on standard output, remarks on standard error, and the exit status."""

import enum
import json
import logging
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import typer

from handful import progress
from handful.errors import HandfulError
from handful.media.tables import csv_line, csv_record

SOME_FAILED, NOTHING_DONE = 1, 2

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Format(enum.StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"


def printable(text: str) -> str:
    """A file or class name cannot move the cursor or start a line of its own."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(remark: str) -> None:
    progress.write(printable(remark) + "\n", sys.stderr)


def show(line: str = "") -> None:
    progress.write(printable(line) + "\n", sys.stdout)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def show_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(printable(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (printable(cell).ljust(width) for cell, width in zip(row, widths, strict=True))
        show("  ".join(cells).rstrip())


class StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


class Rows:
    """Writes records as they come."""

    def __init__(self, form: Format, columns: Sequence[str], heading: str) -> None:
        self._form, self._columns = form, columns
        if form is Format.csv:
            progress.write(csv_line(columns), sys.stdout)
        elif form is Format.table:
            show(heading)

    def write(self, record: Mapping[str, Any], table_line: str | None) -> None:
        if self._form is Format.jsonl:
            progress.write(json.dumps(record) + "\n", sys.stdout)
        elif self._form is Format.csv:
            progress.write(csv_record(record, self._columns), sys.stdout)
        elif table_line is not None:
            show(table_line)


def finish(done: int, failed: int) -> None:
    if failed:
        say(f"{counted(failed, 'input')} failed.")
        raise typer.Exit(SOME_FAILED if done else NOTHING_DONE)


def check_output(output: Path | None, suffixes: tuple[str, ...]) -> None:
    """A slip of the shell, such as `-o *.wav`, must not replace one of the user's own files."""
    if output and output.exists() and (output.is_dir() or output.suffix.lower() not in suffixes):
        raise HandfulError(
            f"{output} exists, and is not a {suffixes[0]} file. Choose another name."
        )
