"""Splits into training and validation that share no class."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from handful.errors import HandfulError
from handful.media.collection import Example
from handful.training.datasets import LabelledData

D = TypeVar("D", bound=LabelledData)


def split_classes(
    data: D, validation: float | Sequence[str] = 0.3, *, seed: int = 0
) -> tuple[D, D]:
    """Training and validation parts with no class in common.

    `validation` names its classes, or gives their share, which is then drawn by `seed`.
    """
    held_out = validation if isinstance(validation, Sequence) else None
    share = 0.0 if isinstance(validation, Sequence) else validation
    sides = choose_classes(data.labels, None, held_out, share, seed)
    return data.only(sides[0]), data.only(sides[1])


def choose_classes(
    labels: Sequence[str],
    training: Sequence[str] | None,
    validation: Sequence[str] | None,
    share: float,
    seed: int,
    least_examples: int = 1,
) -> tuple[list[str], list[str]]:
    """The training and validation classes: those named, and otherwise whatever is left.

    Drawn validation classes have `least_examples` or more.
    """
    sizes = Counter(labels)
    if both := sorted(set(training or ()) & set(validation or ())):
        raise HandfulError(
            f"the splits overlap: {', '.join(map(repr, both))} is in both training and validation"
        )
    if unknown := sorted({*(training or ()), *(validation or ())} - set(sizes)):
        raise HandfulError(
            f"the data has no class {', '.join(map(repr, unknown))}. "
            f"It has: {', '.join(sorted(sizes)[:50])}."
        )
    if validation is None:
        free = sorted(set(sizes) - set(training or ()))
        large = [label for label in free if sizes[label] >= least_examples]
        count = len(large) if training else max(2, min(round(share * len(free)), len(free) - 2))
        validation = sorted(
            large[n] for n in np.random.default_rng(seed).permutation(len(large))[:count]
        )
        if len(validation) < 2 <= len(free):
            small = [f"{label!r} has {sizes[label]}" for label in free if label not in large]
            raise HandfulError(
                f"too few examples: validation needs two classes with {least_examples} or more, "
                f"but {', '.join(small[:20])}"
            )
    training = training or sorted(set(sizes) - set(validation))
    if min(len(training), len(validation)) < 2:
        raise HandfulError(
            f"too few classes: training needs two, and validation two others, but they have "
            f"{len(training)} and {len(validation)} of the data's {len(sizes)}"
        )
    return list(training), list(validation)


def check_disjoint(examples: Sequence[Example], training: list[str], validation: list[str]) -> None:
    """A file listed under a class on each side would make validation flatter the model."""
    sides = [
        {e.source for e in examples if e.label in side} for side in (set(training), set(validation))
    ]
    if shared := sorted(sides[0] & sides[1]):
        raise HandfulError(f"the splits overlap: {shared[0]} is in both training and validation")
