"""Decoded inputs in one file on disk: each is decoded once, and memory holds none of them."""

import hashlib
import json
import logging
import math
import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from handful.encoders.cache import cache_folder, item_key
from handful.errors import UnreadableError
from handful.files import atomic_write, write_text
from handful.media.items import Item
from handful.media.kinds import BLANK, Kind
from handful.parallel import in_order
from handful.progress import track

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Decoding:
    """`decode` gives None for an input with nothing in it. `name` changes whenever it does."""

    name: str
    kind: Kind
    dtype: str
    decode: Callable[[Item], np.ndarray | None]


class ArrayStore:
    """Given a `folder`, a later store of the same files reuses the work."""

    def __init__(self, items: Sequence[Item], decoding: Decoding, folder: Path | None) -> None:
        if folder is None:
            # The system's temporary folder is often in memory.
            cache_folder().mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix="decoded-", dir=cache_folder()))
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        keys = [item_key(item, decoding.name) for item in items]
        name = hashlib.sha256(ascii([keys, [item.name for item in items]]).encode()).hexdigest()
        self._file, index = folder / f"{name[:16]}.bin", folder / f"{name[:16]}.json"
        self._dtype = np.dtype(decoding.dtype)
        unsure = any(
            key is None and not isinstance(item.content, UnreadableError)
            for key, item in zip(keys, items, strict=True)
        )
        if unsure or not index.exists():
            write_text(index, json.dumps(self._decode(items, decoding)))
        self._shapes: list[Any] = json.loads(index.read_bytes())
        self.problems = {n: why for n, why in enumerate(self._shapes) if isinstance(why, str)}
        sizes = [0 if isinstance(shape, str) else math.prod(shape) for shape in self._shapes]
        self._starts = np.cumsum([0, *sizes])
        self._mapped: np.ndarray | None = None

    def __getitem__(self, position: int) -> np.ndarray:
        """Mapped from the disk: only what is used is read."""
        if self._mapped is None:
            self._mapped = np.asarray(np.memmap(self._file, self._dtype, "r"))
        start, end = self._starts[position : position + 2]
        return self._mapped[start:end].reshape(tuple(self._shapes[position]))

    def __getstate__(self) -> dict[str, Any]:
        """A DataLoader's worker maps the file itself, and is sent no copy."""
        return self.__dict__ | {"_mapped": None}

    def _decode(self, items: Sequence[Item], decoding: Decoding) -> list[tuple[int, ...] | str]:
        """Each item's shape, or why it has none."""

        def attempt(item: Item) -> np.ndarray | str:
            array = item.attempt(decoding.kind, decoding.decode)
            return BLANK[decoding.kind] if array is None else array

        outcomes: list[tuple[int, ...] | str] = []
        with atomic_write(self._file) as file:
            decoded = in_order(attempt, items, ahead=16)
            for item, result in zip(items, track(decoded, len(items), "Decoding"), strict=True):
                if isinstance(result, str):
                    log.warning("%s: %s", item.name, result)
                    outcomes.append(result)
                else:
                    file.write(result.astype(self._dtype).tobytes())
                    outcomes.append(result.shape)
        return outcomes
