"""A short drum take from the demo's library, with its first bars marked."""

from pathlib import Path

import numpy as np

from handful.files import atomic_write, write_text
from handful.media.audio import read_audio
from handful.media.encode import encode_audio
from handful.media.marks import Mark
from handful.media.spectra import RATE

DRUMS = {"k": "kick", "s": "snare", "h": "hat"}

_BARS = ("khshkksh", "khshhksh", "khskhksh", "khshkhss") * 2
_STEP_SECONDS, _MARKED_STEPS = 0.3, 12


def write_demo_take(samples: Path, take: Path) -> list[Mark]:
    """Also writes the marks beside it, as Audacity labels in `marks.txt`."""
    rng, steps = np.random.default_rng(0), [DRUMS[step] for step in "".join(_BARS)]
    mix, marks = np.zeros(round((len(steps) * _STEP_SECONDS + 2) * RATE)), []
    for number, drum in enumerate(steps):
        files = sorted(samples.glob(f"{drum}-*"))
        hit = read_audio(files[rng.integers(len(files))], RATE)[:RATE]
        second = round(0.5 + number * _STEP_SECONDS + rng.normal(0, 0.008), 3)
        mix[round(second * RATE) :][: len(hit)] += rng.uniform(0.4, 0.8) * hit
        marks += [Mark(second, second, drum)] * (number < _MARKED_STEPS)
    with atomic_write(take) as file:
        file.write(encode_audio(mix, RATE))
    write_text(
        take.with_name("marks.txt"), "".join(f"{m.start}\t{m.end}\t{m.label}\n" for m in marks)
    )
    return marks
