"""Examples, whether marks or separate clips, as audio with the places of its sounds."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from handful.arrays import Floats, Ints
from handful.media.audio import read_audio
from handful.media.collection import Example
from handful.media.marks import Mark
from handful.media.onsets import FAINT_RISE, Envelope
from handful.media.passages import MarkedExample, MarkedRecording
from handful.media.pauses import STEP, short_power, sounds_between_pauses
from handful.media.spectra import RATE
from handful.media.stretches import sound_of

T = TypeVar("T")

_CLIPS_PER_CLASS, _CLIP_SECONDS, _SOUNDS_PER_CLIP = 20, 10, 4
_PAUSE_SECONDS, _ATTACK_SECONDS = 0.3, 0.12


@dataclass(frozen=True, eq=False)
class Lesson:
    """Times are seconds into `samples`. Unmarked audio is background up to `marked_until`.

    For hits it is so up to `last_start`, as the last region may run over an unmarked one.
    Nothing is learnt from a `withdrawn` mark's place about its class.
    """

    samples: Floats
    marks: list[Mark]
    withdrawn: list[Mark]
    marked_until: float
    last_start: float
    is_clip: bool = False

    @functools.cached_property
    def envelope(self) -> Envelope:
        return Envelope(self.samples)

    @functools.cached_property
    def onsets(self) -> tuple[Ints, Floats]:
        return self.envelope.onsets(FAINT_RISE)

    def onset_of(self, mark: Mark) -> int | None:
        """The number of the onset that a mark stands for. People mark a little early or late."""
        positions, rises = self.onsets
        times = positions / RATE
        # A region may well start some way before its sound, so lateness inside it counts less.
        late = np.clip(times - mark.start, 0, min(mark.end - mark.start, _ATTACK_SECONDS))
        distances = np.abs(times - mark.start - 0.7 * late)
        for reach in (0.05, 0.1):
            if len(near := np.flatnonzero(distances <= reach)):
                return int(near[(rises[near] * np.exp(-((distances[near] / 0.03) ** 2))).argmax()])
        return None


def lessons_from(examples: Sequence[Example]) -> list[Lesson]:
    clips: dict[str, list[Example]] = defaultdict(list)
    marks: dict[MarkedRecording, set[Mark]] = defaultdict(set)
    for example in examples:
        if isinstance(example, MarkedExample):
            marks[example.recording].add(example.mark)
        else:
            clips[example.label].append(example)
    return [
        *(lesson for pair in marks.items() for lesson in _from_recording(*pair)),
        *(_from_clip(clip) for own in clips.values() for clip in spread(own, _CLIPS_PER_CLASS)),
    ]


def spread(entries: Sequence[T], most: int) -> list[T]:
    """At most `most`, evenly from first to last."""
    places = np.linspace(0, len(entries) - 1, min(most, len(entries)))
    return [entries[round(place)] for place in places.tolist()]


def noise(rng: np.random.Generator, length: int, slope: float) -> Floats:
    """Steady noise of unit power: white at a `slope` of 0, and brown at 1."""
    size = 1 << 16
    spectrum = np.fft.rfft(rng.normal(size=size)) / (30 + np.fft.rfftfreq(size, 1 / RATE)) ** slope
    samples = np.fft.irfft(spectrum)
    return np.resize((samples / samples.std()).astype(np.float32), length)


def _from_recording(recording: MarkedRecording, kept: set[Mark]) -> Iterator[Lesson]:
    last = max(mark.end for mark in recording.marks)
    last_start = max(mark.start for mark in recording.marks)
    for passage in recording.passages:
        samples, offset = passage.samples(), passage.start
        marks, withdrawn = list[Mark](), list[Mark]()
        for mark in recording.marks:
            if 0 <= mark.start - offset < len(samples) / RATE:
                moved = Mark(mark.start - offset, mark.end - offset, mark.label)
                (marks if mark in kept else withdrawn).append(moved)
        yield Lesson(samples, marks, withdrawn, last - offset, last_start - offset)


def _from_clip(example: Example) -> Lesson:
    """A clip may hold several calls, so each is marked. The rest is no sure background."""
    samples = read_audio(sound_of(example.item), RATE)
    power = short_power(samples)
    lead = max(0, int(np.argmax(power >= power.max() / 300)) - 20)
    samples = samples[lead * STEP :][: _CLIP_SECONDS * RATE]
    samples = np.pad(samples / max(float(np.abs(samples).max()), 1e-30), RATE // 2)
    power = short_power(samples)
    # Hiss behind the sound is not part of it, unless the sound is all that steady.
    hiss = float(np.quantile(power[50:-50], 0.1))
    floor = 4 * hiss if hiss < power.max() / 30 else 0
    spans = sounds_between_pauses(power, floor=floor, pause=_PAUSE_SECONDS, faintest=0.1)
    sounds = [Mark(start, end, example.label) for start, end in spans]
    return Lesson(samples, sounds[:_SOUNDS_PER_CLIP], sounds[_SOUNDS_PER_CLIP:], 0, 0, is_clip=True)
