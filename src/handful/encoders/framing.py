"""A drawing's ink to the square that a network reads, whatever its size, place and pen."""

import functools
import math

import numpy as np

from handful.arrays import Floats
from handful.encoders.ink import Bytes

SIDE = 48
FILL = 0.875
"""The share of the square that a drawing's longer edge takes."""

_THINNEST = 1.5 / SIDE


def framed(depth: Bytes, side: int = SIDE) -> Floats | None:
    """The drawing alone, centred in a square, with thin lines made as bold as a pen's."""
    levels, ones = depth.astype(np.float32), np.ones(max(depth.shape), np.float32)
    # Products are several times quicker than sums along an axis.
    rows, columns = levels.dot(ones[: depth.shape[1]]), ones[: len(depth)].dot(levels)
    totals = rows.cumsum(), columns.cumsum()
    if not (amount := float(totals[0][-1])):
        return None
    shares = np.array((0.015 * amount, 0.985 * amount), np.float32)
    (top, bottom), (left, right) = (total.searchsorted(shares).tolist() for total in totals)
    # Specks far from the bulk of the ink are left out.
    reach = max(bottom - top, right - left) // 2 + 2
    kept = _inked(rows, top - reach, bottom + reach), _inked(columns, left - reach, right + reach)
    drawing = levels[kept].copy()

    longest = max(drawing.shape)
    (y, down), (x, across) = (_scaling(length, longest, side) for length in drawing.shape)
    line_width = 2.5 * amount / _outline(drawing) * FILL * side / longest
    small = down.dot(drawing).dot(across.T)
    small *= max(1, _THINNEST * side / line_width) / 255
    square = np.zeros((side, side), np.float32)
    square[y, x] = small.clip(max=1, out=small)
    return square


def _inked(profile: Floats, start: int, end: int) -> slice:
    start = max(start, 0)
    inked = profile[start:end].nonzero()[0]
    return slice(start + int(inked[0]), start + int(inked[-1]) + 1)


def _outline(drawing: Floats) -> float:
    """The length of the ink's edges: four for each pixel, less those that neighbours share."""
    shared = np.minimum(drawing[1:], drawing[:-1]).sum()
    shared += np.minimum(drawing[:, 1:], drawing[:, :-1]).sum()
    return float(4 * drawing.sum() - 2 * shared)


def _scaling(length: int, longest: int, side: int) -> tuple[slice, Floats]:
    """Where one edge of a drawing lands in the square, and the weights that take it there."""
    weights = _bilinear(longest, side, length % 2)
    # A border of whole output pixels keeps what the filter spreads past the drawing's edge.
    margin = max(0, side // 2 - math.ceil(length * FILL * side / longest / 2) - 1)
    place, first = slice(margin, side - margin), (weights.shape[1] - length) // 2
    return place, weights[place, first : first + length]


@functools.lru_cache(maxsize=160)
def _bilinear(longest: int, side: int, odd: int) -> Floats:
    """A row for each pixel of the square, over an even or odd number of the drawing's."""
    step = longest / (FILL * side)
    support = max(step, 1)
    count = 2 * math.ceil(side * step / 2 + support) + odd
    centres = (np.arange(side, dtype=np.float32) - (side - 1) / 2) * step + (count - 1) / 2
    weights = (support - np.abs(np.arange(count, dtype=np.float32) - centres[:, None])).clip(0)
    normalised: Floats = weights / weights.sum(axis=1, keepdims=True)
    return normalised
