"""What the network sees: one slot per tap, and one per sixteenth that has no tap.

A tap keeps its own time, so triplets, swing and rolls need no finer grid.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from handful.arrays import Floats, Ints
from handful.grooves.hits import STEP, TOGETHER_SECONDS, Hits
from handful.grooves.kit import VOICES

# The network reads these columns by position: they are what it compares between slots.
PRESENT, EXAMPLE, TAPPED, VELOCITY, BEFORE, AFTER, DEVIATION, PULSES, IN_BAR, IN_PULSE = range(10)
DRUMS = slice(10, 10 + 2 * len(VOICES))
COLUMNS = 103

_LEVELS = np.linspace(0.1, 1, 12)
_PACES = np.log2([55, 70, 85, 100, 115, 135, 160, 200, 260])
_HARMONICS = 2 * np.pi * np.array([1, 2, 3, 4, 6])


class Bar(NamedTuple):
    """`pulse` is what a foot would tap: 1 beat, or 1.5 in 6/8."""

    beats: float = 4
    pulse: float = 1
    bpm: float = 120


@dataclass(frozen=True, eq=False)
class Slots:
    bar: Bar
    beats: Floats
    tapped: NDArray[np.bool_]
    velocities: Floats

    @classmethod
    def around(cls, taps: Hits, bar: Bar, length: float) -> "Slots":
        free = np.ones(max(1, round(length / STEP)), bool)
        free[taps.steps.clip(0, len(free) - 1)] = False
        beats = np.concatenate([taps.beats, np.flatnonzero(free) * STEP])
        order = np.argsort(beats, kind="stable")
        velocities = np.concatenate([taps.velocities, np.zeros(free.sum())])
        return cls(bar, beats[order], order < len(taps), velocities[order])

    def __len__(self) -> int:
        return len(self.beats)

    def of_taps(self) -> Ints:
        return np.flatnonzero(self.tapped)

    def holding(self, hits: Hits, places: Ints) -> Floats:
        """Shaped slots x voices x (velocity, beats from the slot). The loudest hit stays."""
        table = np.zeros((len(self), len(VOICES), 2), np.float32)
        order = np.argsort(hits.velocities, kind="stable")
        cells = np.stack([hits.velocities, hits.beats - self.beats[places]], axis=1)
        table[places[order], hits.voices[order]] = cells[order]
        return table


def moments_of(hits: Hits, bar: Bar) -> Ints:
    """The groups of hits that are one stroke each."""
    return hits.moments(TOGETHER_SECONDS * bar.bpm / 60, split_repeats=True)


def example_features(hits: Hits, bar: Bar, length: float) -> Floats:
    """Bars to imitate: their own taps, with the drums that each stood for."""
    groups = np.unique(hits.steps, return_inverse=True)[1]
    slots = Slots.around(hits.loudest(groups), bar, length)
    velocities = slots.holding(hits, slots.of_taps()[groups])[..., 0]
    table = features(slots, fill=False)
    table[:, EXAMPLE], table[:, DRUMS] = 1, np.hstack([velocities > 0, velocities])
    return table


def features(slots: Slots, *, fill: bool) -> Floats:
    """One row per slot. `fill` says that the drummer plays more than was tapped."""
    (bar_beats, pulse, bpm), beats, tapped = slots.bar, slots.beats, slots.tapped
    steps = np.floor(beats / STEP + 0.5)
    deviation = beats / STEP - steps
    in_bar = steps * STEP % bar_beats
    times, levels = beats[tapped], slots.velocities[tapped]
    # One velocity throughout says nothing, whatever it is.
    dynamic = len(levels) > 1 and np.ptp(levels) > 0.02
    velocity = slots.velocities if dynamic else 0.75 * tapped
    mean, spread, peak = (levels.mean(), levels.std(), levels.max()) if dynamic else (0.75, 0, 1)
    neighbours = np.concatenate([[0, 0], velocity, [0, 0]])
    edges = np.concatenate([[-np.inf], times, [np.inf]])
    since = beats - edges[np.searchsorted(times, beats)]
    until = edges[np.searchsorted(times, beats, "right") + 1] - beats
    lateness = deviation[tapped].mean() if len(times) else 0

    table = np.zeros((len(slots), COLUMNS), np.float32)
    compared = [tapped, velocity, neighbours[1:-3], neighbours[3:-1], deviation, beats / pulse]
    table[:, PRESENT] = 1
    table[:, TAPPED : DRUMS.start] = np.stack(
        [*compared, in_bar / bar_beats, in_bar / pulse % 1], 1
    )
    single = [
        neighbours[:-4],
        neighbours[4:],
        tapped * (velocity - mean) / (spread + 0.05),
        velocity / peak,
        velocity > 0.995,
        4 * tapped * (deviation - lateness),
        4 * np.abs(deviation),
        1 / (0.5 + 2 * since),
        1 / (0.5 + 2 * until),
        in_bar >= bar_beats - pulse,
    ]
    whole = [
        dynamic,
        fill,
        pulse != 1,
        *(bar_beats / pulse == count for count in (2, 3, 4)),
        np.abs(deviation).max() < 0.01,
        2 * mean,
        4 * spread,
        tapped.mean(),
        4 * lateness,
    ]
    angles = (in_bar + deviation * STEP)[:, None] / pulse * _HARMONICS
    blocks = [
        np.stack(single, axis=1),
        np.array([whole], np.float32),
        np.exp(-np.square((velocity[:, None] - _LEVELS) / 0.08)) * dynamic,
        np.exp(-np.square((np.log2(bpm / pulse) - _PACES) / 0.25))[None],
        np.cos(angles),
        np.sin(angles),
        (in_bar // pulse % 4)[:, None] == np.arange(4),
        (in_bar % pulse / STEP)[:, None] == np.arange(6),
        (in_bar % (2 * pulse) / STEP)[:, None] == np.arange(9),
    ]
    column = DRUMS.stop
    for block in blocks:
        table[:, column : (column := column + block.shape[1])] = block
    return table


def padded(tables: Sequence[Floats]) -> Floats:
    """Stacked, with rows of zeros after the shorter ones."""
    shape = (len(tables), max(map(len, tables)), *tables[0].shape[1:])
    batch = np.zeros(shape, tables[0].dtype)
    for row, table in zip(batch, tables, strict=True):
        row[: len(table)] = table
    return batch
