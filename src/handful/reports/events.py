"""The page that shows recordings with their events, and plays them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from handful.errors import UnreadableError
from handful.fewshot.classifier import Classifier
from handful.fewshot.finding.events import Event, Events, by_recording
from handful.files import PathLike
from handful.media.items import Item
from handful.media.spectra import RATE
from handful.media.stretches import Tape, merged, peaks_of, sound_of
from handful.progress import track
from handful.reports.page import write_page
from handful.reports.previews import sound_url, turned_up

HELD_SECONDS = 600

_OUTLINE_POINTS, _FEWEST_POINTS, _OUTLINE_STEP = 200_000, 1000, RATE // 100
_LEAD, _TAIL, _LONGEST_EXCERPT = 0.3, 0.7, 6.0


def report_events(
    events: Iterable[Event], path: PathLike, *, classifier: Classifier | None = None
) -> None:
    """Writes one HTML page. With the `classifier`, classes that were not found are listed too.

    It holds ten minutes of audio: whole recordings if they fit, or else the least certain
    events. The rest plays from its files, on the computer that has them.

    Example:
        handful.report_events(kit.find("take.wav"), "take.html")
    """
    failed = dict(events.skipped) if isinstance(events, Events) else {}
    groups = by_recording(events)
    found = sorted({event.label for own in groups.values() for event in own})
    labels = list(dict.fromkeys([*(classifier.classes if classifier else []), *found]))
    recordings, room = [], float(HELD_SECONDS)
    for number, (item, own) in enumerate(track(groups.items(), len(groups), "Writing the page")):
        try:
            shown, used = _recording(item, own, room / (len(groups) - number), len(groups))
        except UnreadableError as error:
            failed[item.name] = str(error)
            continue
        rows = [[e.start, e.end, labels.index(e.label), e.confidence] for e in own]
        recordings.append(shown | {"events": rows})
        room -= used
    data = {"kind": "sound", "labels": labels, "recordings": recordings}
    count = sum(len(recording["events"]) for recording in recordings)
    write_page("events.html", path, data=data, count=count, failed=failed)


def _recording(
    item: Item, events: Sequence[Event], room: float, among: int
) -> tuple[dict[str, Any], float]:
    """What the page needs of one recording, and how many seconds of audio that holds."""
    peaks, seconds = peaks_of(sound_of(item), _OUTLINE_STEP)
    loudest = max(float(peaks.max()), 1e-9)
    stride = math.ceil(len(peaks) / max(_FEWEST_POINTS, _OUTLINE_POINTS / among))
    heights = np.sqrt(np.maximum.reduceat(peaks, np.arange(0, len(peaks), stride)) / loudest)
    ranges = [(0.0, seconds)] if seconds <= room else _least_certain(events, room)
    tape, pieces = Tape(sound_of(item)), []
    for start, end in ranges:
        if len(samples := tape.cut(round(start * RATE), round(end * RATE))):
            url = sound_url(turned_up(samples, loudest), RATE)
            pieces.append({"start": start, "end": end, "url": url})
    shown = {
        "name": item.name,
        "seconds": seconds,
        "step": stride * _OUTLINE_STEP / RATE,
        "outline": np.rint(99 * heights).astype(int).tolist(),
        "pieces": pieces,
        "link": item.path.absolute().as_uri() if item.path and seconds > room else None,
    }
    return shown, sum(end - start for start, end in ranges)


def _least_certain(events: Sequence[Event], room: float) -> list[tuple[float, float]]:
    ranges = []
    for event in sorted(events, key=lambda event: event.confidence):
        start = max(0.0, event.start - _LEAD)
        end = min(event.end + _TAIL, start + _LONGEST_EXCERPT)
        if (room := room - (end - start)) < 0:
            break
        ranges.append((start, end))
    return merged(ranges)
