"""Marks and corrections anywhere in a recording, and the events that follow from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handful.fewshot.finding.events import Event
from handful.media.collection import Example
from handful.media.marks import MAX_MARKS, Mark
from handful.media.passages import TOGETHER_SECONDS, marked_examples
from handful.media.walk import Input


@dataclass(frozen=True)
class Corrections:
    """`marks` are events for certain, and `rejected` ones were found wrongly.

    Example:
        corrections = Corrections(marks, rejected=[Mark(7.25, 7.3, "snare")])
        events = corrections.applied(kit.find("take.wav"))
    """

    marks: Sequence[Mark]
    rejected: Sequence[Mark] = ()

    def examples(self, recording: Input, found: Iterable[Event] = ()) -> list[Example]:
        """One per mark, and one per event that was `found` before the last correction and stands.

        Unmarked sound before the last mark is learnt as background. Without those events, one
        correction late in a recording would unteach all that came before it.
        """
        if not self.marks:
            return []
        lasting = {mark.label for mark in self.marks if mark.end > mark.start}
        standing = [
            Mark(event.start, event.end if event.label in lasting else event.start, event.label)
            for event in self.unchecked(found)
        ]
        last = max(mark.end for mark in [*self.marks, *self.rejected])
        # A rejected event becomes background only if a mark follows it.
        count = sum(mark.start <= last for mark in standing) + bool(self.rejected)
        return marked_examples(recording, [*self.marks, *standing[:count]][:MAX_MARKS])

    def unchecked(self, found: Iterable[Event]) -> list[Event]:
        """Those that are neither marked nor rejected, in order of time."""
        settled = _Places([*self.marks, *self.rejected])
        return sorted((e for e in found if settled.match(e) is None), key=lambda e: e.start)

    def applied(self, found: Sequence[Event]) -> list[Event]:
        """The marks, and what was found besides. A point takes its event's exact time."""
        places, events = _Places(found), self.unchecked(found)
        for mark in self.marks:
            if (number := places.match(mark)) is None:
                levels = [event.loudness for event in found if event.label == mark.label]
                usual = float(np.median(levels)) if levels else 0.0
                events.append(Event(mark.start, mark.end, mark.label, 1.0, usual))
            else:
                bounds = found[number] if mark.start == mark.end else mark
                sure = replace(found[number], start=bounds.start, end=bounds.end, confidence=1.0)
                events.append(sure)
        return sorted(events, key=lambda event: event.start)


class _Places:
    def __init__(self, spans: Sequence[Mark | Event]) -> None:
        self._starts, self._ends = np.array([(s.start, s.end) for s in spans]).reshape(-1, 2).T
        self._labels = np.array([span.label for span in spans], object)

    def match(self, span: Mark | Event) -> int | None:
        """The one of its class that starts with it, or shares half of the shorter's length."""
        apart = np.abs(self._starts - span.start)
        shared = np.minimum(self._ends, span.end) - np.maximum(self._starts, span.start)
        shorter = np.minimum(self._ends - self._starts, span.end - span.start)
        near = (apart <= 1.5 * TOGETHER_SECONDS) | (shared > shorter / 2)
        same = np.flatnonzero(near & (self._labels == span.label))
        return int(same[apart[same].argmin()]) if len(same) else None
