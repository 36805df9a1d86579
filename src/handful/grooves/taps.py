"""Taps from a score, a recording, typed text or a list of times."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from handful.arrays import Floats
from handful.errors import HandfulError, UnreadableError
from handful.files import PathLike, expanded
from handful.grooves.bars import bar_of, bars_of
from handful.grooves.hits import STEP, TOGETHER_SECONDS, Hits
from handful.grooves.slots import Bar
from handful.grooves.tempo import clock_of, follows_grid
from handful.media.audio import Audio
from handful.media.items import Item
from handful.media.notation import read_score
from handful.media.score import Meter, Score, Tempo, check_bpm
from handful.media.walk import file_item, gather

TapsInput = PathLike | Audio | tuple[np.ndarray, float] | Score | Sequence[tuple[float, float]]

MAX_BEATS, MAX_TAPS = 80_000, 200_000
TYPED_BPM = 100.0

_LEVELS = {"x": 0.65, "X": 1.0, "o": 0.35, "O": 1.0, "*": 0.65, "1": 0.65}
_RESTS = "._-0·"
_IGNORED = re.compile(r"[\s|,]")
_SAME_SECONDS = 0.005


@dataclass(frozen=True, eq=False)
class Taps:
    """`hits` count the beats of `clock`. `written` is the tempo map and meter of the output.

    The two differ only for a file that was played with no regard to its own tempo.
    """

    hits: Hits
    clock: Score
    written: Score
    typed_beats: float | None = None

    def bars(self) -> tuple[Floats, list[Bar]]:
        """The bar lines and the bars, as far as the taps go. A typed pattern is its own length."""
        if self.typed_beats is None:
            return bars_of(self.clock, self.hits.beats[-1] + STEP / 2)
        lines, bars = bars_of(self.clock, self.typed_beats - STEP / 4)
        return np.minimum(lines, self.typed_beats), bars


@dataclass(frozen=True)
class Timing:
    """What the user says of the taps. `per_beat` counts typed steps."""

    bpm: float | None = None
    meter: str | None = None
    per_beat: int = 4
    trim: bool = False

    def __post_init__(self) -> None:
        check_bpm(self.bpm)
        if not 1 <= self.per_beat <= 8:
            raise HandfulError(f"steps per beat must be from 1 to 8, not {self.per_beat}")

    @property
    def signature(self) -> Meter:
        found = re.fullmatch(r"\s*([1-9]\d?)\s*[/-]\s*(2|4|8|16)\s*", self.meter or "4/4")
        if not found:
            raise HandfulError(f"a meter is written as 3/4 or 6/8, not {self.meter!r}")
        return Meter(0, int(found[1]), int(found[2]))


def read_taps(taps: TapsInput, timing: Timing) -> Taps:
    if isinstance(taps, str) and not os.path.lexists(taps) and _looks_typed(taps):
        return _typed(taps, timing)
    if isinstance(taps, Score):
        return _of_score(taps, timing, "the score")
    if isinstance(taps, list):
        return _of_times(taps, timing)
    item = input_item(taps)
    try:
        if item.kind != "sound":
            return _of_score(read_score(item.file()), timing, item.name)
        from handful.media.onsets import find_onsets

        seconds, decibels = find_onsets(item.open())
    except UnreadableError as error:
        raise HandfulError(f"{item.name}: {error}") from error
    if not len(seconds):
        raise HandfulError(f"{item.name} has no taps: it is silent, or only noise")
    levels = 10 ** ((decibels - np.percentile(decibels, 95)) / 45)
    return _free(seconds, levels.clip(0.1, 1), timing)


def input_item(source: object) -> Item:
    if isinstance(source, str | os.PathLike):
        return file_item(expanded(source))
    return gather([source])[0]  # type: ignore[list-item]


def _looks_typed(text: str) -> bool:
    """With room for a slip, so that it is reported as one and not as a missing file."""
    steps = _IGNORED.sub("", text)
    known = sum(step in _LEVELS or step in _RESTS for step in steps)
    return 4 * known >= 3 * len(steps) and "/" not in steps


def _typed(text: str, timing: Timing) -> Taps:
    steps = _IGNORED.sub("", text)
    if odd := next((step for step in steps if step not in _LEVELS and step not in _RESTS), None):
        raise HandfulError(
            f"{odd!r} is no tap, and there is no such file. "
            "Type x for a tap, X for an accent, o for a soft tap and . for a rest."
        )
    levels = np.array([_LEVELS.get(step, 0) for step in steps])
    places = np.flatnonzero(levels)
    clock = Score.of([], tempos=[Tempo(0, timing.bpm or TYPED_BPM)], meters=[timing.signature])
    hits = _checked(Hits(places / timing.per_beat, levels[places], 0 * places), "the text")
    return Taps(hits, clock, clock, min(len(steps) / timing.per_beat, MAX_BEATS + 1))


def _of_times(taps: Sequence[tuple[float, float]], timing: Timing) -> Taps:
    try:
        seconds, velocities = np.array(sorted(taps), np.float64).reshape(len(taps), 2).T
    except (TypeError, ValueError) as error:
        raise HandfulError("a list of taps holds pairs of seconds and velocity") from error
    if not ((np.abs(seconds) < 1e6) & (velocities > 0) & (velocities <= 127)).all():
        raise HandfulError("a tap needs a time in seconds, and a velocity from 1 to 127")
    if timing.bpm is None and len(seconds):
        return _free(seconds, velocities / 127, timing)
    clock = Score.of([], tempos=[Tempo(0, timing.bpm or TYPED_BPM)], meters=[timing.signature])
    hits = Hits(clock.beats_at(seconds).clip(-0.1), velocities / 127, np.zeros(len(taps), int))
    return Taps(_merged(_checked(hits, "the list"), clock), clock, clock)


def _free(seconds: Floats, levels: Floats, timing: Timing) -> Taps:
    meter = timing.signature
    _checked(Hits(seconds, levels, np.zeros(len(seconds), int)), "the recording")
    apart = np.diff(seconds, prepend=-np.inf) > TOGETHER_SECONDS
    clock, cut = clock_of(seconds[apart], bar_of(meter, 0), meter, timing.bpm, trim=timing.trim)
    hits = Hits(clock.beats_at(seconds - cut), levels, np.zeros(len(seconds), int))
    return Taps(_merged(_checked(hits, "the recording"), clock), clock, clock)


def _of_score(score: Score, timing: Timing, name: str) -> Taps:
    hits = _checked(Hits(score.starts, score.velocities / 127, 0 * score.pitches), name)
    meters = (timing.signature,) if timing.meter or not score.meters else score.meters
    written = replace(score.only(slice(0)), meters=meters, tempos=score.tempos or (Tempo(0, 120),))
    clock = felt_clock(written, _merged(hits, written).beats, timing.bpm)
    if clock is not written:
        hits = hits.at(clock.beats_at(written.seconds_at(hits.beats)))
    elif timing.bpm:
        clock = written = replace(written, tempos=(Tempo(0, timing.bpm),))
    return Taps(_merged(hits, clock), clock, written)


def felt_clock(written: Score, beats: Floats, bpm: float | None = None) -> Score:
    """`written` itself, unless the notes ignore it and keep to a beat of their own."""
    if follows_grid(beats):
        return written
    seconds, meter = written.seconds_at(beats), (*written.meters, Meter(0, 4, 4))[0]
    clock, _ = clock_of(seconds, bar_of(meter, 0), meter, bpm, trim=False)
    return clock if follows_grid(clock.beats_at(seconds)) else written


def _checked(hits: Hits, name: str) -> Hits:
    if not len(hits):
        raise HandfulError(f"{name} has no taps")
    if len(hits) > MAX_TAPS or hits.beats[-1] > MAX_BEATS:
        raise HandfulError(f"{name} passes the limit of {MAX_TAPS:,} taps or {MAX_BEATS:,} beats")
    return hits


def _merged(hits: Hits, clock: Score) -> Hits:
    """A chord, or two pads at once, is one tap."""
    timed = hits.at(clock.seconds_at(hits.beats))
    starts = np.diff(timed.moments(TOGETHER_SECONDS), prepend=-1) > 0
    starts[1:] |= (np.diff(hits.steps) > 0) & (np.diff(timed.beats) > _SAME_SECONDS)
    return hits.loudest(np.cumsum(starts))
