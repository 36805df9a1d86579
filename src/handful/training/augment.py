"""Cheap changes to sound pictures, made afresh for every batch."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from handful.arrays import Floats, interpolation
from handful.encoders.sound_features import BANDS, COLUMNS


def augmented(pictures: Tensor, rng: Generator, strength: float) -> Tensor:
    """In place: a tilt over frequency and over time, a higher floor, and a stripe hidden."""
    count = len(pictures)
    over_bands = _curves(rng, count, BANDS, 7)[:, :, None] * 0.03
    over_time = _curves(rng, count, COLUMNS, 5)[:, None, :] * 0.02
    change = strength * (over_bands + over_time - 0.15 * rng.random((count, 1, 1)) ** 3)
    levels = pictures[:, :3]
    # Silence stays silent.
    levels.addcmul_((8 * levels).clamp_(max=1), _tensor(change)).clamp_(min=0)
    chance = 0.3 * strength
    bands, columns = _unmasked(rng, count, BANDS, chance), _unmasked(rng, count, COLUMNS, chance)
    pictures *= _tensor(bands[:, :, None] * columns[:, None, :])
    return pictures.contiguous(memory_format=torch.channels_last)


def _tensor(planes: Floats) -> Tensor:
    return torch.from_numpy(planes.astype(np.float32))[:, None]


def _curves(rng: Generator, count: int, length: int, knots: int) -> Floats:
    return (rng.normal(size=(count, knots)) @ interpolation(length, knots).T).astype(np.float32)


def _unmasked(rng: Generator, count: int, length: int, chance: float) -> Floats:
    width = rng.integers(7, size=(count, 1)) * (rng.random((count, 1)) < chance)
    offset = np.arange(length) - rng.integers(length, size=(count, 1))
    visible: Floats = ((offset < 0) | (offset >= width)).astype(np.float32)
    return visible
