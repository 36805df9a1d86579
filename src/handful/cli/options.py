"""Arguments and options that several commands share."""

import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from handful.cli.output import Format
from handful.errors import HandfulError
from handful.media.kinds import Kind, plural

if TYPE_CHECKING:
    from handful.media.items import Item

ENCODER_HELP = (
    "sound, melody, drawings or photos (chosen from the inputs by default), "
    "a training run, hf:NAME or timm:NAME."
)
METHOD_HELP = (
    "kernel (the default), prototype, simpleshot, matching, ridge or finetune; or the transductive "
    "bd-cspn, laplacianshot, tim or pt-map."
)
RECIPE_HELP = (
    "sounds, melodies, images or groove; the reference systems tinysol, omniglot, melody-dense or "
    "tap2drum; drawings or sound-corpus."
)
DATA_HELP = "Labelled data, or drum MIDI; 'tinysol', 'omniglot' or 'groove' downloads that set."

Kit = Annotated[
    Path, Argument(metavar="KIT", help="A .handful file, or 'riffs' for the melody example.")
]
Paths = Annotated[
    list[str], Argument(metavar="PATH...", help="Files, folders, zip files or typed melodies.")
]
Labelled = Annotated[
    str, Argument(help="A folder or zip with one folder per class, a CSV, or a JSON file.")
]
Encoder = Annotated[str | None, Option(help=ENCODER_HELP)]
RowFormat = Annotated[Format, Option("--format", case_sensitive=False, help="How to print.")]
Report = Annotated[Path | None, Option(help="Also write a self-contained HTML page here.")]
AlwaysLabel = Annotated[
    bool, Option("--always-label", help="Give every input a class, never 'none of these'.")
]

Model = Annotated[
    str | None, Option(help="A groove or tap2drum run; 'groove' is the shipped drummer.")
]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any setting; repeatable.")
]
Storage = Annotated[
    str | None, Option(metavar="URL", help="A database that workers share, such as PostgreSQL.")
]
Depth = Annotated[
    int | None, Option(help="1: the top folders are the classes; 2: those inside them.")
]

PAGE_SUFFIXES = (".html", ".htm")


def pairs(given: list[str] | None, option: str) -> dict[str, str]:
    """From a repeatable option of the form NAME=VALUE."""
    parts = [entry.partition("=") for entry in given or []]
    if odd := [name for name, equals, _ in parts if not equals]:
        raise HandfulError(f"{option} takes NAME=VALUE, not {odd[0]!r}")
    return {name.strip(): value for name, _, value in parts}


def settings(changes: list[str] | None, taker: Callable[..., Any], **named: Any) -> dict[str, Any]:
    """From `--set`, and from the options that are short for it, for a function of the API."""
    given: dict[str, Any] = pairs(changes, "--set")
    for name, value in given.items():
        if name in inspect.signature(taker).parameters:
            raise HandfulError(f"{name} is an option of its own, not a setting")
        try:
            given[name] = json.loads(value) if value.startswith(("[", "{")) else value
        except ValueError as error:
            raise HandfulError(f'--set {name}: a list is written ["a", "b"]') from error
    return given | {name: value for name, value in named.items() if value is not None}


def found_items(paths: list[str], kind: Kind | None) -> "list[Item]":
    from handful.media.walk import gather

    if not (items := gather(paths, kind)):
        raise HandfulError(f"found no {plural(kind)} in {', '.join(paths[:3])}")
    return items
