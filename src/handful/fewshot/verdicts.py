"""A classifier's answers for many vectors at once, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handful.arrays import Floats, Ints

NO_CLASS = -1


class Verdicts(NamedTuple):
    """A row per vector. `labels` count the classifier's classes, or are `NO_CLASS`."""

    labels: Ints
    confidences: Floats
    scores: Floats

    @classmethod
    def of(cls, scores: Floats, strangeness: Floats) -> "Verdicts":
        strange = strangeness > 0.5
        labels = np.where(strange, NO_CLASS, scores.argmax(axis=1))
        return cls(labels, np.where(strange, strangeness, scores.max(axis=1)), scores)

    @classmethod
    def blank(cls, count: int, classes: int) -> "Verdicts":
        """The answer for silence, or a blank page."""
        return cls.of(np.full((count, classes), 1 / classes), np.ones(count))

    @classmethod
    def joined(cls, parts: Sequence["Verdicts"]) -> "Verdicts":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))
