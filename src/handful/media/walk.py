"""What users point at (files, folders, archives, arrays) to a flat list of items."""

import numbers
import os
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike

from handful.errors import HandfulError, UnreadableError, cause
from handful.files import PathLike, expanded
from handful.media.audio import Audio
from handful.media.items import ZIP_ERRORS, Item, Packed, main_kind
from handful.media.kinds import SIGNATURE_BYTES, Kind, kind_of_name, kind_of_start
from handful.media.tunes import LIST_SUFFIXES, each_tune, listed_items, typed_item

Input = PathLike | Audio | tuple[Any, Any] | Item | ArrayLike
Inputs = Input | Iterable[Input]

_UTF8_NAME_FLAG = 0x800
# An array with fewer rows or columns is a sound's channels.
_SMALLEST_IMAGE = 9


def gather(inputs: Inputs, kind: Kind | None = None, *, skip: Collection[Path] = ()) -> list[Item]:
    """Every input in order, with folders and archives opened. Folders in `skip` are not entered.

    From those, only files of one `kind` are taken, by default the commonest.
    """
    single = isinstance(inputs, str | os.PathLike | np.ndarray) or _as_audio(inputs) is not None
    single = single or typed_item(inputs) is not None
    given: Iterable[Any] = inputs if isinstance(inputs, Iterable) and not single else [inputs]
    items, found = [], set[int]()
    for position, entry in enumerate(given):
        if ready := entry if isinstance(entry, Item) else typed_item(entry):
            items.append(ready)
        elif not isinstance(entry, str | os.PathLike):
            items.append(_in_memory(entry, position))
        elif (inside := _inside(path := expanded(entry), kind, skip)) is None:
            items.append(file_item(path))
        else:
            found.update(range(len(items), len(items) + len(inside)))
            items += inside
    wanted = (kind or main_kind(items), None)
    kept = [item for n, item in enumerate(items) if item.kind in wanted or n not in found]
    return [tune for item in kept for tune in each_tune(item)] if wanted[0] == "melody" else kept


def _in_memory(entry: Any, position: int) -> Item:
    name = f"array {position}"
    if (audio := _as_audio(entry)) is not None:
        return Item(name, audio, "sound")
    if isinstance(entry, np.ndarray):
        if (
            entry.ndim < 2
            or min(entry.shape[:2]) < _SMALLEST_IMAGE
            or entry.shape[2:] not in ((), (3,), (4,))
        ):
            raise HandfulError(
                "an audio array needs its sample rate: pass (samples, rate). "
                "An image array is height x width, or height x width x 3 or 4."
            )
    elif not type(entry).__module__.startswith(("PIL.", "pillow_heif.")):
        raise HandfulError(
            f"an input is a path, (samples, rate), a melody or an image, not {type(entry).__name__}"
        )
    from handful.media.images import png_bytes

    return Item(name, png_bytes(entry), "image")


def is_archive(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".zip") and Path(path).is_file()


def folder_items(folder: str, skip: Collection[Path] = ()) -> Iterator[Item]:
    """The inputs under a folder. Links are followed, but no folder is read twice."""
    seen = {os.path.realpath(path) for path in skip}
    seen.discard(os.path.realpath(folder))
    # Linked folders wait until last, so that a file is found under its real path if it has one.
    pending, linked = [folder], list[str]()
    while pending or linked:
        current = pending.pop() if pending else linked.pop(0)
        if (real := os.path.realpath(current)) in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield Item(current, UnreadableError(cause(error)))
            continue
        folders = []
        for entry in entries:
            if _is_clutter(entry.name):
                continue
            if entry.is_symlink() and (target := Path(entry.path)).is_dir():
                # A link to a parent would pull in everything beside the folder.
                if not Path(real).is_relative_to(target.resolve()):
                    linked.append(entry.path)
            elif entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif kind := _kind(entry.name, partial(_open_plain_file, entry.path)):
                plain = entry.is_file(follow_symlinks=False)
                yield Item(entry.path, entry.path, kind) if plain else file_item(entry.path)
        pending += reversed(folders)


def archive_items(path: str) -> Iterator[Item]:
    """The sounds, melodies and images in a zip file, named as if it were a folder."""
    try:
        archive = zipfile.ZipFile(path)
    except (*ZIP_ERRORS, ValueError) as error:
        raise UnreadableError("not a zip file, or damaged") from error
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        parts = PurePosixPath(_member_name(member).replace("\\", "/").lstrip("/")).parts
        if member.is_dir() or not parts or any(map(_is_clutter, parts)):
            continue
        if kind := _kind(parts[-1], partial(archive.open, member)):
            yield Item(str(Path(path, *parts)), Packed(archive, member), kind)


def file_item(path: str) -> Item:
    """A named file, which is tried whatever its extension."""
    if os.path.isfile(path):  # noqa: PTH113
        return Item(path, path, _kind(path, partial(_open_plain_file, path)))
    problem = "not a plain file" if os.path.exists(path) else "no such file or folder"  # noqa: PTH110
    return Item(path, UnreadableError(problem), kind_of_name(path))


def _inside(path: str, kind: Kind | None, skip: Collection[Path]) -> list[Item] | None:
    """What a folder, an archive or a list of melodies holds, or None if `path` is none of them."""
    if os.path.isdir(path):  # noqa: PTH112
        return list(folder_items(path, skip))
    try:
        listing = kind in (None, "melody") and path.lower().endswith(LIST_SUFFIXES)
        if listing and Path(path).is_file() and not file_item(path).kind:
            return listed_items(Path(path))
        return list(archive_items(path)) if is_archive(path) else None
    except HandfulError as error:
        return [Item(path, UnreadableError(str(error)))]


def _as_audio(entry: object) -> Audio | None:
    if isinstance(entry, Audio):
        return entry
    if isinstance(entry, tuple) and len(entry) == 2:
        for samples, rate in (entry, entry[::-1]):
            if isinstance(rate, numbers.Real) and not isinstance(samples, str | os.PathLike):
                return Audio(samples, float(rate))
    return None


def _member_name(member: zipfile.ZipInfo) -> str:
    # macOS and Linux write UTF-8 names without the flag that says so.
    if member.flag_bits & _UTF8_NAME_FLAG:
        return member.filename
    return member.filename.encode("cp437", "replace").decode(errors="surrogateescape")


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "$RECYCLE.BIN", "System Volume Information")


def _open_plain_file(path: str) -> IO[bytes]:
    if not Path(path).is_file():
        raise OSError("opening a pipe would block")
    return Path(path).open("rb")


def _kind(name: str, open_file: Callable[[], IO[bytes]]) -> Kind | None:
    if kind := kind_of_name(name):
        return kind
    try:
        with open_file() as file:
            return kind_of_start(file.read(SIGNATURE_BYTES))
    except ZIP_ERRORS:
        return None
