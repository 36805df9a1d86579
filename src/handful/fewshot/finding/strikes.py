"""The spectrum around an onset: as heard in the lessons, and as it might have come out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from handful.arrays import Floats, Ints
from handful.fewshot.finding.lessons import Lesson, noise, spread
from handful.media.onsets import Envelope, is_near
from handful.media.passages import TOGETHER_SECONDS
from handful.media.spectra import BANDS, RATE, SILENT_POWER, band_power

_FRAME = 1024
_CENTRES = np.arange(-3, 10) * (_FRAME // 2)
BEFORE, ATTACK = slice(1, 3), slice(3, 7)
PHASES = (slice(3, 5), slice(5, 7), slice(7, 10), slice(10, 13))
"""Groups of frames, of which there is one every 16 ms from 48 ms before the onset."""

_MOST_MARKED, _MOST_BACKGROUND = 450, 250
_MIXED_SHARE, _TAILED_SHARE = 0.3, 0.6
_AUDIBLE_SHARE = 0.75


@dataclass(frozen=True)
class Strikes:
    """`power` is strikes x frames x bands. `present` is strikes x classes, and NaN if unknown."""

    power: Floats
    present: Floats
    from_clip: np.ndarray

    def __len__(self) -> int:
        return len(self.power)

    def __getitem__(self, chosen: Ints) -> "Strikes":
        return Strikes(self.power[chosen], self.present[chosen], self.from_clip[chosen])

    @property
    def marked(self) -> np.ndarray:
        return np.asarray((self.present == 1).any(axis=1))

    def groups(self) -> list[Ints]:
        """The strikes of each class, and then any of the background."""
        members = [*(self.present == 1).T, ~self.marked]
        return [np.flatnonzero(member) for member in members if member.any()]


def joined(parts: Sequence[Strikes]) -> Strikes:
    return Strikes(
        np.concatenate([part.power for part in parts]),
        np.concatenate([part.present for part in parts]),
        np.concatenate([part.from_clip for part in parts]),
    )


def power_around(samples: Floats, envelope: Envelope, positions: Ints) -> Floats:
    """Relative to the loudest sound nearby, so that a recording's gain does not matter."""
    power = band_power(samples, positions[:, None] + _CENTRES, _FRAME)
    relative: Floats = power / (envelope.peak_nearby(positions)[:, None, None] + SILENT_POWER)
    return relative


def heard(lessons: Sequence[Lesson], classes: list[str]) -> Strikes:
    strikes = joined([_heard_in(lesson, classes) for lesson in lessons])
    groups, share = strikes.groups(), max(5, _MOST_MARKED // len(classes))
    quotas = [share] * len(classes) + [_MOST_BACKGROUND]
    chosen = [spread(group.tolist(), most) for group, most in zip(groups, quotas, strict=False)]
    return strikes[np.unique(np.concatenate(chosen))]


def _heard_in(lesson: Lesson, classes: list[str]) -> Strikes:
    positions, _ = lesson.onsets
    places = []
    for mark in lesson.marks:
        onset = lesson.onset_of(mark)
        places.append(round(mark.start * RATE) if onset is None else int(positions[onset]))
    marked = np.array(places, np.int64)
    # An onset just beside a mark may be the same sound, so it is no example of background.
    unmarked = positions[
        ~is_near(positions, np.sort(marked), TOGETHER_SECONDS * RATE)
        & (positions <= lesson.last_start * RATE)
    ]
    chosen = np.union1d(marked, unmarked)
    times, present = chosen / RATE, np.zeros((len(chosen), len(classes)), np.float32)
    for mark in lesson.withdrawn:
        if mark.label in classes:
            early, late = mark.start - 2 * TOGETHER_SECONDS, mark.end + 2 * TOGETHER_SECONDS
            present[(early < times) & (times < late), classes.index(mark.label)] = np.nan
    for mark, place in zip(lesson.marks, places, strict=True):
        if mark.label in classes:
            column = classes.index(mark.label)
            present[np.abs(chosen - place) < TOGETHER_SECONDS * RATE, column] = np.nan
    for mark, place in zip(lesson.marks, places, strict=True):
        if mark.label in classes:
            present[chosen == place, classes.index(mark.label)] = 1
    power = power_around(lesson.samples, lesson.envelope, chosen)
    return Strikes(power, present, np.full(len(chosen), lesson.is_clip))


def imagined(strikes: Strikes, count: int, rng: Generator) -> Strikes:
    """Louder and softer, two at once, and over the ringing of earlier sounds."""
    groups = strikes.groups()

    def draw() -> Strikes:
        kinds = rng.integers(len(groups), size=count)
        return strikes[np.array([rng.choice(groups[kind]) for kind in kinds])]

    first, second = draw(), draw()
    power, added = _varied(first, rng), _varied(second, rng) * _gains(rng.uniform(-8, 4, count))
    # A sound that the other hides would teach that the other is always both.
    share = power[:, ATTACK].sum(axis=1) / ((power + added)[:, ATTACK].sum(axis=1) + SILENT_POWER)
    share = np.sort(share, axis=1)
    both_audible = np.minimum(share[:, -6:].mean(axis=1), 1 - share[:, :6].mean(axis=1))
    mixed = second.marked & (both_audible > _AUDIBLE_SHARE) & (rng.random(count) < _MIXED_SHARE)
    power += added * mixed[:, None, None] + _tails(strikes, count, rng)
    other = second.present * mixed[:, None]
    present = np.where((first.present == 1) | (other == 1), 1, first.present + other)
    return Strikes(power, present, first.from_clip)


def steady_noise(classes: int, rng: Generator) -> Strikes:
    """Hiss and rumble, as examples of no class."""
    frames = [
        band_power(noise(rng, RATE, slope), _CENTRES + RATE // 2, _FRAME)
        for slope in np.linspace(-0.25, 1, 10).tolist()
    ]
    power = np.stack(frames) * _gains(rng.uniform(-20, -6, len(frames)))
    return Strikes(power, np.zeros((len(power), classes), np.float32), np.zeros(len(power), bool))


def _gains(decibels: Floats) -> Floats:
    gains = (10 ** (decibels / 10)).astype(np.float32)
    return gains.reshape(gains.shape + (1,) * (3 - gains.ndim))


def _varied(strikes: Strikes, rng: Generator) -> Floats:
    count = len(strikes)
    # A clip says nothing of how loud its sound will be beside the others.
    level = rng.normal(0, 3, count) - strikes.from_clip * rng.uniform(0, 22, count)
    waves = np.cos(np.arange(1, 7)[:, None] * np.linspace(0, np.pi, BANDS))
    colour = rng.normal(0, 0.6, (count, 1, len(waves))) @ waves
    ring = rng.normal(0, 4, (count, 1)) * np.maximum(_CENTRES / (0.1 * RATE), 0)
    varied: Floats = strikes.power * _gains(level) * _gains(colour) * _gains(ring)
    return varied


def _tails(strikes: Strikes, count: int, rng: Generator) -> Floats:
    earlier = strikes[rng.integers(len(strikes), size=count)]
    # Before a clip there is only silence, so its own ringing stands in.
    own = earlier.power[:, PHASES[-1]].mean(axis=1) * _gains(rng.uniform(-20, -3, count))[:, 0]
    ringing = np.where(earlier.from_clip[:, None], own, earlier.power[:, BEFORE].mean(axis=1))
    fading = _gains(-rng.uniform(0, 1.3, (count, 1)) * np.arange(len(_CENTRES)))
    tails: Floats = ringing[:, None] * fading * (rng.random((count, 1, 1)) < _TAILED_SHARE)
    return tails
