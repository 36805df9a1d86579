"""The parts of a marked recording that a classifier keeps, and the examples cut from them."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from handful.arrays import Floats
from handful.errors import HandfulError, UnreadableError
from handful.media.audio import stream_audio
from handful.media.collection import Example
from handful.media.encode import encode_audio
from handful.media.items import Item
from handful.media.marks import Labels, Mark, read_marks
from handful.media.spectra import RATE
from handful.media.stretches import Tape, merged, sound_of
from handful.media.walk import Input, gather

MAX_KEPT_SECONDS = 1800
TOGETHER_SECONDS = 0.05
"""Marks closer than this are one moment."""

_AROUND_SECONDS = 2
_BACKGROUND_PIECES, _PIECE_SECONDS = 18, 10
_POINT_LEAD, _POINT_SECONDS, _SHORTEST_CLIP = 0.02, 1.0, 0.05
# Programs disagree by this much on the length of a compressed file.
_END_SLACK = 0.1


@dataclass(frozen=True, eq=False)
class Passage:
    """A WAV file of the recording from `start` seconds on."""

    start: float
    audio: bytes

    def samples(self) -> Floats:
        return np.concatenate(list(stream_audio(self.audio, RATE)))


@dataclass(frozen=True, eq=False)
class MarkedRecording:
    """Up to the last mark, whatever has no mark is background.

    A mark stays when its example is removed, so that its sound does not turn into background.
    """

    passages: tuple[Passage, ...]
    marks: tuple[Mark, ...]

    @functools.cached_property
    def columns(self) -> tuple[np.ndarray, ...]:
        """The marks' starts, ends and labels."""
        rows = ((mark.start, mark.end, mark.label) for mark in self.marks)
        return tuple(map(np.array, zip(*rows, strict=True)))


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class MarkedExample(Example):
    recording: MarkedRecording
    mark: Mark

    def coincides(self) -> bool:
        """Whether its clip holds a sound of another class too."""
        starts, ends, labels = self.recording.columns
        middle = (self.mark.start + self.mark.end) / 2
        together = np.abs(starts - self.mark.start) < TOGETHER_SECONDS
        return bool((labels[together | ((starts < middle) & (middle < ends))] != self.label).any())


def marked_examples(recording: Input, labels: Labels) -> list[Example]:
    """One example per mark, named such as take.wav@1.250. Decoding stops after the last mark."""
    items = gather([recording], "sound")
    if len(items) != 1:
        raise HandfulError("labels mark one recording: give its audio file")
    (item,) = items
    marks = read_marks(labels, item.name)
    try:
        pieces = _pieces(item, marks)
    except UnreadableError as error:
        raise HandfulError(f"{item.name}: {error}") from error
    passages = tuple(Passage(start, _wav(samples)) for start, samples in pieces)
    kept, examples = MarkedRecording(passages, tuple(marks)), list[Example]()
    starts = np.array([mark.start for mark in marks] + [np.inf])
    for mark in marks:
        offset, samples = next(piece for piece in reversed(pieces) if piece[0] <= mark.start)
        start, end = mark.start, max(mark.end, mark.start + _SHORTEST_CLIP)
        if mark.end == mark.start:
            following = starts[np.searchsorted(starts, start + 2 * TOGETHER_SECONDS)]
            start, end = start - _POINT_LEAD, min(start + _POINT_SECONDS, following - _POINT_LEAD)
        clip = samples[max(0, round((start - offset) * RATE)) : round((end - offset) * RATE)]
        named = Item(f"{item.name}@{mark.start:.3f}", _wav(clip), "sound")
        examples.append(MarkedExample(named, mark.label, recording=kept, mark=mark))
    return examples


def relabelled(examples: list[Example], chosen: set[Example], label: str) -> list[Example]:
    """With the chosen ones in another class. Their marks follow, so `find` still has them."""
    emptied = {e.label for e in chosen} - {e.label for e in examples if e not in chosen}
    moved = {(e.recording, e.mark) for e in chosen if isinstance(e, MarkedExample)}

    def new_mark(recording: MarkedRecording, mark: Mark) -> Mark:
        follows = mark.label in emptied or (recording, mark) in moved
        return replace(mark, label=label) if follows else mark

    @functools.cache
    def new_recording(old: MarkedRecording) -> MarkedRecording:
        return replace(old, marks=tuple(sorted({new_mark(old, mark) for mark in old.marks})))

    def changed(example: Example) -> Example:
        if not isinstance(example, MarkedExample):
            return replace(example, label=label) if example in chosen else example
        mark, recording = new_mark(example.recording, example.mark), example.recording
        return replace(example, label=mark.label, recording=new_recording(recording), mark=mark)

    return list(map(changed, examples))


def holds_marks_of(file: Path, examples: Iterable[Example]) -> bool:
    """Whether a file is the labels that some of the examples were cut by."""
    taught = {example.recording for example in examples if isinstance(example, MarkedExample)}
    try:
        return bool(taught) and tuple(read_marks(file)) in {own.marks for own in taught}
    except HandfulError:
        return False


def _kept_ranges(marks: list[Mark]) -> list[tuple[float, float]]:
    """All up to the last mark or, past three minutes, the marks and evenly spread background."""
    last = max(mark.end for mark in marks)
    starts = np.linspace(0, max(0, last - _PIECE_SECONDS), _BACKGROUND_PIECES).tolist()
    ranges = [(start, min(start + _PIECE_SECONDS, last)) for start in starts]
    ranges += [(mark.start - _AROUND_SECONDS, mark.end + _AROUND_SECONDS) for mark in marks]
    return merged((max(0, math.floor(start)), end) for start, end in ranges)


def _pieces(item: Item, marks: list[Mark]) -> list[tuple[float, Floats]]:
    tape, pieces, room = Tape(sound_of(item)), [], float(MAX_KEPT_SECONDS)
    for start, end in _kept_ranges(marks):
        # Decoding comes before the limit, so that a mistyped time is named as past the end.
        wanted = round(min(end, start + room) * RATE)
        pieces.append((start, tape.cut(round(start * RATE), wanted)))
        if tape.heard < wanted:
            _check_within(marks, tape.heard / RATE, item.name)
        if (room := room - (end - start)) < 0:
            raise HandfulError(
                f"the marks, with the audio around them, pass the limit of "
                f"{MAX_KEPT_SECONDS // 60} minutes. Five to ten of each class are enough."
            )
    return pieces


def _check_within(marks: list[Mark], seconds: float, name: str) -> None:
    late = [mark for mark in marks if mark.start >= seconds or mark.end > seconds + _END_SLACK]
    if late:
        others = f" So do {len(late) - 1} more: are these its labels?" if late[1:] else ""
        raise HandfulError(
            f"{late[0].place}: the mark at {late[0].start:g} s lies past the end of {name} "
            f"({seconds:.2f} s).{others}"
        )


def _wav(samples: Floats) -> bytes:
    """At full scale, so that a quiet recording loses nothing to 16 bits."""
    samples = samples if len(samples) else np.zeros(1, np.float32)
    return encode_audio(samples * (0.99 / max(float(np.abs(samples).max()), 1e-9)), RATE)
