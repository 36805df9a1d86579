"""Drum hits and taps in musical time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from handful.arrays import Floats, Ints
from handful.grooves.kit import VOICE_OF_PITCH
from handful.media.score import Score

STEP = 0.25
"""A sixteenth note, in beats."""

TOGETHER_SECONDS = 0.035


class Hit(NamedTuple):
    """`time` is in seconds, `beat` in quarter notes, and `velocity` runs from 1 to 127."""

    time: float
    beat: float
    drum: str
    velocity: int


@dataclass(frozen=True, eq=False)
class Hits:
    """In order of `beats`. Velocities run from 0 to 1. A tap is a hit whose voice means nothing."""

    beats: Floats
    velocities: Floats
    voices: Ints

    @classmethod
    def sorted(cls, beats: Floats, velocities: Floats, voices: Ints) -> "Hits":
        return cls(beats, velocities, voices)[np.argsort(beats, kind="stable")]

    @classmethod
    def of_drums(cls, score: Score) -> "Hits":
        voices = VOICE_OF_PITCH[score.pitches]
        return cls(score.starts, score.velocities / 127, voices)[score.on_drums & (voices >= 0)]

    def __len__(self) -> int:
        return len(self.beats)

    def __getitem__(self, chosen: NDArray[np.bool_] | Ints | slice) -> "Hits":
        return Hits(self.beats[chosen], self.velocities[chosen], self.voices[chosen])

    @classmethod
    def joined(cls, parts: Sequence["Hits"]) -> "Hits":
        columns = zip(*((part.beats, part.velocities, part.voices) for part in parts), strict=True)
        return cls.sorted(*map(np.concatenate, columns))

    def at(self, beats: Floats) -> "Hits":
        return Hits(beats, self.velocities, self.voices)

    @property
    def steps(self) -> Ints:
        return np.floor(self.beats / STEP + 0.5).astype(np.int64)

    def between(self, start: float, end: float) -> "Hits":
        """The hits whose nearest step is in this stretch, counted from its start."""
        part = self[slice(*np.searchsorted(self.beats, [start - STEP / 2, end - STEP / 2]))]
        return part.at(part.beats - start)

    def loudest(self, groups: Ints) -> "Hits":
        """One hit per group. `groups` never falls."""
        order = np.lexsort((-self.velocities, groups))
        return self[order[np.diff(groups, prepend=groups[:1] - 1) > 0]]

    def moments(self, reach: float, *, split_repeats: bool = False) -> Ints:
        """Numbers the groups of hits within `reach` beats of their first."""
        numbers, number, first, struck = [], -1, -np.inf, set[int]()
        for beat, voice in zip(self.beats.tolist(), self.voices.tolist(), strict=True):
            if beat - first > reach or (split_repeats and voice in struck):
                number, first, struck = number + 1, beat, set()
            struck.add(voice)
            numbers.append(number)
        return np.array(numbers, np.int64)
