"""Lessons for the drummer: bars of a performance, with taps as different people might give them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from handful.arrays import Floats, Ints
from handful.grooves import kit
from handful.grooves.dataset import Performance
from handful.grooves.hits import STEP, Hits
from handful.grooves.slots import COLUMNS, Bar, Slots, example_features, features, moments_of

_BACKBONE = (kit.KICK, kit.SNARE, kit.STICK)
_SWAPS = (
    (kit.CLOSED, kit.RIDE),
    (kit.CLOSED, kit.RIDE),
    (kit.CLOSED, kit.OPEN),
    (kit.RIDE, kit.OPEN),
    (kit.RIDE, kit.CRASH),
    (kit.CLOSED, kit.LOW_TOM),
    (kit.SNARE, kit.STICK),
    (kit.HIGH_TOM, kit.LOW_TOM),
)


@dataclass(frozen=True)
class Lesson:
    """`answer` is shaped slots x voices x (velocity, offset)."""

    slots: Floats
    example: Floats
    answer: Floats
    manner: int


class Drumming:
    """One performance as another drummer might have played it. It is drawn once per lesson."""

    def __init__(self, played: Performance, rng: Generator, change: float, imitated: bool) -> None:
        self._played, self._rng = played, rng
        voices = len(kit.VOICES)
        self._gains = np.exp(change * (rng.normal(0, 0.08) + rng.normal(0, 0.1, voices)))
        self._lags = change * (rng.normal(0, 0.012) + rng.normal(0, 0.006, voices))
        self._voices = np.arange(voices)
        self._kept = np.ones(voices, bool)
        self._kept[kit.PEDAL] = rng.random() > 0.15 * change
        # With an example to follow, the drummer should trust it over habit.
        if rng.random() < change * (0.35 if imitated else 0.05):
            first, second = _SWAPS[rng.integers(len(_SWAPS))]
            self._voices[[first, second]] = second, first
        self._length, self._stretch = played.bar.beats, 1.0
        if played.bar[:2] == Bar()[:2]:
            if rng.random() < 0.35 and _in_triplets(played.hits):
                self._length, self._stretch = rng.choice([2, 4]), 1.5
            elif rng.random() < 0.06:
                self._length = rng.choice([3, 3, 3, 2, 3.5])
        bpm = played.bar.bpm * np.exp(rng.normal(0, 0.07 * change)) * self._stretch
        self.bar = Bar(self._length * self._stretch, played.bar.pulse * self._stretch, bpm)

    def bars(self, first: int, count: int) -> Hits:
        whole = self._played.bar.beats
        hits = self._played.hits.between(first * whole, (first + count) * whole)
        number, place = np.divmod(hits.beats + STEP / 2, whole)
        beats = (number * self._length + place - STEP / 2 + self._lags[hits.voices]) * self._stretch
        velocities = np.where(hits.velocities < 1, hits.velocities * self._gains[hits.voices], 1)
        kept = (place < self._length) & self._kept[hits.voices]
        voices = self._voices[hits.voices]
        moved = Hits.sorted(beats[kept], velocities.clip(0.02, 1)[kept], voices[kept])
        return moved.between(0, count * self.bar.beats)


def lesson(
    played: Performance, rng: Generator, *, example_bars: int, change: float, humanly: float
) -> Lesson | None:
    """None if the bars drawn are silent. `humanly` is the share with a person's kind of taps."""
    drumming, count = Drumming(played, rng, change, example_bars > 0), 1 + (rng.random() < 0.93)
    bar, first = drumming.bar, int(rng.integers(max(played.bars - count + 1, 1)))
    if not len(hits := drumming.bars(first, count)):
        return None
    example = np.zeros((1, COLUMNS), np.float32)
    apart = np.arange(played.bars - example_bars + 1)
    apart = apart[(apart + example_bars <= first) | (apart >= first + count)]
    if example_bars and len(apart) and (shown := drumming.bars(rng.choice(apart), example_bars)):
        example = example_features(shown, bar, example_bars * bar.beats)

    human = rng.random() < humanly
    groups = moments_of(hits, bar) if human else np.unique(hits.steps, return_inverse=True)[1]
    taps, chosen = hits.loudest(groups), np.ones(groups[-1] + 1, bool)
    if human:
        chosen = _accents(hits, groups, rng)
        shifts = _timing(taps, bar, rng) * chosen
        hits = Hits(hits.beats + shifts[groups], hits.velocities, hits.voices)
        taps = Hits(taps.beats + shifts, _touch(taps.velocities, rng), taps.voices)
    slots = Slots.around(taps[chosen], bar, count * bar.beats)
    places = np.abs(taps.beats[:, None] - slots.beats).argmin(axis=1)
    fill = not chosen.all() and rng.random() < 0.6
    answer = slots.holding(hits, places[groups])
    return Lesson(features(slots, fill=fill), example, answer, manner_of(hits))


def manner_of(hits: Hits) -> int:
    counts = np.bincount(hits.voices, minlength=len(kit.VOICES))
    # The snare keeps the time only where little else does.
    keeper = np.argmax(counts[list(kit.TIMEKEEPERS)] * [1, 1, 1, 1, 0.7, 0.2])
    pedal, stick = counts[kit.PEDAL] > 2, counts[kit.STICK] > counts[kit.SNARE]
    return int(4 * keeper + 2 * pedal + stick)


def _in_triplets(hits: Hits) -> bool:
    phases = hits.beats[:200] % 1
    return bool((np.abs(phases - 0.65) < 0.05).sum() > 2 * (np.abs(phases - 0.5) < 0.06).sum() + 3)


def _accents(hits: Hits, groups: Ints, rng: Generator) -> np.ndarray:
    """Which moments are tapped: all, kicks and backbeats, kicks as a bass line, or the loud."""
    kind = rng.choice(4, p=[0.3, 0.42, 0.08, 0.2])
    loud = hits.velocities >= rng.uniform(0.45, 0.8) * hits.velocities.max()
    kicks = hits.voices == kit.KICK
    wanted = [hits.velocities > 0, kicks | (loud & np.isin(hits.voices, _BACKBONE)), kicks, loud]
    chosen = np.bincount(groups, wanted[kind]) > 0
    chosen &= rng.random(len(chosen)) > (0.15 * rng.random() if kind else 0)
    return chosen if chosen.any() else ~chosen


def _timing(taps: Hits, bar: Bar, rng: Generator) -> Floats:
    """How far each tap is from its hit: typed on the grid, exact or sloppy."""
    kind = rng.choice(3, p=[0.35, 0.25, 0.4])
    if kind == 0:
        parts = 3 if bar.pulse == 1 and _in_triplets(taps) else 4
        return np.rint(taps.beats * parts) / parts - taps.beats
    spread = (kind == 2) * rng.uniform(0.005, 0.03) * bar.bpm / 60
    return rng.normal(rng.normal(0, spread / 2), spread, len(taps))


def _touch(velocities: Floats, rng: Generator) -> Floats:
    """Constant, typed in two levels, or roughly like the drummer's on some other instrument."""
    kind = rng.choice(3, p=[0.4, 0.2, 0.4])
    if kind < 2:
        return np.where(kind * velocities > rng.uniform(0.7, 0.9) * velocities.max(), 1, 0.65)
    bent = (velocities / velocities.max()) ** rng.uniform(0.3, 1.2) * rng.uniform(0.6, 1)
    return np.asarray(bent + rng.normal(0, 0.08 * rng.random(), len(bent))).clip(0.05, 1)
