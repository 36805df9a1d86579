"""Which files of a library are most worth a person's answer.

A file scores by its own doubt, times how much knowing it would settle about other doubtful files.
The second is the fall in their variance under a Gaussian process, after Cohn, Ghahramani and
Jordan, "Active learning with statistical models" (1996). It passes over oddities and repeats.
"""

from collections.abc import Collection

import numpy as np

from handful.arrays import Floats, Ints, unit
from handful.fewshot.classifier import Classifier
from handful.fewshot.methods.kernel import PENALTY, likeness
from handful.library.shelf import Shelf

_POOL, _MOST_EXAMPLES = 500, 500


def suggest(
    kit: Classifier, shelf: Shelf, *, top: int = 1, skip: Collection[int] = ()
) -> list[int]:
    """Numbers of the shelf's items, the most informative first. Examples are never among them.

    Example:
        (number,) = suggest(kit, shelf)
        kit.add({input(f"What is {shelf.items[number].name}? "): [shelf.items[number]]})
    """
    scores = shelf.verdicts(kit).scores
    usable, settled = shelf.usable, [*skip, *shelf.numbers_of(kit.examples)]
    unasked = usable[(usable < len(scores)) & ~np.isin(usable, settled)]
    if not len(unasked) or len(kit.classes) < 2:
        return []
    runner_up, best = np.partition(scores, -2, axis=1)[:, -2:].T
    doubts = (1 - best + runner_up).clip(1e-9)
    pool, weights = _sample(unasked, doubts)
    examples = kit.vectors
    covariance = _covariance(examples[:: 1 + len(examples) // _MOST_EXAMPLES], shelf.vectors[pool])
    chosen: list[int] = []
    for _ in range(min(top, len(pool))):
        noisy = covariance.diagonal() + PENALTY
        worth = doubts[pool] * (np.square(covariance) @ weights) / noisy
        worth[chosen] = -1
        chosen.append(pick := int(worth.argmax()))
        covariance = covariance - np.outer(covariance[pick], covariance[pick]) / noisy[pick]
    return list(pool[chosen].tolist())


def _sample(numbers: Ints, doubts: Floats) -> tuple[Ints, Floats]:
    """Some of the files, and the doubt that each stands for in all: a priority sample."""
    if len(numbers) <= _POOL:
        return numbers, doubts[numbers]
    # Each file keeps its lot from one answer to the next, and so the queue holds still.
    priorities = (doubts / (1 - np.random.default_rng(0).random(len(doubts))))[numbers]
    first_left_out, *kept = np.argpartition(priorities, -_POOL - 1)[-_POOL - 1 :]
    return numbers[kept], np.maximum(doubts[numbers[kept]], priorities[first_left_out])


def _covariance(examples: Floats, pool: Floats) -> Floats:
    """What is still unknown of the pool, once the examples are known."""
    both, count = np.concatenate([examples, pool]), len(examples)
    directions = unit(both - both.mean(axis=0))
    kernel = likeness(directions, directions).astype(np.float64)
    known, across = kernel[:count, :count] + PENALTY * np.eye(count), kernel[:count, count:]
    covariance: Floats = kernel[count:, count:] - across.T @ np.linalg.solve(known, across)
    return covariance
