"""Hits to sound: on the built-in kit, on a soundfont, or on a user's own samples."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from handful.arrays import Floats
from handful.errors import HandfulError
from handful.files import PathLike, user_path
from handful.grooves.hits import Hit
from handful.grooves.kit import CLOSED, OPEN, PEDAL, VOICES
from handful.grooves.playback import synthesis
from handful.grooves.playback.synthesis import RATE
from handful.media.encode import encode_audio

Sampler = Callable[[int, int], Floats]
"""A voice and a velocity to the sound of that hit, before the velocity sets its level."""

MAX_SECONDS = 3600
CODECS = {".wav": "pcm_s16le", ".mp3": "libmp3lame"}

# At 44.1 kHz, the encoder in PyAV 19.2 fails to finish a file of 128 or 160 kbit/s.
_BIT_RATE = 192_000
_CHOKE = np.exp(-np.arange(RATE // 10) / (0.012 * RATE)).astype(np.float32)
_HATS = [VOICES[voice] for voice in (CLOSED, OPEN, PEDAL)]


def choose_kit(kit: PathLike | None) -> tuple[Sampler, list[Path]]:
    """With the files that it reads."""
    if kit is None:
        return synthesis.sound, []
    if (path := user_path(kit)).is_dir():
        from handful.grooves.playback.samples import SampleKit

        samples = SampleKit(path)
        return samples.sound, samples.files
    from handful.grooves.playback.soundfont import SoundFontKit

    return SoundFontKit(path).sound, [path]


def rendered(hits: Sequence[Hit], seconds: float, sampler: Sampler = synthesis.sound) -> Floats:
    """Mono, at least `seconds` long, and longer if the last hits still ring."""
    if seconds > MAX_SECONDS:
        raise HandfulError(
            f"audio is limited to an hour, and this lasts {seconds / 60:.0f} minutes"
        )
    sound_of, placed, next_hat = functools.cache(sampler), [], np.inf
    for hit in reversed(hits):
        start = round(hit.time * RATE)
        sound = (
            synthesis.tick()
            if hit.drum == "tap"
            else sound_of(VOICES.index(hit.drum), hit.velocity)
        )
        if hit.drum == VOICES[OPEN] and _CHOKE.size < next_hat - start < len(sound):
            # The next stroke on the hi-hat stops it ringing.
            cut = int(next_hat - start)
            tail = sound[cut : cut + len(_CHOKE)]
            sound = np.concatenate([sound[:cut], tail * _CHOKE[: len(tail)]])
        next_hat = start if hit.drum in _HATS else next_hat
        placed.append((start, sound, (hit.velocity / 127) ** 1.6))
    mix = np.zeros(max([round(seconds * RATE), *(at + len(s) for at, s, _ in placed)]), np.float32)
    for start, sound, gain in placed:
        mix[start : start + len(sound)] += gain * sound
    mix *= 0.89 / max(mix.max(initial=0), -mix.min(initial=0), 0.3)
    return mix


def audio_bytes(samples: Floats, suffix: str, bit_rate: int = _BIT_RATE) -> bytes:
    if suffix.lower() not in CODECS:
        raise HandfulError(f"audio is written as .wav or .mp3, not as {suffix or 'that'}")
    return encode_audio(samples, RATE, CODECS[suffix.lower()], bit_rate)
