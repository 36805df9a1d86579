"""Changes of hand and pen for drawings, made afresh for every batch."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from handful.arrays import Floats, Ints, interpolation
from handful.encoders.framing import FILL, SIDE

ORIENTATIONS = 8

_TURNS = np.array([np.linalg.matrix_power([[0, -1], [1, 0]], turns) for turns in range(4)])
_ORIENTATIONS = np.concatenate([_TURNS, _TURNS * [1, -1]])
_WORKING_SIDE = 56


def warped(drawings: Tensor, orientations: Ints, rng: Generator, strength: float) -> Tensor:
    """Turned or mirrored, slanted, bent and framed again, some with a bolder or finer pen."""
    count = len(drawings)
    amount = strength * rng.random((count, 1, 1)) ** 0.5
    tilt = rng.normal(0, 0.08, (count, 1, 1)) * [[0, 1], [-1, 0]]
    slant = np.eye(2) + amount * (rng.normal(0, 0.12, (count, 2, 2)) + tilt)
    corners = np.stack(np.meshgrid(*[np.linspace(-1.25, 1.25, 5)] * 2))
    mesh = np.einsum("nij,jyx->niyx", _ORIENTATIONS[orientations] @ slant, corners)
    mesh += amount[..., None] * rng.normal(0, 0.06, mesh.shape)
    bent = _sampled(drawings, mesh, _WORKING_SIDE)

    # Across, then down: the middle of the ink and half its extent, from -1 to 1.
    inked = np.stack([(bent.amax(axis)[:, 0] > 0.25).numpy() for axis in (2, 3)], axis=1)
    first, last = inked.argmax(2), _WORKING_SIDE - 1 - inked[..., ::-1].argmax(2)
    middle = (first + last) / (_WORKING_SIDE - 1) - 1 + rng.normal(0, 0.015, (count, 2))
    half = (last - first).max(1) / (_WORKING_SIDE - 1) / FILL * rng.normal(1, 0.02, count)
    square = np.stack(np.meshgrid([-1, 1], [-1, 1]))
    result = _sampled(bent, middle[..., None, None] + half[:, None, None, None] * square, SIDE)

    bold = torch.from_numpy(np.flatnonzero(rng.random(count) < 0.25 * strength))
    result[bold] = functional.avg_pool2d(result[bold], 3, 1, 1) * 1.6
    floor = rng.uniform(0, 0.3, (count, 1, 1, 1)) * (rng.random((count, 1, 1, 1)) < 0.5)
    gain = rng.uniform(1.1, 1.8, (count, 1, 1, 1)) / (1 - floor)
    return result.sub_(_tensor(floor)).mul_(_tensor(gain)).clamp_(0, 1)


def _tensor(array: Floats) -> Tensor:
    return torch.from_numpy(array.astype(np.float32))


def _sampled(drawings: Tensor, mesh: Floats, side: int) -> Tensor:
    """`mesh` says, at a few evenly spaced places in the result, where in the drawing to look."""
    hats = _tensor(interpolation(side, mesh.shape[-1]))
    grid = (hats @ _tensor(mesh) @ hats.T).permute(0, 2, 3, 1)
    return functional.grid_sample(drawings, grid, align_corners=True)
