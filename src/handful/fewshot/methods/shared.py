"""Steps that several methods take."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from handful.arrays import Floats, Ints, unit

Scorer = Callable[[Floats], Floats]
"""Queries to logits, one column per class."""

Fit = Callable[[Floats, Ints], Scorer]


@dataclass(frozen=True)
class Solved:
    """A scorer that also knows, without fitting again, each example's logits when left out."""

    score: Scorer
    held_out: Callable[[], Floats]

    def __call__(self, queries: Floats) -> Floats:
        return self.score(queries)


def on_sphere(fit: Fit) -> Fit:
    """Gives a method vectors that are centred on the examples and scaled to length 1."""

    @functools.wraps(fit)
    def fit_on_sphere(examples: Floats, labels: Ints) -> Scorer:
        centre = examples.mean(axis=0)
        score = fit(unit(examples - centre), labels)

        def centred(queries: Floats) -> Floats:
            return score(unit(queries - centre))

        return Solved(centred, score.held_out) if isinstance(score, Solved) else centred

    return fit_on_sphere


def tuned_directions(
    prototypes: Floats,
    vectors: Floats,
    slope: Callable[[Floats], Floats],
    steps: int,
    rate: float,
) -> Floats:
    """Unit class directions after Adam steps on a loss of their cosines with unit `vectors`.

    `slope` gives the loss's derivative with respect to each cosine.
    """
    weights = prototypes.copy()
    momentum, scale = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, steps + 1):
        directions = unit(weights)
        pull = slope(vectors @ directions.T).T @ vectors
        sideways = pull - directions * (pull * directions).sum(axis=1, keepdims=True)
        gradient = sideways / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-12)
        momentum += 0.1 * (gradient - momentum)
        scale += 0.001 * (gradient**2 - scale)
        weights -= rate * momentum / (1 - 0.9**step) / (np.sqrt(scale / (1 - 0.999**step)) + 1e-8)
    return unit(weights)
