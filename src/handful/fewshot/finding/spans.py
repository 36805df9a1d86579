"""Sustained sounds: every moment that stands out from the background is tested for each class."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import soxr

from handful.arrays import Floats, Ints, squared_distances
from handful.encoders import sound_features
from handful.encoders.choose import SOUND, choose_encoder
from handful.fewshot.finding.background import (
    STEP,
    STEPS_PER_SECOND,
    background,
    stands_out,
    step_frames,
)
from handful.fewshot.finding.lessons import Lesson, noise, spread
from handful.fewshot.finding.scoring import Found, Scorer, confidence
from handful.media.marks import Mark
from handful.media.spectra import (
    RATE,
    decibels,
    frames_at,
    running_mean,
)
from handful.media.stretches import Stretch, merged

_STEPS_PER_VECTOR, _VECTOR_SECONDS, _VECTOR_BATCH = 5, 0.5, 16
_SHORTEST_CONTEXT, _LONGEST_CONTEXT = 30, 90
_MOST_ROWS, _SCORED_AT_ONCE = 1200, 256
_SWELL_SECONDS = 0.3

# F is flat around these values on synthetic soundscapes (benchmarks/takes.py).
_THRESHOLD, _CLIPS_THRESHOLD, _EDGE = 0.43, 0.5, 0.24
_RIDGE, _WIDTH, _VECTOR_WEIGHT = 0.5, 0.8, 1.5
_CLIP_NOISE = ((-60, 0.5), (-20, 0.8), (-10, 0.4))


@dataclass(frozen=True)
class _Moments:
    """Features of the `steps` that stand out, and the power of every step."""

    steps: Ints
    spectra: Floats
    vectors: Floats
    power: Floats


class SpanDetector:
    def __init__(self, lessons: Sequence[Lesson], classes: list[str]) -> None:
        self._classes = classes
        self._encoder = choose_encoder(SOUND, [])
        lessons = [_outlined(lesson, classes) for lesson in lessons]
        self._habits = [_Habits.of(lessons, label) for label in classes]
        longest = max(habits.longest for habits in self._habits)
        self.context_seconds = min(_LONGEST_CONTEXT, max(_SHORTEST_CONTEXT, math.ceil(3 * longest)))
        # Clips show nothing of what else a recording holds, so a find must be more like them.
        only_clips = all(lesson.is_clip for lesson in lessons)
        self._threshold = _CLIPS_THRESHOLD if only_clips else _THRESHOLD

        parts = [self._taught(lesson) for lesson in _scenes(lessons, classes)]
        spectra, vectors, present = map(np.concatenate, zip(*parts, strict=True))
        chosen = _balanced(present)
        spectra, vectors, present = spectra[chosen], vectors[chosen], present[chosen]
        self.heard = present.any(axis=0)
        """Whether each class has a marked moment that stands out, and so can be found."""
        marked = np.asarray(present.any(axis=1))
        self._scales = _scale(spectra, marked), _VECTOR_WEIGHT * _scale(vectors, marked)
        rows = self._rows(spectra, vectors)
        width = _WIDTH * (1 + _VECTOR_WEIGHT**2)
        self._scorer = Scorer(rows, present, np.full(len(rows), _RIDGE), width)

    def find(self, stretch: Stretch) -> Iterator[Found]:
        owned = range(stretch.first // STEP, math.ceil(stretch.last / STEP))
        moments = self._moments(stretch.samples, owned)
        scores = np.zeros((len(moments.power), len(self._classes)), np.float32)
        for first in range(0, len(moments.steps), _SCORED_AT_ONCE):
            part = slice(first, first + _SCORED_AT_ONCE)
            rows = self._rows(moments.spectra[part], moments.vectors[part])
            scores[moments.steps[part]] = self._scorer(rows)
        for column, (label, habits) in enumerate(zip(self._classes, self._habits, strict=True)):
            smooth = running_mean(scores[:, column], habits.blur)
            for first, last in _runs(smooth > _EDGE, habits.pause):
                if first not in owned or last - first < habits.shortest:
                    continue
                means = scores[first:last].mean(axis=0)
                # Two classes may overlap, but a weak echo of another's score is no event.
                margin = min(means[column] - self._threshold, means[column] - 0.7 * means.max())
                start, end = max(0, first - 0.5), last - 0.5
                loudness = decibels(moments.power[first:last]).max()
                sure = float(confidence(margin))
                yield Found(start * STEP / RATE, end * STEP / RATE, label, sure, loudness)

    def _rows(self, spectra: Floats, vectors: Floats) -> Floats:
        return np.concatenate([spectra * self._scales[0], vectors * self._scales[1]], axis=1)

    def _taught(self, lesson: Lesson) -> tuple[Floats, Floats, Floats]:
        moments = self._moments(lesson.samples, range(len(lesson.samples) // STEP))
        times = moments.steps / STEPS_PER_SECOND

        def covered(marks: list[Mark]) -> np.ndarray:
            inside = np.zeros((len(times), len(self._classes)), bool)
            for mark in marks:
                if mark.label in self._classes:
                    middle, reach = (mark.start + mark.end) / 2, (mark.end - mark.start) / 2
                    near = np.abs(times - middle) <= max(reach, 0.5 / STEPS_PER_SECOND)
                    inside[near, self._classes.index(mark.label)] = True
            return inside

        present = covered(lesson.marks)
        known = (times <= lesson.marked_until) & ~covered(lesson.withdrawn).any(axis=1)
        known |= present.any(axis=1)
        return moments.spectra[known], moments.vectors[known], present[known].astype(np.float32)

    def _moments(self, samples: Floats, wanted: range) -> _Moments:
        frames = step_frames(samples)
        power = frames.mean(axis=1)
        floor = background(power, self.context_seconds)
        steps = _needed(np.flatnonzero(stands_out(power, floor)), wanted)

        levels = np.log1p(np.maximum(frames / floor[:, None] - 1, 0) / 2)
        now = levels.mean(axis=1)
        around = running_mean(now, 5)
        swing = np.sqrt(np.maximum(running_mean(np.square(levels).mean(axis=1), 5) - around**2, 0))
        flutter = running_mean(np.abs(np.diff(levels, axis=1)).mean(axis=1), 5)
        spectra = np.concatenate([now, around, swing, flutter], axis=1)[steps]
        spectra /= (np.linalg.norm(spectra, axis=1, keepdims=True) + 1) ** 0.8
        return _Moments(steps, spectra, self._vectors(samples, steps), power.sum(axis=1))

    def _vectors(self, samples: Floats, steps: Ints) -> Floats:
        """The sound encoder's view of the half second around each step. Neighbours share one."""
        if not len(steps):
            return np.zeros((0, self._encoder.length()), np.float32)
        rate = sound_features.RATE
        slower = np.pad(soxr.resample(samples, RATE, rate, "MQ"), (0, 1))
        places, nearest = np.unique(np.rint(steps / _STEPS_PER_VECTOR), return_inverse=True)
        centres = places.astype(np.int64) * (_STEPS_PER_VECTOR * rate // STEPS_PER_SECOND)
        vectors = []
        for first in range(0, len(centres), _VECTOR_BATCH):
            batch = centres[first : first + _VECTOR_BATCH]
            windows = frames_at(slower, batch, int(_VECTOR_SECONDS * rate))
            vectors.append(self._encoder.forward(list(map(sound_features.picture, windows))))
        return np.concatenate(vectors)[nearest]


@dataclass(frozen=True)
class _Habits:
    """What a class's marks say of its timing. `longest` is in seconds, and the rest in steps."""

    longest: float
    shortest: float
    pause: float
    blur: int

    @classmethod
    def of(cls, lessons: Sequence[Lesson], label: str) -> "_Habits":
        lengths, gaps = [], [0.6]
        for lesson in lessons:
            own = [mark for mark in lesson.marks if mark.label == label]
            lengths += [mark.end - mark.start for mark in own if mark.end > mark.start]
            gaps += [later.start - mark.end for mark, later in itertools.pairwise(own)]
        usual, gap = float(np.median(lengths)), min(gap for gap in gaps if gap > 0)
        steps = STEPS_PER_SECOND
        blur = int(min(usual / 5, gap / 4) * steps)
        return cls(max(lengths), min(min(lengths) / 2, 0.5) * steps, gap / 2 * steps, blur)


def _scenes(lessons: Sequence[Lesson], classes: list[str]) -> Iterator[Lesson]:
    """A clip will be met over some background, so it is learnt over several."""
    rng = np.random.default_rng(0)
    for lesson in lessons:
        if not lesson.is_clip:
            yield lesson
            continue
        sought = lesson.marks[0].label in classes
        level = max(
            float(lesson.samples[round(mark.start * RATE) : round(mark.end * RATE)].std())
            for mark in lesson.marks
        )
        for gain, slope in _CLIP_NOISE if sought else _CLIP_NOISE[:1]:
            bed = noise(rng, len(lesson.samples), slope) * (level * 10 ** (gain / 20))
            yield replace(
                lesson, samples=lesson.samples + bed, marked_until=0 if sought else np.inf
            )


def _outlined(lesson: Lesson, classes: list[str]) -> Lesson:
    """A point on a sound that swells slowly stands for all of that sound."""
    if not any(mark.end == mark.start and mark.label in classes for mark in lesson.marks):
        return lesson
    power = step_frames(lesson.samples).mean(axis=1)
    runs = _runs(stands_out(power, background(power, _SHORTEST_CONTEXT)), 1)
    sounds = (np.reshape(runs, (-1, 2)) - 0.5) / STEPS_PER_SECOND

    def outline(mark: Mark) -> Mark:
        if mark.end > mark.start or mark.label not in classes:
            return mark
        near = sounds[(sounds[:, 0] < mark.start + _SWELL_SECONDS) & (sounds[:, 1] > mark.start)]
        start, end = near[0].tolist() if len(near) else (mark.start, mark.start + _SWELL_SECONDS)
        return Mark(max(start, mark.start - 1), min(end, mark.start + 5), mark.label)

    return replace(lesson, marks=list(map(outline, lesson.marks)))


def _needed(steps: Ints, wanted: range) -> Ints:
    """The wanted steps, and those that a sound which crosses either end may depend on."""
    margin = 2 * STEPS_PER_SECOND
    steps = steps[steps >= wanted.start - margin]
    apart = (steps > wanted.stop + margin) & (np.diff(steps, prepend=0) > margin)
    return steps[: apart.argmax()] if apart.any() else steps


def _balanced(present: Floats) -> Ints:
    """The rows to learn from: a share for each class, and the rest for the background."""
    share = _MOST_ROWS // (present.shape[1] + 1)
    groups = [*present.T, ~present.any(axis=1)]
    rows = [row for group in groups for row in spread(np.flatnonzero(group).tolist(), share)]
    return np.unique(np.array(rows, np.int64))


def _scale(features: Floats, marked: np.ndarray) -> float:
    """It brings the usual distance from a marked row to 1, however alike the rows are."""
    if not marked.any():
        return 1.0
    least = 0.3 * float(np.square(features[marked]).sum(axis=1).mean())
    usual = float(squared_distances(features[marked], features).mean())
    return float(max(usual, least, 1e-12) ** -0.5)


def _runs(on: np.ndarray, pause: float) -> list[tuple[int, int]]:
    """The first step of each run and the step after it. Runs go on across a short pause."""
    edges = np.flatnonzero(np.diff(on, prepend=False, append=False)).reshape(-1, 2)
    runs = merged((first, last + pause) for first, last in edges.tolist())
    return [(round(first), round(last - pause)) for first, last in runs]
