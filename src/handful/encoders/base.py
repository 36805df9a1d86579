"""What every encoder provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from handful.arrays import Floats
from handful.encoders.preparing import Step, stepped
from handful.media.audio import read_audio
from handful.media.items import Item
from handful.media.kinds import Kind
from handful.media.walk import Input, gather

# Half a step of 16-bit audio is 1.5e-5, so this is dither at the most.
_SILENT_PEAK = 6.5e-5
_DITHER_CREST = 5
_WHOLE = np.ones(1, np.float32)


@dataclass(frozen=True)
class Views:
    """An input cut up for a network. Its vector is the weighted mean over the views."""

    arrays: list[Floats]
    weights: Floats

    @classmethod
    def evenly(cls, arrays: list[Floats]) -> "Views":
        return cls(arrays, np.full(len(arrays), 1 / len(arrays), np.float32))

    @classmethod
    def one(cls, array: Floats) -> "Views":
        return cls([array], _WHOLE)


class Encoder(ABC):
    name: str
    """What `--encoder` calls it."""

    kind: Kind

    identity: str | None
    """Changes whenever the vectors would. Without one, vectors are never cached."""

    stranger_similarity: float | None = None
    """The cosine with a class below which an input is unrelated, if training has measured it."""

    threadsafe = True

    @abstractmethod
    def steps(self) -> Sequence[Step]:
        """From an item to its `Views`."""

    def prepare(self, items: Iterable[Item]) -> list[Views | str | None]:
        """A text says why an item is unreadable, and None that it has nothing in it."""
        return stepped(self.steps(), items, self.kind)

    @abstractmethod
    def forward(self, views: list[Floats]) -> Floats:
        """One vector per view."""

    def length(self) -> int:
        """How many numbers a vector has."""
        probes: dict[Kind, Input] = {
            "sound": (np.sin(np.arange(16_000) * 0.2), 16_000),
            "image": 1 - np.eye(32),
            "melody": "1 3 5",
        }
        (views,) = self.prepare(gather([probes[self.kind]]))
        assert isinstance(views, Views)
        return int(self.forward(views.arrays).shape[1])

    def packed(self) -> bytes | None:
        """The model, if it has to travel inside a `.handful` file."""
        return None


def audible_samples(item: Item, rate: int) -> Floats | None:
    """An item's samples, or None for silence."""
    samples = read_audio(item.open(), rate)
    if not len(samples):
        return None
    peak = max(samples.max(), -samples.min())
    # A real sound turned far down still stands out from its own average level.
    flat = peak < _SILENT_PEAK and peak <= _DITHER_CREST * np.std(samples, dtype=np.float64)
    return None if flat else samples
