"""What the page sends: one file as a request's body, or several after a line that lists them."""

import os
import tempfile
import zipfile
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, BinaryIO

from fastapi import Depends, Request
from pydantic import NonNegativeInt, TypeAdapter

from handful.errors import HandfulError
from handful.media.collection import Example, read_collection
from handful.media.items import Item
from handful.media.kinds import Kind, plural
from handful.media.walk import gather

_LISTING = TypeAdapter(list[tuple[str, NonNegativeInt]])
_MAX_LISTING_BYTES = 8 << 20


async def _received(request: Request) -> AsyncIterator[Path]:
    """The guard has bounded its size."""
    with tempfile.TemporaryDirectory(prefix="handful-", ignore_cleanup_errors=True) as folder:
        with (file := Path(folder, "upload")).open("wb") as output:
            async for chunk in request.stream():
                output.write(chunk)
        yield file


Upload = Annotated[Path, Depends(_received)]


def named(error: HandfulError, file: Path, name: str) -> HandfulError:
    """The same complaint, about the file that the user knows."""
    return HandfulError(str(error).replace(str(file), name))


def dropped_items(upload: Path, kind: Kind) -> list[Item]:
    archive = _archive(upload)
    items = [_as_dropped(item, archive) for item in gather(archive, kind)]
    if not items:
        raise HandfulError(f"there are no {plural(kind)} among these files")
    return items


def dropped_classes(upload: Path, kind: Kind) -> list[Example]:
    """From folders, or a zip file of them, read as `handful teach` reads them."""
    archive = _archive(upload)
    try:
        found = read_collection(archive, kind)
    except HandfulError as error:
        raise HandfulError(
            f"found no folders of {plural(kind)}. Drop one folder per class, "
            "or drop files onto a class."
        ) from error
    return [replace(example, item=_as_dropped(example.item, archive)) for example in found]


def _as_dropped(item: Item, archive: Path) -> Item:
    name = item.name.removeprefix(str(archive)).lstrip(os.sep)
    return replace(item, name=name or "the zip file")


def _archive(upload: Path) -> Path:
    """In a zip file the names are only text: nothing is ever written under one."""
    archive = upload.with_suffix(".zip")
    with upload.open("rb") as body:
        files = _listing(body, upload.stat().st_size)
        if len(files) == 1 and files[0][0].lower().endswith(".zip"):
            archive.write_bytes(body.read())
            return archive
        with zipfile.ZipFile(archive, "w") as packed:
            for name, size in files:
                packed.writestr(zipfile.ZipInfo(name[-1000:] or "file"), body.read(size))
    return archive


def _listing(body: BinaryIO, length: int) -> list[tuple[str, int]]:
    try:
        files = _LISTING.validate_json(body.readline(_MAX_LISTING_BYTES))
    except ValueError as error:
        raise HandfulError("the upload does not begin with its list of files") from error
    if body.tell() + sum(size for _, size in files) != length:
        raise HandfulError("the upload is not as long as its list of files says")
    return files
