"""Whether a class is struck, as a drum is, or sustained. Each has its own detector."""

import enum
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from handful.fewshot.finding.lessons import Lesson, spread
from handful.media.drum_notes import note_of
from handful.media.marks import Mark
from handful.media.onsets import FAINT_RISE
from handful.media.passages import TOGETHER_SECONDS
from handful.media.pauses import STEP, short_power
from handful.media.spectra import RATE

_BRIEF_SECONDS, _PEAK_SECONDS = 0.3, 0.04
_MARKS_JUDGED = 100


class _Manner(enum.IntEnum):
    SUSTAINED = 0
    ABRUPT = 1
    """It could be either: a bark, or a beatboxer's snare."""
    STRUCK = 2


def struck_classes(lessons: Sequence[Lesson], classes: list[str]) -> list[str]:
    """An abrupt class counts as struck if it has a drum's name, or the company of drums."""
    marks = defaultdict(list)
    for lesson in lessons:
        for mark in lesson.marks:
            marks[mark.label].append((lesson, mark))
    manners = {}
    for label in classes:
        own = np.array([_manner(*pair) for pair in spread(marks[label], _MARKS_JUDGED)])
        struck, abrupt = np.mean(own == _Manner.STRUCK), np.mean(own >= _Manner.ABRUPT)
        named_as_drum = note_of(label) is not None
        if struck > 0.7 or (abrupt >= 0.5 and named_as_drum):
            manners[label] = _Manner.STRUCK
        else:
            manners[label] = _Manner.ABRUPT if abrupt >= 0.5 else _Manner.SUSTAINED
    kinds = list(manners.values())
    drums = kinds.count(_Manner.STRUCK) > kinds.count(_Manner.SUSTAINED)
    return [c for c in classes if manners[c] >= (_Manner.ABRUPT if drums else _Manner.STRUCK)]


def _manner(lesson: Lesson, mark: Mark) -> _Manner:
    (positions, rises), onset = lesson.onsets, lesson.onset_of(mark)
    sharp = onset is not None and rises[onset] >= 2 * FAINT_RISE
    gaps = [other.start - mark.start for other in lesson.marks if other is not mark]
    in_a_beat = any(abs(gap) < _BRIEF_SECONDS for gap in gaps)
    if mark.end == mark.start:
        return _Manner.STRUCK if sharp or in_a_beat else _Manner.SUSTAINED
    if onset is None or not sharp:
        return _Manner.SUSTAINED
    # Regions drawn around the hits of a beat run into those that follow.
    seconds = min([mark.end - mark.start, *(gap for gap in gaps if gap > TOGETHER_SECONDS)])
    brief = seconds <= _BRIEF_SECONDS
    power = short_power(lesson.samples[positions[onset] : round((mark.start + seconds) * RATE)])
    half_spent = np.searchsorted(np.cumsum(power), power.sum() / 2) / len(power)
    peaks_at_once = np.argmax(power >= 0.7 * power.max()) * STEP < _PEAK_SECONDS * RATE
    if (brief and in_a_beat) or (peaks_at_once and half_spent < (0.4 if brief else 0.25)):
        return _Manner.STRUCK
    return _Manner.ABRUPT if brief or half_spent < 0.3 else _Manner.SUSTAINED
