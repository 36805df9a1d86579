"""One input, wherever it lives: on disk, in an archive or in memory."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from handful.errors import UnreadableError, cause
from handful.media.audio import Audio
from handful.media.kinds import Kind, plural, prevailing

T = TypeVar("T")

MAX_PACKED_BYTES = 1 << 30
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)


@dataclass(frozen=True, slots=True)
class Packed:
    archive: zipfile.ZipFile
    member: zipfile.ZipInfo

    def read(self) -> bytes:
        if self.member.file_size > MAX_PACKED_BYTES:
            raise UnreadableError("it unpacks to more than the limit of 1 GiB; unzip it first")
        try:
            with self.archive.open(self.member) as file:
                return file.read(self.member.file_size)
        except ZIP_ERRORS as error:
            raise UnreadableError(f"it cannot be unpacked: {error}") from error


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    """`content` is a file's path, as a string because there may be very many, or the data."""

    name: str
    content: str | Packed | bytes | Audio | UnreadableError
    kind: Kind | None = None

    @property
    def path(self) -> Path | None:
        return Path(self.content) if isinstance(self.content, str) else None

    def open(self) -> Path | bytes | Audio:
        """What a decoder takes."""
        match self.content:
            case str():
                return Path(self.content)
            case Packed():
                return self.content.read()
            case UnreadableError():
                raise self.content
        return self.content

    def file(self) -> Path | bytes:
        """As `open`, for a decoder that takes no arrays."""
        content = self.open()
        assert not isinstance(content, Audio)
        return content

    def attempt(self, kind: Kind, read: Callable[["Item"], T]) -> T | str:
        """What a reader of one `kind` makes of the item, or why it cannot."""
        if self.kind not in (kind, None):
            return f"the encoder reads {plural(kind)}, not {plural(self.kind)}"
        try:
            return read(self)
        except UnreadableError as error:
            return str(error)

    def size(self) -> int:
        """Roughly the bytes that `snapshot` will hold."""
        match self.content:
            case str():
                return Path(self.content).stat().st_size
            case Packed():
                return self.content.member.file_size
            case bytes():
                return len(self.content)
            case Audio():
                return self.content.channels().nbytes
        return 0

    def snapshot(self) -> "Item":
        """A copy in memory, which stays the same whatever happens to the original."""
        content = self.open()
        if isinstance(content, Audio):
            return replace(self, content=Audio(content.channels().copy(), content.rate))
        try:
            data = content.read_bytes() if isinstance(content, Path) else content
        except OSError as error:
            raise UnreadableError(cause(error)) from error
        return replace(self, content=data)


def main_kind(items: Iterable[Item]) -> Kind:
    return prevailing(Counter(item.kind for item in items))
