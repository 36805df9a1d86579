"""Labelled melodies for training, with some of each class held out."""

import functools
import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handful.arrays import Ints
from handful.errors import HandfulError
from handful.media.collection import read_collection
from handful.media.notation import read_score
from handful.media.score import Score

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tunes:
    scores: list[Score]
    targets: Ints
    classes: list[str]
    skipped: dict[str, str]

    def split(self, share: float, least: int) -> tuple[Ints, Ints]:
        """Positions for training and for validation, which has `least` of each class or more.

        Styles are too few to hold whole classes out. The split ignores the run's seed, so that
        runs can be compared.
        """
        rng, held = np.random.default_rng(0), np.zeros(len(self.targets), bool)
        for target, size in sorted(Counter(self.targets.tolist()).items()):
            if (count := max(least, round(share * size))) >= size:
                raise HandfulError(
                    f"class {self.classes[target]!r} has {size} melodies, and validation needs "
                    f"{count} of them. Add more, or lower validation_share."
                )
            held[rng.permutation(np.flatnonzero(self.targets == target))[:count]] = True
        return np.flatnonzero(~held), np.flatnonzero(held)


@functools.lru_cache(maxsize=1)
def read_tunes(data: str, scratch: Path) -> Tunes:
    """The runs of a sweep share their `scratch`, and so this work."""
    scores, labels, skipped = [], [], {}
    for example in read_collection(data, "melody"):
        score = example.item.attempt("melody", lambda item: read_score(item.file()))
        if isinstance(score, str) or score.on_drums.all():
            skipped[example.source] = score if isinstance(score, str) else "it has no pitched notes"
            log.warning("%s: %s", example.source, skipped[example.source])
        else:
            scores.append(score.only(~score.on_drums))
            labels.append(example.label)
    if len(classes := list(dict.fromkeys(labels))) < 2:
        raise HandfulError(f"{data} needs melodies in two classes or more")
    return Tunes(scores, np.array([classes.index(label) for label in labels]), classes, skipped)
