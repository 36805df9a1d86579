"""A short drum take with its first bars marked, for `handful demo`."""

from pathlib import Path

import numpy as np

from handful.files import atomic_write, write_text
from handful.media.audio import read_audio
from handful.media.encode import encode_audio

_RATE, _EIGHTH, _BARS, _MARKED_BARS = 44_100, 0.3, 8, 3
_PATTERNS = {
    "kick": ("x...x...", "x...xx.."),
    "snare": ("..x...x.", "..x...x."),
    "hat": ("xx.x.x.x", ".xxxx..x"),
}


def write_demo_take(examples: Path, folder: Path) -> tuple[Path, Path]:
    """Plays the library's drums. Returns the recording, and its Audacity labels."""
    rng, marks = np.random.default_rng(0), []
    mix = rng.normal(0, 1e-4, round((8 * _BARS * _EIGHTH + 2) * _RATE))
    for name, bars in _PATTERNS.items():
        sound = read_audio(examples / name / f"{name}-1.wav", _RATE)[_RATE // 100 :]
        for step, sign in enumerate("".join(bars) * (_BARS // len(bars))):
            if sign == "x":
                second = 0.3 + step * _EIGHTH + rng.normal(0, 0.005)
                mix[round(second * _RATE) :][: len(sound)] += rng.uniform(0.3, 0.5) * sound
                marks += [(second, name)] * (step < 8 * _MARKED_BARS)
    take, labels = folder / "take.wav", folder / "marks.txt"
    with atomic_write(take) as file:
        file.write(encode_audio(mix, _RATE))
    write_text(labels, "".join(f"{at:.3f}\t{at:.3f}\t{name}\n" for at, name in sorted(marks)))
    return take, labels
