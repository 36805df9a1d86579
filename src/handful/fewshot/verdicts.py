"""A classifier's answers: one at a time, or many at once as arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from handful.arrays import Floats, Ints
from handful.media.items import Item

NO_CLASS = -1


@dataclass(frozen=True, slots=True)
class Prediction:
    """One answer. `label` is None for "none of these", and for an input with an `error`.

    `scores` gives each class's probability, supposing that the input is in one of them.
    `confidence` is the label's score or, for "none of these", how sure that answer is.
    """

    source: str
    label: str | None
    confidence: float
    scores: dict[str, float]
    error: str | None = None
    item: Item | None = field(default=None, repr=False, compare=False)

    def record(self) -> dict[str, Any]:
        """What a table or a line of JSON says of it."""
        names = ("source", "label", "confidence", "scores", "error")
        return {name: getattr(self, name) for name in names}

    @staticmethod
    def columns(classes: Sequence[str]) -> list[str]:
        return ["source", "label", "confidence", *(f"scores.{name}" for name in classes), "error"]

    def with_top_scores(self, count: int) -> "Prediction":
        """A copy with only the `count` highest scores, the highest first."""
        ranked = sorted(self.scores.items(), key=lambda score: -score[1])
        return replace(self, scores=dict(ranked[:count]))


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

    def among_blanks(self, usable: NDArray[np.bool_]) -> "Verdicts":
        """These rows at the `usable` places, and blank ones between."""
        whole = self.blank(len(usable), self.scores.shape[1])
        for column, answers in zip(whole, self, strict=True):
            column[usable] = answers
        return whole

    def predictions(
        self, classes: Sequence[str], inputs: Iterable[tuple[Item, str | None]]
    ) -> Iterator[Prediction]:
        """`inputs` gives each row's item, and why it could not be read."""
        rows = zip(*(column.tolist() for column in self), inputs, strict=False)
        for label, confidence, shares, (item, error) in rows:
            if error:
                yield Prediction(item.name, None, 0.0, {}, error, item)
            else:
                name = None if label == NO_CLASS else classes[label]
                scores = dict(zip(classes, shares, strict=True))
                yield Prediction(item.name, name, confidence, scores, None, item)
