"""Vectors to points on a plane: t-SNE (van der Maaten and Hinton, 2008), exact and repeatable."""

import numpy as np

from handful.arrays import Floats, softmax, squared_distances, unit

_PERPLEXITY, _STEPS, _EARLY_STEPS = 25, 400, 100
_LANDMARKS, _AXES, _NEIGHBOURS, _BLOCK = 700, 64, 6, 4096
_SAME_ISLAND = 0.06


def flatten(vectors: Floats) -> Floats:
    """Coordinates from 0 to 1. Time and memory grow with the square of the count."""
    centred = vectors - vectors.mean(axis=0)
    attraction = _affinities(squared_distances(centred, centred)).astype(np.float32)
    principal = np.linalg.eigh(centred @ centred.T)[1][:, -2:]
    points = (1e-3 * principal * len(vectors) ** 0.5).astype(np.float32)
    velocity = np.zeros_like(points)
    for step in range(_STEPS):
        exaggeration = 6 if step < _EARLY_STEPS else 1
        closeness = 1 / (1 + squared_distances(points, points))
        np.fill_diagonal(closeness, 0)
        force = (exaggeration * attraction - closeness / closeness.sum()) * closeness
        pull = force @ points - force.sum(axis=1, keepdims=True) * points
        velocity = 0.8 * velocity + len(points) / exaggeration * pull
        points += velocity
    scaled: Floats = (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-9)
    return scaled


def flatten_library(vectors: Floats) -> Floats:
    """As `flatten`, in linear time: a sample is laid out, and the rest go beside their likes."""
    if len(vectors) < 4:
        return np.array([[0.5, 0.2], [0.2, 0.8], [0.8, 0.8]])[: len(vectors)]
    sample = np.random.default_rng(0).permutation(len(vectors))[:_LANDMARKS]
    landmarks = unit(vectors[sample])
    axes = np.linalg.svd(landmarks - landmarks.mean(axis=0), full_matrices=False)[2][:_AXES].T
    landmarks = landmarks @ axes
    places = flatten(landmarks)
    blocks = (unit(vectors[at : at + _BLOCK]) @ axes for at in range(0, len(vectors), _BLOCK))
    points = np.concatenate([_beside(block, landmarks, places) for block in blocks])
    points[sample] = places
    return points


def _beside(vectors: Floats, landmarks: Floats, places: Floats) -> Floats:
    distances = squared_distances(vectors, landmarks)
    count = min(_NEIGHBOURS, len(landmarks))
    near = np.argpartition(distances, count - 1, axis=1)[:, :count]
    # A plain mean of neighbours on two islands would fall in the sea between them.
    apart = np.square(places[near] - places[distances.argmin(axis=1), None]).sum(axis=2)
    weights = np.exp(-apart / _SAME_ISLAND**2) / (np.take_along_axis(distances, near, 1) + 1e-9)
    points: Floats = np.einsum("ij,ijk->ik", weights, places[near]) / weights.sum(axis=1)[:, None]
    return points


def _affinities(distances: Floats) -> Floats:
    """Each point's neighbours, with a reach found by bisection so that all have equally many."""
    count = len(distances)
    distances = distances / (distances.mean() + 1e-30) + 1e9 * np.eye(count)
    wanted = np.log(min(_PERPLEXITY, count / 3))
    log_sharpness = np.zeros((count, 1))
    for stride in 8 * 0.5 ** np.arange(12):
        shares = softmax(-distances * np.exp(log_sharpness))
        entropy = -(shares * np.log(shares + 1e-30)).sum(axis=1, keepdims=True)
        log_sharpness += stride * np.sign(entropy - wanted)
    joint: Floats = (shares + shares.T) / (2 * count)
    return joint
