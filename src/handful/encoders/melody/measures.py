"""The units that traits are counted in."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from handful.arrays import Floats, Ints

TICKS = 12
"""Per beat: the coarsest grid with both sixteenths and triplets."""


class Block(NamedTuple):
    """Some numbers about one `aspect` of music. `names` say what the first of them measure."""

    aspect: str
    size: int
    names: tuple[str, ...] = ()


def named(aspect: str, names: str) -> Block:
    listed = tuple(name.strip() for name in names.split(","))
    return Block(aspect, len(listed), listed)


@dataclass(frozen=True, eq=False)
class Line:
    """One note at a time, in ticks."""

    starts: Ints
    lengths: Floats
    pitches: Ints

    @classmethod
    def outer(cls, starts: Ints, lengths: Floats, pitches: Ints, *, top: bool = True) -> "Line":
        """The highest or the lowest note of each chord."""
        order = np.lexsort((-pitches if top else pitches, starts))
        first = np.ones(len(order), bool)
        first[1:] = starts[order[1:]] != starts[order[:-1]]
        kept = order[first]
        return cls(starts[kept], lengths[kept], pitches[kept])

    def gaps(self) -> Ints:
        """From each note to the next. The last note's is its own length."""
        gaps = np.empty_like(self.starts)
        gaps[:-1] = self.starts[1:] - self.starts[:-1]
        gaps[-1] = max(1, round(self.lengths[-1]))
        return gaps


def in_ticks(beats: Floats) -> Ints:
    # Thirty-second notes fall half-way, and must round alike at every resolution.
    return (beats * TICKS + 0.55).astype(np.int64)


def shares(codes: Ints, size: int, weights: Floats | None = None) -> Floats:
    counts = np.bincount(codes, weights, size)
    return counts / (max(len(codes), 1) if weights is None else max(counts.sum(), 1e-9))


def class_table(upper_ends: list[int]) -> Ints:
    """For `take(values, mode="clip")`: the first class whose upper end a value does not pass."""
    return np.searchsorted(upper_ends, np.arange(upper_ends[-1] + 2))


def soft_bins(value: float, centres: Floats) -> Floats:
    weights = np.exp(
        -np.square((np.clip(value, *centres[[0, -1]]) - centres) / np.diff(centres)[0])
    )
    return np.asarray(weights / weights.sum())


ROTATIONS = (np.arange(12)[:, None] + np.arange(12)) % 12
# A major scale with its tonic chord stressed. A minor tune is counted from its relative major.
_SCALE = np.array([1.31, 0, 1.02, 0.05, 1.17, 0.83, 0.07, 1.23, 0.03, 1.09, 0.11, 0.79])


def tonic(profile: Floats, reference: int) -> int:
    """The pitch class whose major scale fits best. Ties go by distance from `reference`."""
    fits = (profile[ROTATIONS[reference % 12]][ROTATIONS] @ _SCALE).round(6)
    return (reference + int(fits.argmax())) % 12


DEGREES = (
    "the home note, the flat second, the second, the minor third, the major third, the fourth, "
    "the flat fifth, the fifth, the minor sixth, the sixth, the flat seventh, the leading note"
)
LEAPS = (
    "repeated notes, semitone steps, whole-tone steps, minor thirds, major thirds, fourths, "
    "tritones, fifths, minor sixths, major sixths, minor sevenths, major sevenths, octaves, "
    "leaps beyond an octave"
)
VALUES = (
    "very fast runs, sixteenth notes, triplet eighths, eighth notes, swung long eighths, "
    "dotted eighths, quarter notes, dotted quarters, half notes, dotted halves, whole notes"
)
VALUE_OF_GAP = class_table([2, 3, 4, 6, 8, 10, 14, 20, 29, 41])
