"""What `find` gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from handful.errors import HandfulError
from handful.media.items import Item
from handful.media.walk import file_item

DEFAULT_SENSITIVITY = 0.5

_LEAST_CONFIDENCE = 0.05


@dataclass(frozen=True, slots=True)
class Event:
    """`start` and `end` are seconds into `source`. `loudness` is in decibels from full scale."""

    start: float
    end: float
    label: str
    confidence: float
    loudness: float = 0.0
    source: str = ""
    item: Item | None = field(default=None, repr=False, compare=False)


class Events(list[Event]):
    """By recording, then by time. `skipped` names unreadable recordings, each with its cause."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        super().__init__(events)
        self.recordings: list[Item] = []
        self.skipped: dict[str, str] = {}


def by_recording(events: Iterable[Event]) -> dict[Item, list[Event]]:
    """Each recording's events in order of time, with any recording in which none was found."""
    known = events.recordings if isinstance(events, Events) else []
    groups: dict[Item, list[Event]] = {item: [] for item in known}
    named: dict[str, Item] = {}
    for event in sorted(events, key=lambda event: event.start):
        # An event made by hand has only the name of its file.
        if (item := event.item or named.get(event.source)) is None:
            item = named[event.source] = file_item(event.source)
        groups.setdefault(item, []).append(event)
    return groups


def least_confidence(sensitivity: float) -> float:
    if not 0 <= sensitivity <= 1:
        raise HandfulError(f"sensitivity runs from 0 to 1, and {sensitivity} is outside that")
    return min(max(1 - sensitivity, _LEAST_CONFIDENCE), 1 - _LEAST_CONFIDENCE)
