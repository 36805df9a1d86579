"""A library's vectors in few dimensions, with their lengths and angles to the examples intact.

Most methods see only those. One axis per example and one for the rest of a vector's length then
give the same answers as hundreds of axes, and a new example costs one pass over the library.
"""

import numpy as np

from handful.arrays import Floats

_NEGLIGIBLE = 1e-5
_SPARE_AXES = 32


class Subspace:
    def __init__(self, length: int) -> None:
        self._axes = np.zeros((0, length))
        self._places = np.zeros((0, 0), np.float32)
        self._squares = np.zeros(0, np.float32)

    def cover(self, library: Floats, examples: Floats) -> Floats:
        """The examples in this space, grown to hold them. `library` may only gain rows."""
        if len(self._axes) > 2 * len(examples) + _SPARE_AXES:
            self._axes, self._places = self._axes[:0], self._places[:0]
        if len(fresh := library[len(self._squares) :]):
            self._places = np.hstack([self._places, self._axes.astype(np.float32) @ fresh.T])
            self._squares = np.append(self._squares, np.einsum("ij,ij->i", fresh, fresh))
        if len(axes := self._missing_axes(examples.astype(np.float64))):
            self._axes = np.vstack([self._axes, axes])
            self._places = np.vstack([self._places, axes.astype(np.float32) @ library.T])
        return np.column_stack([examples @ self._axes.T, np.zeros(len(examples))])

    def rows(self, start: int, end: int) -> Floats:
        places = self._places[:, start:end]
        rest = self._squares[start:end] - np.einsum("ij,ij->j", places, places)
        rows: Floats = np.ascontiguousarray(np.vstack([places, np.sqrt(rest.clip(0))]).T)
        return rows

    def _missing_axes(self, examples: Floats) -> Floats:
        least = _NEGLIGIBLE * np.linalg.norm(examples, axis=1).max()
        outside = examples - examples @ self._axes.T @ self._axes
        outside = outside[np.linalg.norm(outside, axis=1) > least]
        if not len(outside):
            return examples[:0]
        _, sizes, axes = np.linalg.svd(outside, full_matrices=False)
        missing: Floats = axes[sizes > least]
        return missing
