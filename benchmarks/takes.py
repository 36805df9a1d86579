"""Recordings whose events are known: read from label files, rendered or mixed."""

import csv
import io
import itertools
import zipfile
from dataclasses import dataclass

import numpy as np
import soundfile
import soxr
import symusic
from tinysoundfont import _tinysoundfont as engine

from handful.training.corpus import effects as fx
from handful.training.corpus import textures

RATE = 32_000
SECONDS = 35
LONE_SECONDS = 0.6

_KEYS = {"kick": (36,), "snare": (37, 38, 40), "hat": (22, 26, 42, 44, 46)}
_CLASS_OF_KEY = {key: label for label, keys in _KEYS.items() for key in keys}
_GENERAL_MIDI = {22: 42, 26: 46, 58: 43}
_FONTS = ("FluidR3_GM", "MuseScore_General_Full", "sf_GMbank")
_KITS = (0, 8, 16, 24, 25, 32)
_AUDIBLE_VELOCITY = 30


@dataclass(frozen=True)
class Take:
    name: str
    samples: np.ndarray
    events: list[tuple[float, float, str]]


def read(path):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, RATE)


def recorded(folder):
    for path in sorted(folder.glob("*.ogg")):
        rows = (line.split("\t") for line in path.with_suffix(".txt").read_text().splitlines())
        yield Take(path.stem, read(path), sorted((float(a), float(b), c) for a, b, c in rows))


def _noise(rng, length, slope):
    spectrum = np.fft.rfft(rng.normal(size=length))
    noise = np.fft.irfft(spectrum / (20 + np.fft.rfftfreq(length, 1 / RATE)) ** slope, length)
    return noise / noise.std()


def _in_a_room(rng, samples):
    time = np.arange(RATE // 2) / RATE
    echoes = rng.normal(size=len(time)) * np.exp(-time / rng.uniform(0.02, 0.1))
    echoes *= 10 ** (rng.uniform(-24, -8) / 20) / np.linalg.norm(echoes)
    echoes[0] = 1
    size = 1 << (len(samples) + len(time)).bit_length()
    heard = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(echoes, size))[: len(samples)]
    hiss = _noise(rng, len(heard), 0.5) * 10 ** (rng.uniform(-75, -55) / 20)
    return (0.8 * (heard / np.abs(heard).max() + hiss)).astype(np.float32)


def _performances(data, rng):
    """Each is a list of (time, key, velocity), with its seconds per beat."""
    with zipfile.ZipFile(data / "groove-v1.0.0-midionly.zip") as archive:
        rows = csv.DictReader(io.StringIO(archive.read("groove/info.csv").decode()))
        beats = [r for r in rows if r["split"] == "train" and float(r["duration"]) > SECONDS]
        for row in rng.permutation(beats):
            score = symusic.Score.from_midi(archive.read(f"groove/{row['midi_filename']}"))
            notes = sorted(
                (note.time + 0.1, note.pitch, note.velocity)
                for note in score.to("second").tracks[0].notes
                if note.time < SECONDS - 1 and note.velocity >= _AUDIBLE_VELOCITY
            )
            labels = [_CLASS_OF_KEY.get(key) for _, key, _ in notes]
            if min(map(labels.count, _KEYS)) >= 20:
                yield notes, 60 / float(row["bpm"])


def _played(font, bank, program, notes):
    """`notes` are (time, key, velocity); a velocity of 0 ends a note."""
    samples, done = np.zeros(SECONDS * RATE, np.float32), 0
    for time, key, velocity in [*sorted(notes), (SECONDS, 0, 0)]:
        if (position := min(int(time * RATE), len(samples))) > done:
            font.render(samples[done:position].data.cast("B"))
            done = position
        font.note_on(bank, program, key, velocity / 127)
    font.reset()
    font.render(np.zeros(RATE, np.float32).data.cast("B"))
    return samples / samples.std()


def _band(font, rng, beat):
    """A bass, a chord instrument and a tune, which change chord each bar."""
    roots = rng.choice([0, 2, 5, 7, 9], 100)
    parts = [(range(32, 40), 36, 1, 0.6), (range(31), 55, 3, 0.35), (range(56, 80), 67, 1, 0.5)]
    for programs, lowest, voices, density in parts:
        notes, steps = [], np.flatnonzero(rng.random(int(2 * SECONDS / beat)) < density)
        for step, following in itertools.pairwise(steps):
            for interval in rng.choice([0, 4, 7, 12], voices, replace=False):
                key = int(lowest + roots[step // 8] + interval)
                notes.append((0.1 + step * beat / 2, key, int(rng.integers(70, 110))))
                notes.append((0.08 + following * beat / 2, key, 0))
        yield _played(font, 0, int(rng.choice(programs)), notes)


def _after_a_sound_check(rng, notes):
    """Five lone hits of each class, drawn from the performance, and then the performance."""
    lone = [
        hit
        for keys in _KEYS.values()
        for hit in rng.permutation([note[1:] for note in notes if note[1] in keys])[:5].tolist()
    ]
    start = (len(lone) + 1) * LONE_SECONDS
    check = [(0.1 + n * LONE_SECONDS, *hit) for n, hit in enumerate(lone)]
    return check + [(start + time, *hit) for time, *hit in notes if start + time < SECONDS - 1]


def rendered(data, soundfonts, count, seed, with_band=False, sound_check=False):
    """Groove MIDI performances through General MIDI kits. A band is as loud as the drums."""
    rng = np.random.default_rng(seed)
    performances = _performances(data, rng)
    for name in _FONTS:
        font = engine.SoundFont(str(soundfonts / f"{name}.sf2"))
        font.set_output(engine.OutputMode.Mono, RATE, 0)
        for _ in range(count // len(_FONTS)):
            notes, beat = next(performances)
            notes = _after_a_sound_check(rng, notes) if sound_check else notes
            kit = int(rng.choice(_KITS))
            hits = [(time, _GENERAL_MIDI.get(key, key), velocity) for time, key, velocity in notes]
            samples = _played(font, 128, kit, hits)
            if with_band:
                samples = samples + sum(_band(font, rng, beat)) / np.sqrt(3)
            events = [(time, time, _CLASS_OF_KEY.get(key, "other")) for time, key, _ in notes]
            yield Take(f"{name} {kit}", _in_a_room(rng, samples), events)


def _add(track, sound, time):
    part = track[int(time * RATE) :][: len(sound)]
    part += sound[: len(part)]


def _from_its_start(sound):
    sound = fx.levelled(sound)
    return sound[max(0, np.argmax(np.abs(sound) > 0.1) - RATE // 500) :]


def _mouth_sound(rng, low, high, ring, hum):
    """A burst of breath, perhaps voiced, that comes out differently each time."""
    shape = fx.band(low, high) + fx.resonances(rng, 5, 20)

    def play():
        fade = textures.near(rng, ring, 0.35)
        time = fx.clock(6 * fade)
        level = fx.decay(time, fade) * (1 - fx.decay(time + 1e-4, fx.log_uniform(rng, 5e-4, 8e-3)))
        breath = fx.filtered(fx.noise(rng, len(time)) * level, shape + fx.resonances(rng, 4, 10))
        pitch = textures.near(rng, hum or 1, 0.12) * (1 + fx.decay(time, 0.02))
        voice = fx.tone(rng, pitch, np.arange(1.0, 20) ** -2) * level
        sound = fx.mixed((breath, 1), (voice, textures.near(rng, 2, 0.5) if hum else 0))
        return soxr.resample(sound, fx.RATE, RATE)

    return play


def _mouth(rng):
    draw = rng.uniform
    return {
        "kick": _mouth_sound(rng, 40, draw(300, 1500), draw(0.02, 0.06), draw(55, 110)),
        "snare": _mouth_sound(rng, draw(300, 1500), draw(2500, 7000), draw(0.02, 0.08), 0),
        "hat": _mouth_sound(rng, draw(2500, 6000), 12_000, draw(0.01, 0.04), 0),
        "other": _mouth_sound(rng, draw(150, 1500), draw(1500, 4000), 0.05, rng.choice([0, 140])),
    }


def _body(rng, data):
    def player(folder):
        hits = [_from_its_start(read(path)) for path in sorted(folder.iterdir())]
        return lambda: soxr.resample(hits[rng.integers(len(hits))], rng.normal(RATE, 900), RATE)

    folders = sorted((data / "training-sounds" / "body-percussion").iterdir())
    return dict(zip([*_KEYS, "other"], map(player, rng.permutation(folders)), strict=False))


def one_at_a_time(data, count, seed):
    """Synthetic mouth sounds and recorded body percussion, in turn, with unmarked sounds."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        name, players = ("body", _body(rng, data)) if number % 2 else ("mouth", _mouth(rng))
        gains = dict(zip(players, [1, 0.8, rng.uniform(0.15, 0.6), 0.4], strict=True))
        samples, events = np.zeros(SECONDS * RATE), []
        time, step = 0.2, rng.uniform(0.12, 0.22)
        while time < SECONDS - 1:
            label = str(rng.choice(list(players), p=[0.27, 0.2, 0.33, 0.2]))
            _add(samples, players[label]() * textures.near(rng, gains[label], 0.35), time)
            events.append((time, time, label))
            time += step * rng.choice([1, 1, 2]) + rng.normal(0, 0.008)
        yield Take(f"{name} {number}", _in_a_room(rng, samples), events)


def _sounding_part(sound, longest):
    """From where a clip first comes within 20 dB of its peak, to where it first rests."""
    step = RATE // 50
    power = np.square(sound[: len(sound) // step * step]).reshape(-1, step).mean(axis=1)
    loud = np.flatnonzero(power > power.max() / 100)
    last = loud[np.argmax(np.diff(loud, append=1 << 30) > 15)]
    part = sound[loud[0] * step : (last + 1) * step][: int(longest * RATE)]
    fade = np.minimum(1, np.minimum(np.arange(len(part)), np.arange(len(part))[::-1]) / step)
    return part * fade / np.sqrt(np.mean(part**2))


def _soundscape(rng, name, players, strangers):
    """Fourteen events of each class and of strangers, 6 to 20 dB above noise, some overlapping."""
    labels = np.concatenate([rng.permutation([*players, "other"]) for _ in range(14)]).tolist()
    samples, events, time = _noise(rng, 330 * RATE, rng.uniform(0.4, 0.9)), [], 1.0
    for previous, label in zip(["", *labels], labels, strict=False):
        play = players.get(label) or strangers[rng.integers(len(strangers))]
        sound = _sounding_part(play(), rng.uniform(1.5, 4))
        if previous and previous != label and rng.random() < 0.15:
            time = (events[-1][0] + events[-1][1]) / 2
        _add(samples, sound * 10 ** (rng.uniform(6, 20) / 20), time)
        events.append((time, time + len(sound) / RATE, label))
        time = max(end for _, end, _ in events) + rng.uniform(0.8, 2.5)
    return Take(name, 0.8 * fx.levelled(samples[: int(time * RATE)]), events)


def everyday_soundscapes(data, count, seed):
    """Three kinds are sought, and every event comes from a different source recording."""
    rng = np.random.default_rng(seed)
    folders = sorted(path for path in (data / "sounds" / "everyday").iterdir() if path.is_dir())

    def player(folder):
        paths = iter(rng.permutation(sorted(folder.iterdir())))
        return lambda: read(next(paths))

    for _ in range(count):
        chosen = rng.permutation(folders)
        players = {folder.name: player(folder) for folder in chosen[:3]}
        yield _soundscape(rng, ", ".join(players), players, list(map(player, chosen[3:])))


def synthetic_soundscapes(count, seed):
    """Animal calls, motors and weather, from the synthesisers of the training corpus."""
    rng = np.random.default_rng(seed)

    def player(kind):
        play = kind(rng)
        return lambda: soxr.resample(play(), fx.RATE, RATE)

    kinds = [textures.call, textures.call, textures.motor, textures.wash, textures.crackle]
    for number in range(count):
        players = {f"sound {n}": player(kinds[rng.integers(len(kinds))]) for n in range(3)}
        yield _soundscape(rng, f"scape {number}", players, list(map(player, kinds)))
