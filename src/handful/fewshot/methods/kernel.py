"""Ridge regression with a Gaussian kernel, so that a class can be several clusters.

Saunders, Gammerman and Vovk, "Ridge regression in dual variables" (1998). Past `MAX_LANDMARKS`
examples the kernel is approximated, after Williams and Seeger (2001), so cost grows linearly.
"""

import numpy as np

from handful.arrays import Floats, Ints, one_hot
from handful.fewshot.methods import ridge
from handful.fewshot.methods.shared import Scorer, Solved, on_sphere

WIDTH = 0.5
PENALTY = 0.05
MAX_LANDMARKS = 1536
HANDICAP, WELL_COVERED = 0.1, 20


def likeness(vectors: Floats, landmarks: Floats) -> Floats:
    exponents = vectors @ landmarks.T
    exponents -= 1
    exponents /= WIDTH
    return np.exp(exponents, out=exponents)


def _handicap(sizes: Floats) -> Floats:
    """More examples are near any query by chance, which would let large classes swallow small."""
    handicap: Floats = HANDICAP * np.log(np.clip(sizes, 1, WELL_COVERED))
    return handicap


def _solve(examples: Floats, labels: Ints) -> tuple[Floats, ridge.Solution]:
    if len(examples) <= MAX_LANDMARKS:
        return examples, ridge.solve_by_example(likeness(examples, examples), labels, PENALTY)
    # Taking the classes in turn keeps small ones among the landmarks.
    order = np.argsort(labels, kind="stable")
    turn = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    landmarks = examples[order[np.argsort(turn, kind="stable")[:MAX_LANDMARKS]]]
    # The diagonal keeps landmarks that are copies of each other solvable.
    penalty = PENALTY * (likeness(landmarks, landmarks) + 1e-3 * np.eye(len(landmarks)))
    return landmarks, ridge.solve_by_feature(likeness(examples, landmarks), labels, penalty)


@on_sphere
def fit(examples: Floats, labels: Ints) -> Scorer:
    landmarks, (weights, held_out) = _solve(examples, labels)
    members = one_hot(labels)
    handicap = _handicap(members.sum(axis=0))
    return Solved(
        lambda queries: likeness(queries, landmarks) @ weights - handicap,
        lambda: held_out() - _handicap(members.sum(axis=0) - members),
    )
