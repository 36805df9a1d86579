"""What both detectors share: kernel ridge regression on "is this class here?", and its result."""

from typing import NamedTuple

import numpy as np

from handful.arrays import Floats, squared_distances

_STEEPNESS = 9.0


class Found(NamedTuple):
    """Seconds into a stretch's samples."""

    start: float
    end: float
    label: str
    confidence: float
    loudness: float


class Scorer:
    """Scores near 1 where the targets are 1, and near 0 far from every row, as a stranger is."""

    def __init__(self, rows: Floats, targets: Floats, ridges: Floats, width: float) -> None:
        self._rows, self._width = rows, width
        system = _kernel(rows, rows, width) + np.diag(ridges)
        self._weights = np.linalg.solve(system, targets).astype(np.float32)

    def __call__(self, queries: Floats) -> Floats:
        scores: Floats = _kernel(queries, self._rows, self._width) @ self._weights
        return scores


def held_out_scores(rows: Floats, targets: Floats, ridges: Floats, width: float) -> Floats:
    """Each row's score from all the other rows."""
    inverse = np.linalg.inv(_kernel(rows, rows, width) + np.diag(ridges))
    scores: Floats = targets - inverse @ targets / np.diag(inverse)
    return scores


def confidence(margins: Floats) -> Floats:
    """From how far scores lie above their threshold."""
    shares: Floats = 1 / (1 + np.exp(-_STEEPNESS * margins))
    return shares


def _kernel(queries: Floats, rows: Floats, width: float) -> Floats:
    # The clip keeps far pairs out of denormal numbers, which are very slow.
    kernel: Floats = np.exp(-np.minimum(squared_distances(queries, rows) / max(width, 1e-12), 30))
    return kernel
