"""`handful.groove`, and the performance that it returns."""

import functools
import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from handful.errors import HandfulError
from handful.files import PathLike, atomic_write, check_not_input
from handful.grooves.hits import STEP, Hit, Hits
from handful.grooves.imitation import example_of
from handful.grooves.kit import VOICES
from handful.grooves.listening import Heard, listen
from handful.grooves.models import choose_model
from handful.grooves.pitch_map import PitchMap, written_pitches
from handful.grooves.strokes import likeliest, sampled, struck
from handful.grooves.taps import Taps, TapsInput, Timing, read_taps
from handful.grooves.tightening import tightened
from handful.media.midi_writing import midi_bytes
from handful.media.score import Part, Score

DEFAULT_TEMPERATURE, HOTTEST = 0.8, 5
MAX_VARIATIONS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Groove:
    """A drum performance. Made by `handful.groove`."""

    _taps: Taps
    _heard: Heard
    _threshold: float
    _inputs: tuple[PathLike, ...]
    temperature: float
    seed: int
    tighten: float

    def __repr__(self) -> str:
        return f"<Groove of {len(self._played)} hits from {len(self._taps.hits)} taps>"

    @property
    def hits(self) -> list[Hit]:
        return self._listed(self._played, VOICES)

    @property
    def taps(self) -> list[Hit]:
        return self._listed(self._taps.hits, ("tap",))

    @property
    def bpm(self) -> float:
        """The tempo that the drummer felt, in the middle of the taps."""
        return float(self._taps.clock.bpm_at(np.median(self._taps.hits.beats)))

    @property
    def bar_lines(self) -> list[float]:
        """In seconds, from the start to the end of the last bar."""
        return list(self._taps.clock.seconds_at(self._taps.bars()[0]).tolist())

    @property
    def beat_times(self) -> list[float]:
        """In seconds: where a foot would tap."""
        lines, bars = self._taps.bars()
        pulses = [np.arange(lines[n], lines[n + 1] - 1e-6, b.pulse) for n, b in enumerate(bars)]
        return list(self._taps.clock.seconds_at(np.concatenate(pulses)).round(6).tolist())

    def variations(self, count: int) -> list["Groove"]:
        """This performance, then those of the next seeds."""
        if not 1 <= count <= MAX_VARIATIONS:
            raise HandfulError(f"variations must be from 1 to {MAX_VARIATIONS}, not {count}")
        if count > 1 and not self.temperature:
            raise HandfulError("at temperature 0 every variation is the same")
        return [replace(self, seed=self.seed + number) for number in range(count)]

    def midi(self, pitches: PitchMap | None = None) -> bytes:
        """General MIDI drums on channel 10. `pitches` moves some: `{"kick": 35}`."""
        played, (clock, written) = self._played, (self._taps.clock, self._taps.written)
        beats = (
            played.beats if clock is written else written.beats_at(clock.seconds_at(played.beats))
        )
        velocities = np.rint(127 * played.velocities)
        columns = [beats, 0 * beats + STEP / 2, written_pitches(pitches)[played.voices], velocities]
        notes = np.stack([*columns, 0 * beats], axis=1)
        return midi_bytes(Score.of(notes, [Part("Drums", 0, True)], written.tempos, written.meters))

    def save(self, path: PathLike, *, pitches: PitchMap | None = None) -> None:
        """Writes `midi` to a file, which may not be one of the inputs."""
        self._write(path, self.midi(pitches))

    def save_audio(self, path: PathLike, *, kit: PathLike | None = None) -> None:
        """Writes a .wav or .mp3 file. `kit` is a soundfont, or a folder of samples."""
        from handful.grooves.playback import audio_bytes, choose_kit, rendered

        sampler, files = choose_kit(kit)
        check_not_input(path, files)
        samples = rendered(self.hits, self.bar_lines[-1], sampler)
        self._write(path, audio_bytes(samples, Path(path).suffix))

    def check_output(self, path: PathLike) -> None:
        check_not_input(path, self._inputs)

    def _write(self, path: PathLike, data: bytes) -> None:
        self.check_output(path)
        with atomic_write(path) as file:
            file.write(data)

    @functools.cached_property
    def _played(self) -> Hits:
        heard, rng = self._heard, np.random.default_rng(self.seed)
        if self.temperature:
            strokes = sampled(heard.expected, heard.tapped, heard.in_bar, self.temperature, rng)
        else:
            strokes = likeliest(heard.expected.strokes, heard.tapped, self._threshold)
        played = struck(
            strokes,
            heard.expected,
            heard.beats,
            heard.in_bar,
            heard.tapped,
            min(self.temperature, 1),
            rng,
        )
        return tightened(played, self._taps, self.tighten) if self.tighten else played

    def _listed(self, hits: Hits, names: tuple[str, ...]) -> list[Hit]:
        seconds = self._taps.clock.seconds_at(hits.beats).clip(0)
        columns = (
            seconds,
            self._taps.written.beats_at(seconds),
            hits.voices,
            127 * hits.velocities,
        )
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [Hit(time, beat, names[voice], round(level)) for time, beat, voice, level in rows]


def groove(
    taps: TapsInput,
    *,
    like: PathLike | Score | None = None,
    style: str | None = None,
    temperature: float = DEFAULT_TEMPERATURE,
    seed: int = 0,
    fill: bool = False,
    tighten: float = 0,
    bpm: float | None = None,
    meter: str | None = None,
    per_beat: int = 4,
    trim: bool = False,
    model: PathLike | None = None,
) -> Groove:
    """Drums for a MIDI file, a recording, text such as "x..x..X.", or (second, velocity) pairs.

    Every tap sounds when it was tapped. `fill` lets the drummer play between the taps, and
    `tighten` pulls everything that share of the way to the grid. `like` is drum MIDI to imitate.

    Example:
        handful.groove("taps.mid", like="drums.mid", temperature=0).save("out.mid")
    """
    for name, value, most in (("temperature", temperature, HOTTEST), ("tighten", tighten, 1)):
        if not 0 <= value <= most:
            raise HandfulError(f"{name} must be from 0 to {most}, not {value}")
    if seed < 0:
        raise HandfulError(f"seed must be 0 or more, not {seed}")
    drummer = choose_model(model)
    if like is not None and not drummer.imitates:
        raise HandfulError(f"the model {drummer.name} cannot imitate an example")
    read = read_taps(taps, Timing(bpm, meter, per_beat, trim))
    example = None if like is None else example_of(like)
    heard = listen(read, drummer, example, drummer.style_number(style), fill=bool(fill))
    inputs = tuple(x for x in (taps, like, model) if isinstance(x, str | os.PathLike))
    return Groove(read, heard, drummer.threshold, inputs, temperature, seed, tighten)


def groove_styles(model: PathLike | None = None) -> list[str]:
    """The names that `style` takes."""
    return list(choose_model(model).styles)
