"""A recording's separate sounds, told by the pauses between them."""

import numpy as np

from handful.arrays import Floats
from handful.media.spectra import RATE
from handful.media.stretches import merged

STEP = RATE // 100

_RANGE = 1 / 1000


def short_power(samples: Floats) -> Floats:
    """The power of each `STEP` samples."""
    padded = np.pad(samples, (0, STEP - len(samples) % STEP))
    power: Floats = np.square(padded).reshape(-1, STEP).mean(axis=1)
    return power


def sounds_between_pauses(
    power: Floats, *, floor: float, pause: float, faintest: float
) -> list[tuple[float, float]]:
    """Each one's start and end in seconds, from the `short_power`.

    A pause stays under `floor`. A sound peaks at no less than the share `faintest` of the loudest.
    """
    steps = np.flatnonzero(power >= max(power.max() * _RANGE, floor)).tolist()
    gap = round(pause * RATE / STEP)
    return [
        (first * STEP / RATE, (last - gap + 1) * STEP / RATE)
        for first, last in merged((step, step + gap) for step in steps)
        if power[int(first) : int(last)].max() >= faintest * power.max()
    ]
