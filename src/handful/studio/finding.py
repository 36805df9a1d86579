"""A project's recording, with its marks and what was found in it."""

import contextlib
import secrets
import threading
import wave
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from handful.errors import HandfulError, UnreadableError
from handful.fewshot.finding.events import DEFAULT_SENSITIVITY, Event, least_confidence
from handful.fewshot.finding.finder import Finder
from handful.files import atomic_write
from handful.library.corrections import Corrections
from handful.media.audio import stream_audio
from handful.media.collection import Example
from handful.media.items import Item
from handful.media.marks import MAX_MARKS, Mark
from handful.media.spectra import RATE
from handful.media.stretches import step_peaks
from handful.media.walk import file_item
from handful.studio.storage import PRIVATE_FILE, Record, read_record

MAX_HOURS = 4

_OUTLINE_POINTS, _FINEST_STEP = 1 << 20, RATE // 500
_WAV_HEADER_BYTES = 44


class Markup(Record):
    """What the user has said of the recording."""

    classes: list[str] = ["Class 1"]  # noqa: RUF012
    marks: Annotated[list[Mark], Field(max_length=MAX_MARKS)] = []  # noqa: RUF012
    rejected: Annotated[list[Mark], Field(max_length=MAX_MARKS)] = []  # noqa: RUF012
    sensitivity: Annotated[float, Field(ge=0, le=1)] = DEFAULT_SENSITIVITY
    with_taught: bool = False


class _Saved(Record):
    """`found` goes down to the least confidence, so that the sensitivity needs no new search."""

    name: str | None = None
    file: Annotated[str, Field(pattern=r"^recording-\w+\.wav$")] | None = None
    markup: Markup = Markup()
    found: list[tuple[float, float, str, float, float]] | None = None


class Finding:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._saved = read_record(folder / "find.json", _Saved)

    @property
    def audio(self) -> Path:
        """The recording as a mono WAV file, which every browser can play and seek in."""
        if self._saved.file is None:
            raise HandfulError("first open a recording")
        return self._folder / self._saved.file

    def open_recording(self, source: Path, name: str) -> None:
        """The earlier recording and its marks go only once this one is safely stored."""
        file = self._folder / f"recording-{secrets.token_hex(4)}.wav"
        try:
            _convert(source, file)
        except UnreadableError as error:
            raise HandfulError(f"{name}: {error}") from error
        markup = Markup(classes=self._saved.markup.classes)
        self._update(name=name, file=file.name, markup=markup, found=None)
        for earlier in set(self._folder.glob("recording-*.wav")) - {file}:
            # Windows refuses while it is still being played. It then goes the next time.
            with contextlib.suppress(OSError):
                earlier.unlink()

    def set_markup(self, markup: Markup) -> None:
        names = [name.casefold() for name in markup.classes]
        if not all(name.strip() for name in names) or len(set(names)) < len(names):
            raise HandfulError("each class needs a name of its own")
        for mark in markup.marks:
            if mark.label not in markup.classes or not 0 <= mark.start <= mark.end:
                raise HandfulError(f"the mark at {mark.start:g} s has no class, or no length")
        before, found = self._saved.markup.classes, self._saved.found
        gone, new = set(before) - set(markup.classes), set(markup.classes) - set(before)
        if found and len(gone) == len(new) == 1:
            (name,) = new
            found = [(*row[:2], name, *row[3:]) if row[2] in gone else row for row in found]
            self._update(markup=markup, found=found)
        else:
            self._update(markup=markup)

    def examples(self, taught: Sequence[Example]) -> list[Example]:
        markup = self._saved.markup
        recording = Item(self._saved.name or "", str(self.audio), "sound")
        marked = self._corrections().examples(recording, self._found())
        if not (examples := [*marked, *(taught if markup.with_taught else [])]):
            raise HandfulError("first mark a few events")
        return examples

    def search(self, taught: Sequence[Example]) -> None:
        audio, saved = self.audio, self._saved
        events = Finder(self.examples(taught)).find([file_item(str(audio))], least_confidence(1))
        rows = [(e.start, e.end, e.label, e.confidence, e.loudness) for e in events]
        # The events of a removed class stay, hidden, in case the removal is undone.
        rows += [row for row in saved.found or [] if row[2] not in saved.markup.classes]
        if saved.file == self._saved.file:
            self._update(found=list(dict.fromkeys(rows)))

    def forget_found(self) -> None:
        self._update(found=None)

    def events(self) -> list[Event]:
        events = self._corrections().applied(self._found())
        return [replace(event, source=self._saved.name or "") for event in events]

    def state(self) -> dict[str, Any]:
        saved = self._saved
        if saved.file is None:
            return {"name": None}
        unchecked = self._corrections().unchecked(self._found())
        return {
            "name": saved.name,
            "edition": saved.file,
            "seconds": (self.audio.stat().st_size - _WAV_HEADER_BYTES) / 2 / RATE,
            "markup": saved.markup.model_dump(),
            "searched": saved.found is not None,
            "found": [[e.start, e.end, e.label, e.confidence] for e in unchecked],
        }

    def outline(self) -> bytes:
        """Peaks from 0 to 255, evenly over the whole recording."""
        samples = np.memmap(self.audio, "<i2", "r", _WAV_HEADER_BYTES)
        peaks = step_peaks(samples, max(_FINEST_STEP, len(samples) // _OUTLINE_POINTS))
        return bytes((255 * np.sqrt(peaks / max(1, peaks.max()))).astype(np.uint8))

    def _corrections(self) -> Corrections:
        return Corrections(self._saved.markup.marks, self._saved.markup.rejected)

    def _found(self) -> list[Event]:
        saved = self._saved
        least, classes = least_confidence(saved.markup.sensitivity), saved.markup.classes
        events = (Event(*row) for row in saved.found or [])
        return [event for event in events if event.confidence >= least and event.label in classes]

    def _update(self, **changes: object) -> None:
        with self._lock:
            saved = self._saved.model_copy(update=changes)
            saved.write(self._folder / "find.json")
            self._saved = saved


def _convert(source: Path, target: Path) -> None:
    with atomic_write(target) as file, wave.open(file, "wb") as sound:
        Path(file.name).chmod(PRIVATE_FILE)
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        for block in stream_audio(source, RATE):
            sound.writeframes(np.rint(32767 * block.clip(-1, 1)).astype(np.int16).tobytes())
            if sound.tell() > MAX_HOURS * 3600 * RATE:
                raise UnreadableError(f"the studio takes {MAX_HOURS} hours; use `handful find`")
        if not sound.tell():
            raise UnreadableError("it holds no sound")
