"""Notes in musical time: what every score format is read into, and MIDI is written from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from handful.arrays import Floats, Ints
from handful.errors import HandfulError, UnreadableError

MAX_NOTES = 1_000_000
DEFAULT_BPM = 120.0
DEFAULT_VELOCITY = 80

# What a MIDI file can state.
_UNITS, _SLOWEST, _FASTEST = (1, 2, 4, 8, 16, 32, 64, 128), 3.58, 6e7


class Part(NamedTuple):
    """`program` is General MIDI's, from 0. On `drums`, a pitch names a drum."""

    name: str = ""
    program: int = 0
    drums: bool = False


class Tempo(NamedTuple):
    beat: float
    bpm: float


class Meter(NamedTuple):
    beat: float
    top: int
    unit: int

    @property
    def bar(self) -> float:
        return 4 * self.top / self.unit


Note = tuple[float, float, int, int, int]
"""Start, length, pitch, velocity and the number of the part."""


@dataclass(frozen=True, eq=False)
class Score:
    """One entry per note in each array, by start and then pitch. A beat is a quarter note.

    `tempos` and `meters` are empty where the source states none.
    """

    starts: Floats
    lengths: Floats
    pitches: Ints
    velocities: Ints
    part_numbers: Ints
    parts: tuple[Part, ...] = (Part(),)
    tempos: tuple[Tempo, ...] = ()
    meters: tuple[Meter, ...] = ()

    @classmethod
    def of(
        cls,
        notes: Sequence[Note] | NDArray[np.number],
        parts: Iterable[Part] = (Part(),),
        tempos: Iterable[Tempo] = (),
        meters: Iterable[Meter] = (),
    ) -> "Score":
        """From notes in any order. Of two tempos or meters on one beat, the later stands."""
        check_note_count(len(notes))
        table = np.asarray(notes, np.float64).reshape(-1, 5)
        table = table[np.lexsort((table[:, 2], table[:, 0]))]
        pitches, velocities, numbers = table[:, 2:].T.astype(np.int64)
        return cls(
            table[:, 0],
            table[:, 1],
            np.minimum(np.maximum(pitches, 0), 127),
            velocities,
            numbers,
            tuple(parts),
            tuple(sorted({t.beat: t for t in tempos if _SLOWEST < t.bpm < _FASTEST}.values())),
            tuple(
                sorted({m.beat: m for m in meters if 0 < m.top < 256 and m.unit in _UNITS}.values())
            ),
        )

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def on_drums(self) -> NDArray[np.bool_]:
        return np.array([part.drums for part in self.parts], bool)[self.part_numbers]

    @property
    def end(self) -> float:
        return float((self.starts + self.lengths).max(initial=0))

    def only(self, chosen: NDArray[np.bool_] | slice) -> "Score":
        return replace(
            self,
            starts=self.starts[chosen],
            lengths=self.lengths[chosen],
            pitches=self.pitches[chosen],
            velocities=self.velocities[chosen],
            part_numbers=self.part_numbers[chosen],
        )

    def after_upbeat(self, first_bar: float) -> "Score":
        """With rests before a short first bar, so that bar lines fall where the meter says."""
        rest = self.meters[0].bar - first_bar if self.meters and first_bar else 0
        if rest < 1e-6:
            return self
        return replace(
            self,
            starts=self.starts + rest,
            tempos=tuple(t._replace(beat=t.beat and t.beat + rest) for t in self.tempos),
            meters=tuple(m._replace(beat=m.beat and m.beat + rest) for m in self.meters),
        )

    def seconds_at(self, beats: ArrayLike) -> Floats:
        marks, seconds, paces = self._clock()
        return _along(np.asarray(beats, np.float64), marks, seconds, paces)

    def beats_at(self, seconds: ArrayLike) -> Floats:
        beats, marks, paces = self._clock()
        return _along(np.asarray(seconds, np.float64), marks, beats, 1 / paces)

    def bpm_at(self, beats: ArrayLike) -> Floats:
        marks, _, paces = self._clock()
        return 60 / paces[np.maximum(np.searchsorted(marks, np.asarray(beats), "right") - 1, 0)]

    def _clock(self) -> tuple[Floats, Floats, Floats]:
        """Each tempo's beat, its second, and its seconds per beat."""
        beats, bpms = np.array([(0, DEFAULT_BPM), *self.tempos], np.float64).T
        if len(beats) > 1 and beats[1] == 0:
            beats, bpms = beats[1:], bpms[1:]
        paces = 60 / bpms
        return beats, np.concatenate([[0], np.cumsum(np.diff(beats) * paces[:-1])]), paces


def _along(points: Floats, marks: Floats, values: Floats, slopes: Floats) -> Floats:
    stretch = np.maximum(np.searchsorted(marks, points, "right") - 1, 0)
    mapped: Floats = values[stretch] + (points - marks[stretch]) * slopes[stretch]
    return mapped


def check_bpm(bpm: float | None) -> None:
    if bpm is not None and not 20 <= bpm <= 400:
        raise HandfulError(f"bpm must be from 20 to 400, not {bpm:g}")


def check_note_count(count: int) -> None:
    if count > MAX_NOTES:
        raise UnreadableError(f"it has more than the limit of {MAX_NOTES:,} notes")
