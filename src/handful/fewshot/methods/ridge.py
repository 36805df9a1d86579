"""Ridge regression onto the labels. Bertinetto et al., "Closed-form solvers" (R2-D2, 2019)."""

from collections.abc import Callable

import numpy as np

from handful.arrays import Floats, Ints, one_hot
from handful.fewshot.methods.shared import Scorer, Solved, on_sphere

PENALTY = 0.3

Solution = tuple[Floats, Callable[[], Floats]]
"""The weights and, on request, what each example would score had it been left out."""


def _aims(labels: Ints) -> tuple[Floats, Floats]:
    """The targets, and weights by which every class counts the same, whatever its size."""
    members = one_hot(labels)
    sizes = members.sum(axis=0)
    return members - 1 / len(sizes), np.sqrt(sizes.min() / sizes[labels])[:, None]


def solve_by_example(gram: Floats, labels: Ints, penalty: float) -> Solution:
    """From the examples' products with each other. There is a row of weights per example."""
    targets, importance = _aims(labels)
    system = gram + np.diag(penalty / importance[:, 0] ** 2)
    weights = np.linalg.solve(system, targets)
    return weights, lambda: targets - weights / np.linalg.inv(system).diagonal()[:, None]


def solve_by_feature(features: Floats, labels: Ints, penalty: Floats) -> Solution:
    """Cheaper with more examples than features, which it scales in place. `penalty` is a matrix."""
    targets, importance = _aims(labels)
    features *= importance
    inverse = np.linalg.inv(features.T @ features + penalty)
    weights = inverse @ (features.T @ (targets * importance))

    def held_out() -> Floats:
        blocks = np.array_split(features, 1 + len(features) // 2048)
        leverage = np.concatenate([np.einsum("ij,ij->i", b @ inverse, b) for b in blocks])[:, None]
        return np.asarray((features @ weights / importance - leverage * targets) / (1 - leverage))

    return weights, held_out


@on_sphere
def fit(examples: Floats, labels: Ints) -> Scorer:
    if len(examples) > examples.shape[1]:
        penalty = PENALTY * np.eye(examples.shape[1])
        weights, held_out = solve_by_feature(examples.copy(), labels, penalty)
    else:
        shares, held_out = solve_by_example(examples @ examples.T, labels, PENALTY)
        weights = examples.T @ shares
    return Solved(lambda queries: queries @ weights, held_out)
