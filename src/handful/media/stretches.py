"""A recording of any length, a piece at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handful.arrays import Floats, Ints
from handful.errors import UnreadableError
from handful.media.audio import Audio, stream_audio
from handful.media.items import Item
from handful.media.kinds import plural
from handful.media.spectra import RATE

STRETCH_SECONDS = 90


@dataclass(frozen=True, eq=False)
class Stretch:
    """It answers for `samples[first:last]`. The rest is context, which its neighbours answer for.

    `offset` is the number of the recording's samples before these, always whole seconds' worth.
    """

    samples: Floats
    offset: int
    first: int
    last: int

    def narrowed(self, context_seconds: int) -> "Stretch":
        cut = max(0, self.first - context_seconds * RATE)
        samples = self.samples[cut : self.last + context_seconds * RATE]
        return Stretch(samples, self.offset + cut, self.first - cut, self.last - cut)

    def clock(self, seconds: float) -> float:
        """A time in these samples as one in the recording, rounded alike in every stretch."""
        return round((self.offset + min(round(float(seconds) * RATE), len(self.samples))) / RATE, 4)

    def owns(self, positions: Ints) -> np.ndarray:
        return (self.first <= positions) & (positions < self.last)


def sound_of(item: Item) -> Path | bytes | Audio:
    """Raises `UnreadableError`."""
    content = item.open()
    if item.kind not in ("sound", None) or not isinstance(content, Path | bytes | Audio):
        raise UnreadableError(f"events are found in sounds, not in {plural(item.kind)}")
    return content


class Tape:
    """Gives ranges of a recording, in the order of their starts, and forgets what lies behind."""

    def __init__(self, audio: Path | bytes | Audio, rate: int = RATE) -> None:
        self._blocks = stream_audio(audio, rate)
        self._held: deque[tuple[int, Floats]] = deque()
        self.heard = 0
        """The samples decoded so far: the recording's length, once a range has come back short."""

    def cut(self, start: int, end: int) -> Floats:
        while True:
            while self._held and self._held[0][0] + len(self._held[0][1]) <= start:
                self._held.popleft()
            if self.heard >= end or (block := next(self._blocks, None)) is None:
                break
            self._held.append((self.heard, block))
            self.heard += len(block)
        parts = (block[max(0, start - at) : max(0, end - at)] for at, block in self._held)
        return np.concatenate([np.zeros(0, np.float32), *parts])


def stretches(audio: Path | bytes | Audio, context_seconds: int) -> Iterator[Stretch]:
    """They fall on the recording's own clock, however its file is divided."""
    tape, start = Tape(audio), 0
    length, context = STRETCH_SECONDS * RATE, context_seconds * RATE
    while True:
        offset = max(0, start - context)
        samples = tape.cut(offset, start + length + context)
        if tape.heard <= start:
            return
        yield Stretch(samples, offset, start - offset, min(start - offset + length, len(samples)))
        start += length


def peaks_of(audio: Path | bytes | Audio, step: int) -> tuple[Floats, float]:
    """The highest level in every `step` samples, for drawing, and the length in seconds."""
    tape, parts, length = Tape(audio), list[Floats](), 10 * RATE // step * step + step
    while len(block := tape.cut(len(parts) * length, (len(parts) + 1) * length)):
        parts.append(step_peaks(block, step))
    return np.concatenate([*parts, np.zeros(1, np.float32)]), tape.heard / RATE


def step_peaks(samples: np.ndarray, step: int) -> Floats:
    """It copies none of the samples, which may be a mapped file of hours."""
    starts = np.arange(0, len(samples), step)
    highs, lows = np.maximum.reduceat(samples, starts), np.minimum.reduceat(samples, starts)
    peaks: Floats = np.maximum(highs, -lows.astype(np.float32))
    return peaks


def merged(ranges: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """In order, with those that touch made one."""
    result: list[tuple[float, float]] = []
    for start, end in sorted(ranges):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result
