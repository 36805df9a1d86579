"""Short sounds: each onset is tested for each class, so sounds that coincide are all found."""

from collections.abc import Iterator, Sequence

import numpy as np

from handful.arrays import Floats, squared_distances
from handful.fewshot.finding import strikes
from handful.fewshot.finding.lessons import Lesson
from handful.fewshot.finding.scoring import Found, Scorer, confidence, held_out_scores
from handful.media.onsets import (
    CLEAR_FADE,
    CLEAR_RISE,
    CONTEXT_SECONDS,
    FAINT_RISE,
    Envelope,
    is_best_nearby,
    is_near,
)
from handful.media.passages import TOGETHER_SECONDS
from handful.media.spectra import RATE, SILENT_POWER, decibels
from handful.media.stretches import Stretch

# F is flat around these values on rendered takes (benchmarks/takes.py).
_THRESHOLD = 0.45
_RIDGE, _IMAGINED_RIDGE = 0.1, 1.0
_WIDTH, _LEAST_WIDTH = 1.4, 0.25
_COMPRESSION, _WHITENING, _EMPHASIS = 0.25, 0.8, 0.5
_PHASE_WEIGHTS = np.array([1, 1, 0.4, 0.16], np.float32)[:, None]
_IMAGINED = 600
_NEAR = 2 * RATE


class HitDetector:
    context_seconds = CONTEXT_SECONDS

    def __init__(self, lessons: Sequence[Lesson], classes: list[str]) -> None:
        self._classes = classes
        rng = np.random.default_rng(0)
        heard = strikes.heard(lessons, classes)
        imagined = [
            strikes.imagined(heard, _IMAGINED, rng),
            strikes.steady_noise(len(classes), rng),
        ]
        taught = strikes.joined([heard, *imagined])

        attacks = heard.power[:, strikes.ATTACK].mean(axis=1)
        usual = attacks[heard.marked].mean(axis=0) + SILENT_POWER
        self._whitening = (usual / usual.max() + 1e-5) ** -_WHITENING
        spectra = np.stack([np.median(attacks[own == 1], axis=0) for own in heard.present.T])
        self._own_bands = np.square(spectra / (spectra.sum(axis=0) + SILENT_POWER))

        rows, real = self._features(taught.power), np.arange(len(taught)) < len(heard)
        self._tests = [_ClassTest(rows, present, real) for present in taught.present.T]
        self._least_rise, self._least_fade = _least_change(lessons, classes)
        self._lengths = [_marked_lengths(lessons, label) for label in classes]

    def find(self, stretch: Stretch) -> Iterator[Found]:
        envelope = Envelope(stretch.samples)
        positions, rises = envelope.onsets(FAINT_RISE)
        fades, seconds = envelope.decays(positions)
        # Steady noise has faint onsets too, but no clear one near them that dies away.
        clear = positions[(fades >= self._least_fade) & (rises >= self._least_rise)]
        lively = (fades >= self._least_fade) & is_near(positions, clear, _NEAR)
        positions, seconds = positions[lively], seconds[lively]
        power = strikes.power_around(stretch.samples, envelope, positions)
        rows, times = self._features(power), positions / RATE
        shares, owned = self._shares_of_loudness(power), stretch.owns(positions)
        loudness = envelope.loudness(positions)[:, None] + decibels(shares)
        for column, (label, test) in enumerate(zip(self._classes, self._tests, strict=True)):
            sure = test(rows)
            best = is_best_nearby(times, sure, TOGETHER_SECONDS)
            starts = np.append(times[best & (sure >= 0.5)], np.inf)
            following = starts[np.searchsorted(starts, times, "right")]
            ends = np.minimum(times + seconds.clip(*self._lengths[column]), following)
            for i in np.flatnonzero(best & owned):
                yield Found(times[i], ends[i], label, sure[i], loudness[i, column])

    def _features(self, power: Floats) -> Floats:
        """What is new at the onset and all that sounds, in four phases, with some of the level."""
        power = power * self._whitening
        before = power[:, strikes.BEFORE].mean(axis=1, keepdims=True) ** _COMPRESSION
        phases = [power[:, phase].mean(axis=1) for phase in strikes.PHASES]
        after = np.stack(phases, axis=1) ** _COMPRESSION
        both = np.stack([np.maximum(after - 0.8 * before, 0), 0.6 * after], axis=1) * _PHASE_WEIGHTS
        rows = both.reshape(len(power), int(np.prod(both.shape[1:]))).astype(np.float32)
        scaled: Floats = rows / np.sqrt(np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
        return scaled

    def _shares_of_loudness(self, power: Floats) -> Floats:
        """Each class is measured in its own bands, so that a kick does not make its hat loud."""
        attack = power[:, strikes.ATTACK].mean(axis=1) + SILENT_POWER
        shares: Floats = attack @ self._own_bands.T / attack.sum(axis=1, keepdims=True)
        return shares


class _ClassTest:
    def __init__(self, rows: Floats, present: Floats, real: np.ndarray) -> None:
        known = ~np.isnan(present)
        rows, targets, real = rows[known], present[known], real[known]
        ridges = np.where(real, _RIDGE, _IMAGINED_RIDGE)
        self._emphasis = _emphasis(rows, targets == 1, 1 / ridges)
        rows = rows * self._emphasis
        # Examples that are all alike would make the kernel too narrow for any other take.
        least = _LEAST_WIDTH * float(np.square(rows).sum(axis=1).mean())
        width = _WIDTH * max(float(squared_distances(rows, rows).mean()), least)
        self._scorer = Scorer(rows, targets, ridges, width)
        held_out = held_out_scores(rows[real], targets[real], ridges[real], width)
        self._threshold = _threshold(held_out[targets[real] == 1], held_out[targets[real] == 0])

    def __call__(self, rows: Floats) -> Floats:
        return confidence(self._scorer(rows * self._emphasis) - self._threshold)


def _emphasis(rows: Floats, present: np.ndarray, weights: Floats) -> Floats:
    """More weight for the features that tell the class from the rest, by Fisher's ratio."""
    inside, outside = (np.average(rows[side], 0, weights[side]) for side in (present, ~present))
    scatter = np.average(np.square(rows - np.where(present[:, None], inside, outside)), 0, weights)
    ratios = np.square(inside - outside) / (scatter + 0.3 * scatter.mean() + 1e-20)
    emphasis: Floats = np.sqrt(1 + _EMPHASIS * ratios / (ratios.mean() + 1e-20)).astype(np.float32)
    return emphasis


def _threshold(own: Floats, others: Floats) -> float:
    """Between the class's held-out scores and its rivals', but five examples only go half way."""
    if len(own) < 3:
        return _THRESHOLD
    between = (np.median(own) + (np.quantile(others, 0.8) if len(others) else 0)) / 2
    return float(np.clip((_THRESHOLD + between) / 2, 0.3, 0.6))


def _least_change(lessons: Sequence[Lesson], classes: list[str]) -> tuple[float, float]:
    """A clear onset's rise and fade: less if the marked sounds are faint, or hold their level."""
    changes = [
        (lesson.onsets[1][onset], lesson.envelope.decays(lesson.onsets[0][[onset]])[0][0])
        for lesson in lessons
        for mark in lesson.marks
        if mark.label in classes and (onset := lesson.onset_of(mark)) is not None
    ]
    rise, fade = np.median(changes or [(np.inf, np.inf)], axis=0).tolist()
    return min(1.5 * CLEAR_RISE, rise / 2), min(CLEAR_FADE, fade / 2)


def _marked_lengths(lessons: Sequence[Lesson], label: str) -> tuple[float, float]:
    """Where regions were marked, events are as long as those."""
    marks = (mark for lesson in lessons if not lesson.is_clip for mark in lesson.marks)
    lengths = [m.end - m.start for m in marks if m.label == label and m.end > m.start]
    return (min(lengths), max(lengths)) if lengths else (0.03, np.inf)
