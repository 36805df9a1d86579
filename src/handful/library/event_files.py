"""Events as Audacity labels, a CSV, JSON Lines, MIDI or one audio file each."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from handful.errors import HandfulError, UnreadableError
from handful.fewshot.finding.events import Event, by_recording
from handful.files import PathLike, atomic_write, user_path, write_text
from handful.library.names import folder_names, numbered, safe_name
from handful.media.audio import mono_blocks
from handful.media.drum_notes import Notes, drum_notes
from handful.media.encode import encode_audio
from handful.media.items import Item
from handful.media.score import check_bpm
from handful.media.stretches import Tape, sound_of
from handful.media.tables import csv_line

FIELDS = ("source", "start", "end", "label", "confidence", "loudness")
MIDI_SUFFIXES = (".mid", ".midi")
ONE_RECORDING_SUFFIXES = (".txt", *MIDI_SUFFIXES)
SUFFIXES = (*ONE_RECORDING_SUFFIXES, ".csv", ".jsonl")

_LOUD_VELOCITY = 112
_CLIP_LEAD, _CLIP_FADE = 0.005, 0.01


def record(event: Event) -> dict[str, Any]:
    return {name: getattr(event, name) for name in FIELDS}


def label_line(event: Event) -> str:
    """A tab or a line break in a class name would start another cell or label."""
    name = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", event.label)
    return f"{event.start:.6f}\t{event.end:.6f}\t{name}\n"


def check_format(path: PathLike, bpm: float | None = None) -> str:
    """The suffix that says what to write."""
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise HandfulError(f"{path} should end in .txt (Audacity labels), .csv, .jsonl or .mid")
    check_bpm(bpm)
    return suffix


def save_events(
    events: Iterable[Event], path: PathLike, *, notes: Notes | None = None, bpm: float | None = None
) -> None:
    """Writes Audacity labels (.txt), .csv, .jsonl or drum MIDI (.mid), as the name says.

    In MIDI, `notes` gives a class a note or a drum. `bpm` sets the grid, and moves no hit.

    Example:
        handful.save_events(kit.find("take.wav"), "take.mid", notes={"boom": "kick", "tss": 42})
    """
    suffix, listed = check_format(path, bpm), list(events)
    if suffix in ONE_RECORDING_SUFFIXES and len({event.source for event in listed} - {""}) > 1:
        raise HandfulError(f"a {suffix} file holds the events of one recording, not of several")
    if suffix in MIDI_SUFFIXES:
        data = _midi(listed, drum_notes((event.label for event in listed), notes or {}), bpm)
        with atomic_write(path) as file:
            file.write(data)
    else:
        write_text(path, "".join(_lines(listed, suffix)))


def _lines(events: Sequence[Event], suffix: str) -> Iterator[str]:
    if suffix == ".txt":
        yield from map(label_line, events)
    elif suffix == ".jsonl":
        yield from (json.dumps(record(event)) + "\n" for event in events)
    else:
        yield csv_line(FIELDS)
        yield from (csv_line(record(event).values()) for event in events)


def _midi(events: Sequence[Event], notes: dict[str, int], bpm: float | None) -> bytes:
    from handful.media.midi_writing import midi_bytes
    from handful.media.score import DEFAULT_BPM, MAX_NOTES, Part, Score, Tempo

    if len(events) > MAX_NOTES:
        raise HandfulError(f"these events pass the limit of {MAX_NOTES:,} notes in a MIDI file")
    # Each drum has its own scale: a kit already plays its hat more softly than its kick.
    levels = defaultdict(list)
    for event in events:
        levels[event.label].append(event.loudness)
    loud = {label: float(np.quantile(own, 0.9)) for label, own in levels.items()}
    pace = (bpm or DEFAULT_BPM) / 60
    table = np.zeros((len(events), 5))
    for row, event in zip(table, events, strict=True):
        # General MIDI players make loudness follow the square of velocity.
        velocity = _LOUD_VELOCITY * 10 ** ((event.loudness - loud[event.label]) / 40)
        length = max(event.end - event.start, 0.03)
        row[:4] = event.start * pace, length * pace, notes[event.label], round(min(velocity, 127))
    tempos = [Tempo(0, bpm)] if bpm else []
    return midi_bytes(Score.of(table, [Part("Drums", drums=True)], tempos))


def save_clips(events: Iterable[Event], folder: PathLike) -> list[Path]:
    """Writes one mono WAV per event, in a folder per class, as `teach` reads them.

    It never overwrites: a different file of the same name makes the new one numbered.

    Example:
        handful.save_clips(kit.find("dawn.flac"), "calls/")
    """
    groups, written = by_recording(events), list[Path]()
    folders = folder_names(list({event.label for own in groups.values() for event in own}))
    for item, own in groups.items():
        stem = safe_name(PurePath(item.name).stem[:50] or "event")
        try:
            for event, data in zip(own, _clips(item, own), strict=True):
                place = user_path(folder) / folders[event.label]
                paths = (place / name for name in numbered(f"{stem} {event.start:09.3f}", ".wav"))
                path = next(p for p in paths if not p.exists() or _holds(p, data))
                if not path.exists():
                    with atomic_write(path) as file:
                        file.write(data)
                written.append(path)
        except UnreadableError as error:
            raise HandfulError(f"{item.name}: {error}") from error
    return written


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _clips(item: Item, events: Sequence[Event]) -> Iterator[bytes]:
    if not events:
        return
    sound = sound_of(item)
    rate = round(next(mono_blocks(sound))[1])
    tape = Tape(sound, rate)
    for event in events:
        first = max(0, round((event.start - _CLIP_LEAD) * rate))
        samples = tape.cut(first, round((event.end + _CLIP_FADE) * rate))
        if not len(samples):
            raise UnreadableError(f"the event at {event.start:g} s lies past its end")
        fade = np.minimum(np.arange(len(samples))[::-1] / (_CLIP_FADE * rate), 1)
        yield encode_audio(samples * fade, rate)
