"""The `handful` command: it parses, calls the API and shows the result."""

import io
import logging
import sys
import warnings
from typing import Annotated

import typer

from handful import progress
from handful.cli import demo, drumming, finding, library, research, studio, sweeping, teaching
from handful.cli.output import NOTHING_DONE, StderrHandler, say
from handful.errors import HandfulError, described

app = typer.Typer(
    help="Learns your own categories of sounds, melodies or images from a handful of examples.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    teaching.teach,
    teaching.add,
    teaching.remove,
    teaching.show,
    library.classify,
    library.sort,
    library.similar,
    library.embed,
    finding.find,
    drumming.groove,
    studio.studio,
    research.evaluate,
    research.train,
    sweeping.sweep,
    sweeping.select,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"handful {version('handful')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("handful")
    log.handlers, log.propagate = [StderrHandler()], False
    log.setLevel(logging.INFO)
    # An image that cannot be used is named with its cause; Pillow's own remarks name no file.
    warnings.filterwarnings("ignore", module="PIL")
    progress.shown = True
    try:
        app(prog_name="handful")
    except HandfulError as error:
        say(f"Error: {error}")
        sys.exit(NOTHING_DONE)
    except OSError as error:
        say(f"Error: {described(error)}")
        sys.exit(NOTHING_DONE)
