"""Why an input got its class: its nearest example and, for a melody, the traits that pulled it."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from handful.arrays import Floats, Ints, class_means, unit
from handful.encoders.base import Encoder, Views
from handful.encoders.features import MELODY_TRAITS
from handful.encoders.onnx import OnnxEncoder
from handful.errors import HandfulError
from handful.media.collection import Example
from handful.media.items import Item

_MOST_TRAITS = 3
_MOST_PER_CLASS = 50
_LEAST_PULL = 0.05


@dataclass(frozen=True, slots=True)
class Trait:
    """`pull` is how far the class's log-odds fall when the `aspect` is made like the average."""

    aspect: str
    text: str
    pull: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """`label` is the likeliest class, and `nearest` the closest example in it."""

    source: str
    label: str
    traits: list[Trait]
    nearest: str

    def lines(self) -> list[str]:
        pulls = [f"{trait.aspect.capitalize()}: {trait.text}" for trait in self.traits]
        return [*pulls, f"Nearest example of {self.label}: {self.nearest}"]


class Explainer:
    def __init__(
        self, examples: Sequence[Example], vectors: Floats, labels: Ints, encoder: Encoder
    ) -> None:
        self._examples, self._vectors, self._labels = examples, vectors, labels
        self._encoder = encoder

    def explain(
        self, item: Item, vector: Floats, probabilities: Callable[[Floats], Floats]
    ) -> Explanation:
        label = int(probabilities(vector[None])[0].argmax())
        members, centre = np.flatnonzero(self._labels == label), self._vectors.mean(axis=0)
        likeness = unit(self._vectors[members] - centre) @ (vector - centre)
        nearest = self._examples[members[likeness.argmax()]]
        has_traits = (
            isinstance(self._encoder, OnnxEncoder) and self._encoder.features == MELODY_TRAITS
        )
        traits = self._traits(item, label, probabilities) if has_traits else []
        return Explanation(item.name, nearest.label, traits, nearest.source)

    def _traits(
        self, item: Item, label: int, probabilities: Callable[[Floats], Floats]
    ) -> list[Trait]:
        from handful.encoders.melody import wording

        row, means = self._row(item), self._class_rows
        rows = [row, *(wording.without(name, row, means.mean(axis=0)) for name in wording.ASPECTS)]
        shares = probabilities(self._encoder.forward(rows).astype(np.float64))
        odds = np.log(shares[:, label]) - np.log(np.delete(shares, label, axis=1).sum(axis=1))
        pulls = sorted(zip((odds[0] - odds[1:]).tolist(), wording.ASPECTS, strict=True))[::-1]
        others = np.delete(means, label, axis=0).mean(axis=0)
        return [
            Trait(name, wording.described(name, row, means[label], others), round(pull, 3))
            for pull, name in pulls[:_MOST_TRAITS]
            if pull > _LEAST_PULL
        ]

    @functools.cached_property
    def _class_rows(self) -> Floats:
        classes = (np.flatnonzero(self._labels == n) for n in range(self._labels.max() + 1))
        chosen = np.concatenate([members[:_MOST_PER_CLASS] for members in classes])
        rows = np.array([self._row(self._examples[index].item) for index in chosen])
        return class_means(rows, self._labels[chosen]).astype(np.float32)

    def _row(self, item: Item) -> Floats:
        (views,) = self._encoder.prepare([item])
        if not isinstance(views, Views):
            raise HandfulError(f"{item.name} cannot be read again: {views or 'it has no notes'}")
        return views.arrays[0]
