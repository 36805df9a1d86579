"""Band powers over time, from which events are found."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from handful.arrays import Floats, Ints, sliding

RATE = 32_000
"""High enough to tell a hat from a snare by what lies above 8 kHz."""

BANDS = 48
SILENT_POWER = 1e-16

_BATCH_SAMPLES = 1 << 17
_BEND = 300
_CENTRES = np.geomspace(_BEND + 40, _BEND + 15_000, BANDS) - _BEND
BAND_WIDTHS = np.gradient(_CENTRES)


@functools.cache
def _taper_and_bank(size: int) -> tuple[Floats, Floats]:
    widths = np.maximum(BAND_WIDTHS, RATE / size)
    distances = np.abs(np.fft.rfftfreq(size, 1 / RATE)[:, None] - _CENTRES)
    taper = np.hanning(size + 1)[:-1]
    # A full-scale sine then has bands that sum to 1.
    bank = np.maximum(1 - distances / widths, 0) * (4 / np.square(taper).sum())
    return taper.astype(np.float32), bank.astype(np.float32)


def frames_at(samples: Floats, centres: Ints, size: int) -> Floats:
    """One row per centre. Past its ends, a recording stays at its first and last value."""
    starts = centres - size // 2
    if len(starts) and starts.min() >= 0 and starts.max() + size <= len(samples):
        return sliding_window_view(samples, size)[starts]
    return samples.take(starts[:, None] + np.arange(size), mode="clip")


def band_power(samples: Floats, centres: Ints, size: int) -> Floats:
    """The bands of a frame of `size` samples around each centre, along a new last axis."""
    taper, bank = _taper_and_bank(size)
    power, batch = np.empty((centres.size, BANDS), np.float32), _BATCH_SAMPLES // size
    for first in range(0, centres.size, batch):
        frames = frames_at(samples, centres.ravel()[first : first + batch], size)
        frames -= frames.mean(axis=1, keepdims=True)
        frames *= taper
        power[first : first + batch] = np.square(np.abs(np.fft.rfft(frames, norm="ortho"))) @ bank
    return power.reshape(*centres.shape, BANDS)


def decibels(power: Floats) -> Floats:
    level: Floats = 10 * np.log10(power + SILENT_POWER)
    return level


def running_max(rows: Floats, before: int, after: int) -> Floats:
    """The maximum over each row and its neighbours."""
    rows = np.pad(rows, [(before, after)] + [(0, 0)] * (rows.ndim - 1), "edge")
    return sliding(np.maximum, rows, before + after + 1)


def running_mean(rows: Floats, reach: int) -> Floats:
    """The mean over each row and `reach` rows on either side."""
    padded = np.pad(rows, [(reach, reach)] + [(0, 0)] * (rows.ndim - 1), "symmetric")
    # A cumulative sum would be shorter, but its rounding depends on where the rows start.
    total = np.zeros_like(rows)
    for shift in range(2 * reach + 1):
        total += padded[shift : shift + len(rows)]
    return total / (2 * reach + 1)
