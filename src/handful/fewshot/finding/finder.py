"""Taught sounds in a recording of any length: on every core, in order, in flat memory."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from handful import progress
from handful.errors import HandfulError, UnreadableError
from handful.fewshot.finding.events import Event, Events
from handful.fewshot.finding.hits import HitDetector
from handful.fewshot.finding.lessons import lessons_from
from handful.fewshot.finding.manner import struck_classes
from handful.fewshot.finding.scoring import Found
from handful.fewshot.finding.spans import SpanDetector
from handful.media.collection import Example
from handful.media.decode import stated_seconds
from handful.media.items import Item
from handful.media.stretches import STRETCH_SECONDS, Stretch, sound_of, stretches
from handful.parallel import in_order, worker_count

log = logging.getLogger(__name__)

# Each holds a stretch, and one thread decodes for them all.
_MOST_WORKERS = 2


class _Detector(Protocol):
    context_seconds: int

    def find(self, stretch: Stretch) -> Iterator[Found]: ...


class Finder:
    def __init__(self, examples: Sequence[Example]) -> None:
        lessons = lessons_from(examples)
        classes = list(dict.fromkeys(example.label for example in examples))
        self.hits = struck_classes(lessons, classes)
        sustained = [label for label in classes if label not in self.hits]
        self._detectors: list[_Detector] = []
        # These matrices are small, and threads only slow them.
        with threadpool_limits(1, "blas"):
            if self.hits:
                self._detectors.append(HitDetector(lessons, self.hits))
            if sustained:
                self._detectors.append(spans := SpanDetector(lessons, sustained))
                for label in np.array(sustained)[~spans.heard].tolist():
                    log.warning("%r cannot be found: its marks hold only steady background", label)

    def find(self, items: Sequence[Item], least: float) -> Events:
        events = Events()
        for item in items:
            try:
                events += list(self.events(item, least))
                events.recordings.append(item)
            except UnreadableError as error:
                events.skipped[item.name] = str(error)
        if not events.recordings:
            causes = (f"{name}: {why}" for name, why in events.skipped.items())
            raise HandfulError(next(causes, "found no recordings to search"))
        for name, why in events.skipped.items():
            log.warning("%s: %s", name, why)
        return events

    def events(self, item: Item, least: float) -> Iterator[Event]:
        """Those of at least this confidence. Raises `UnreadableError`."""
        context = max(detector.context_seconds for detector in self._detectors)
        for events in in_order(
            lambda stretch: self._search(stretch, item, least),
            _tracked(item, context),
            workers=min(worker_count(), _MOST_WORKERS),
            ahead=1,
        ):
            yield from events

    def _search(self, stretch: Stretch, item: Item, least: float) -> list[Event]:
        events = []
        for detector in self._detectors:
            part = stretch.narrowed(detector.context_seconds)
            events += [
                Event(
                    part.clock(found.start),
                    part.clock(found.end),
                    found.label,
                    round(float(found.confidence), 3),
                    round(float(found.loudness), 1),
                    item.name,
                    item,
                )
                for found in detector.find(part)
                if found.confidence >= least
            ]
        return sorted(events, key=lambda event: event.start)


def _tracked(item: Item, context_seconds: int) -> Iterable[Stretch]:
    seconds = stated_seconds(item.path) if item.path and progress.shown else 0
    pieces = stretches(sound_of(item), context_seconds)
    return progress.track(pieces, math.ceil(seconds / STRETCH_SECONDS), "Searching")
