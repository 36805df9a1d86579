"""Labelled sounds and images as PyTorch data sets."""

import copy
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from handful.arrays import Floats
from handful.encoders.base import audible_samples
from handful.encoders.image_features import ink_steps, rgb
from handful.encoders.preparing import stepped
from handful.encoders.sound_features import RATE, onset, picture
from handful.errors import HandfulError, UnreadableError
from handful.media.collection import Collection, Example, read_collection
from handful.media.items import Item
from handful.training.store import ArrayStore, Decoding

Transform = Callable[[np.ndarray], np.ndarray]


class LabelledData(Dataset[tuple[Tensor, int]]):
    """(features, class number) pairs from anything that `handful.teach` takes.

    Each file is decoded once and kept on disk: in `store` if given, where the next data set of
    the same files finds it. `features` turns what was decoded into the array for the network.
    """

    def __init__(
        self,
        data: Collection | list[Example],
        decoding: Decoding,
        features: Transform,
        store: Path | None,
    ) -> None:
        examples = data if isinstance(data, list) else read_collection(data, decoding.kind)
        self.features = features
        self._store = ArrayStore([example.item for example in examples], decoding, store)
        self.skipped = {examples[n].source: why for n, why in self._store.problems.items()}
        rows = [(n, example.source, example.label) for n, example in enumerate(examples)]
        self._hold([row for row in rows if row[0] not in self._store.problems])

    def _hold(self, rows: list[tuple[int, str, str]]) -> None:
        self._rows = rows
        self.sources = [source for _, source, _ in rows]
        self.labels = [label for _, _, label in rows]
        self.classes = sorted(set(self.labels))
        self._numbers = {label: number for number, label in enumerate(self.classes)}
        self.members: list[list[int]] = [[] for _ in self.classes]
        for index, label in enumerate(self.labels):
            self.members[self._numbers[label]].append(index)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return torch.tensor(self.features(self.decoded(index))), self._numbers[self.labels[index]]

    def decoded(self, index: int) -> np.ndarray:
        return self._store[self._rows[index][0]]

    def only(self, classes: Iterable[str]) -> Self:
        """The part that is in these classes. Nothing is decoded again."""
        wanted = set(classes)
        if missing := sorted(wanted - set(self.labels)):
            raise HandfulError(f"the data has no usable example of {', '.join(map(repr, missing))}")
        part = copy.copy(self)
        part._hold([row for row in self._rows if row[2] in wanted])
        return part


def first_picture(samples: Floats) -> Floats:
    """What the shipped encoder sees of a sound's first seconds, shaped 4 x 64 x 64."""
    return picture(samples[onset(samples) :])


def as_shares(pixels: np.ndarray) -> Floats:
    """Bytes shaped height x width x channels to channels x height x width, from 0 to 1."""
    return pixels.transpose(2, 0, 1).astype(np.float32) / 255


class LabelledSounds(LabelledData):
    """Decoded to mono samples at 16 kHz."""

    def __init__(
        self,
        data: Collection | list[Example],
        features: Transform = first_picture,
        *,
        store: Path | None = None,
    ) -> None:
        decoding = Decoding("samples", "sound", "<f4", lambda item: audible_samples(item, RATE))
        super().__init__(data, decoding, features, store)


class LabelledImages(LabelledData):
    """Decoded to `side` x `side` x 3 bytes or, as `drawings`, to framed ink with one channel."""

    def __init__(
        self,
        data: Collection | list[Example],
        features: Transform = as_shares,
        *,
        side: int = 224,
        drawings: bool = False,
        store: Path | None = None,
    ) -> None:
        def decode(item: Item) -> np.ndarray | None:
            if not drawings:
                return np.asarray(rgb(item, side).resize((side, side)))
            (square,) = stepped(ink_steps(side), [item], "image")
            if isinstance(square, str):
                raise UnreadableError(square)
            return None if square is None else (255 * square.transpose(1, 2, 0)).round()

        decoding = Decoding(f"{'ink' if drawings else 'colours'} {side}", "image", "u1", decode)
        super().__init__(data, decoding, features, store)
