"""The command that opens the studio."""

from pathlib import Path
from typing import Annotated

from typer import Option

from handful.cli.output import say, show
from handful.errors import needs_extra


def studio(
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Where to listen.", show_default="a free one")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    folder: Annotated[
        Path | None,
        Option(
            envvar="HANDFUL_STUDIO", help="Where work is saved.", show_default="your data folder"
        ),
    ] = None,
) -> None:
    """Teach, sort, find and groove in a web page that only you can open."""
    with needs_extra("studio", "The studio"):
        from handful.studio.server import Server

    with Server(folder, port) as server:
        show(server.url)
        say(f"Work is saved in {server.folder}. Ctrl+C stops the studio.")
        server.run(open_browser=browser)
