"""A recording's steady background, step by step, and the moments that stand out from it."""

import numpy as np

from handful.arrays import Floats
from handful.media.spectra import (
    BAND_WIDTHS,
    RATE,
    SILENT_POWER,
    band_power,
    running_max,
    running_mean,
)

STEPS_PER_SECOND, _FRAMES_PER_STEP, _FRAME = 20, 4, 1024
STEP = RATE // STEPS_PER_SECOND
_RANGE_DB = 50
# By this share, a band of steady noise varies between readings of three steps.
_JITTER = ((3 / STEPS_PER_SECOND * np.maximum(BAND_WIDTHS, 40)) ** -0.5).astype(np.float32)
# F is flat around this on synthetic soundscapes (benchmarks/takes.py).
_STANDS_OUT = 6


def step_frames(samples: Floats) -> Floats:
    """Steps x frames x bands."""
    offsets = np.arange(_FRAMES_PER_STEP) * (STEP // _FRAMES_PER_STEP) - 3 * STEP // 8
    return band_power(samples, np.arange(0, len(samples), STEP)[:, None] + offsets, _FRAME)


def stands_out(power: Floats, floor: Floats) -> np.ndarray:
    return np.asarray((running_mean(power, 1) > floor * (1 + _STANDS_OUT * _JITTER)).any(axis=1))


def background(power: Floats, context_seconds: int) -> Floats:
    """Each band's level without what lasts under 2/3 of the context: a morphological opening."""
    reach = context_seconds * STEPS_PER_SECOND // 3
    steady = np.pad(running_mean(power, 5), [(2 * reach, 2 * reach), (0, 0)], "symmetric")
    lowest = -running_max(-steady, reach, reach)
    floor = running_max(lowest, reach, reach)[2 * reach : -2 * reach]
    loudest = running_max(power.max(axis=1), reach, reach)[:, None]
    # The lowest of many readings lies under their mean.
    level: Floats = (1 + 1.2 * _JITTER) * floor + loudest * 10 ** (-_RANGE_DB / 10) + SILENT_POWER
    return level
