"""Array types, and the small vector operations that every layer needs."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]


def unit(vectors: Floats) -> Floats:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    lengths = np.square(rows).sum(axis=1)[:, None] + np.square(columns).sum(axis=1)
    distances: Floats = np.maximum(lengths - 2 * rows @ columns.T, 0)
    return distances


def one_hot(labels: Ints) -> Floats:
    return np.eye(labels.max() + 1)[labels]


def class_means(vectors: Floats, labels: Ints) -> Floats:
    members = one_hot(labels)
    means: Floats = members.T @ vectors / members.sum(axis=0)[:, None]
    return means


def sliding(pick: np.ufunc, rows: np.ndarray, window: int) -> np.ndarray:
    """The `np.maximum` or `np.minimum` over each whole run of `window` rows, by doubling."""
    covered = 1
    while step := min(covered, window - covered):
        rows, covered = pick(rows[step:], rows[:-step]), covered + step
    return rows


def interpolation(length: int, knots: int) -> Floats:
    """Weights, shaped length x knots, that join evenly spaced knots by straight lines."""
    distances = np.linspace(0, knots - 1, length)[:, None] - np.arange(knots)
    weights: Floats = np.maximum(0, 1 - np.abs(distances))
    return weights
