"""A method's logits to probabilities that mean what they say."""

import functools

import numpy as np

from handful.arrays import Floats, Ints, softmax
from handful.fewshot.methods import METHODS, Method
from handful.fewshot.methods.shared import Solved

# A log-normal prior on the sharpness, fitted to classes held out of the encoder's training.
USUAL_SHARPNESS, SHARPNESS_SPREAD = 12.0, 0.35

_MAX_FOLDS = 100
_MARGIN_SAMPLE = 1000


class CalibratedMethod:
    """A method fitted to examples, and made as sure as their held-out answers justify."""

    def __init__(self, method: Method, examples: Floats, labels: Ints) -> None:
        self._method, self._examples, self._labels = method, examples, labels
        self._score = method.fit(examples, labels)
        self.testable: Ints = np.flatnonzero(np.bincount(labels)[labels] > 1)
        """The examples that leave a classmate behind when they are held out."""

    def probabilities(self, queries: Floats) -> Floats:
        return softmax(self._score(queries) * (self._sharpness / self._margin))

    def held_out_probabilities(self) -> Floats:
        """One row per `testable` example, from a classifier that has not seen it."""
        return softmax(self._held_out * self._sharpness)

    @functools.cached_property
    def _margin(self) -> float:
        """How far an example's own class leads the others. It puts every method on one scale."""
        sample = slice(None, None, 1 + len(self._labels) // _MARGIN_SAMPLE)
        logits = self._score(self._examples[sample])
        own = logits[np.arange(len(logits)), self._labels[sample]]
        others = (logits.sum(axis=1) - own) / (logits.shape[1] - 1)
        # Identical examples in every class leave only rounding errors, which must not be magnified.
        return max(float((own - others).mean()), 1e-3 * float(np.abs(logits).mean()), 1e-6)

    @functools.cached_property
    def _held_out(self) -> Floats:
        examples, labels = self._examples, self._labels
        if self._method.transductive:
            # One query is no batch, and SimpleShot is where these methods start from.
            return CalibratedMethod(METHODS["simpleshot"], examples, labels)._held_out
        if isinstance(self._score, Solved):
            return self._score.held_out()[self.testable] / self._margin
        logits = np.zeros((len(labels), labels.max() + 1))
        by_class = self.testable[np.argsort(labels[self.testable], kind="stable")]
        folds = len(by_class) if len(by_class) <= _MAX_FOLDS else 10
        for fold in range(folds):
            out = by_class[fold::folds]
            score = self._method.fit(np.delete(examples, out, axis=0), np.delete(labels, out))
            logits[out] = score(examples[out])
        return logits[self.testable] / self._margin

    @functools.cached_property
    def _sharpness(self) -> float:
        logits, truth = self._held_out, self._labels[self.testable]

        @functools.cache
        def cost(step: float) -> float:
            shares = softmax(logits * USUAL_SHARPNESS * np.exp(step))[np.arange(len(truth)), truth]
            # The floor keeps one misfiled example from flattening every answer.
            return float(0.5 * (step / SHARPNESS_SPREAD) ** 2 - np.log(shares + 1e-3).sum())

        best = min(-3.2, -1.6, 0, 1.6, key=cost)
        for reach in (0.8, 0.4, 0.2, 0.1):
            best = min(max(best - reach, -4), best, min(best + reach, 2), key=cost)
        return float(USUAL_SHARPNESS * np.exp(best))
