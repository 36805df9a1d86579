"""Few-shot accuracy of encoders and methods, on the same episodes."""

import logging
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from handful.arrays import Floats, Ints
from handful.encoders.choose import EncoderChoice, choose_encoder, kind_wanted
from handful.encoders.pipeline import embed_usable
from handful.errors import HandfulError
from handful.fewshot.episodes import Episode, EpisodeDrawer
from handful.fewshot.methods import Method, choose_method
from handful.fewshot.results import Estimate, Evaluation, Result
from handful.media.collection import Collection, Example, read_collection
from handful.progress import track

log = logging.getLogger(__name__)

MAX_EPISODES = 100_000


def evaluate(
    data: Collection,
    *,
    way: int | None = None,
    shot: int = 5,
    queries: int = 15,
    episodes: int = 100,
    seed: int = 0,
    encoder: EncoderChoice | Sequence[EncoderChoice] = None,
    method: str | Sequence[str] | None = None,
    group: str | None = None,
    depth: int | None = None,
) -> Evaluation:
    """Mean per-class accuracy over seeded episodes, by default with all classes at once.

    `group` is a regular expression; files whose paths give the same match stay on one side.

    Example:
        scores = handful.evaluate("drums/", shot=5, method=["kernel", "prototype"])
        print(scores.accuracy, scores.results[1].difference)
    """
    if not 1 <= episodes <= MAX_EPISODES:
        raise HandfulError(f"episodes must be from 1 to {MAX_EPISODES}, not {episodes}")
    methods = [choose_method(name) for name in _several(method)]
    found = read_collection(data, kind_wanted(_several(encoder)[0]), depth)

    def drawer_for(examples: list[Example]) -> EpisodeDrawer:
        labels, groups = [example.label for example in examples], _groups(examples, group)
        return EpisodeDrawer(labels, way=way, shot=shot, queries=queries, seed=seed, groups=groups)

    drawer_for(found)  # Impossible episodes are refused before anything is decoded.
    examples, vectors, skipped = _embed_with_each(found, _several(encoder))
    drawer = drawer_for(examples)
    for label, why in drawer.too_small.items():
        log.warning("class %r is left out: it %s", label, why)
    drawn = [drawer.draw(number) for number in range(episodes)]

    results: list[Result] = []
    first: Floats | None = None
    for name, matrix in vectors.items():
        for chosen in methods:
            accuracies, confusion = score_episodes(chosen, matrix, drawn, drawer.classes)
            estimate = Estimate.of(accuracies)
            per_class = {
                label: float(row[index] / row.sum())
                for index, (label, row) in enumerate(zip(drawer.classes, confusion, strict=True))
                if row.any()
            }
            difference = None if first is None else Estimate.of(accuracies - first)
            first = accuracies if first is None else first
            figures = (estimate.mean, estimate.interval, difference, per_class, confusion.tolist())
            results.append(Result(name, chosen.name, *figures))
    settings = (drawer.way, shot, queries, seed, drawer.classes)
    return Evaluation(*settings, results, drawer.too_small, skipped, drawn, examples, vectors)


def answer_episode(method: Method, vectors: Floats, episode: Episode) -> Ints:
    support, query = (vectors[side].astype(np.float64) for side in (episode.support, episode.query))
    guesses: Ints = method.fit(support, episode.support_targets)(query).argmax(axis=1)
    return guesses


def score_episodes(
    method: Method, vectors: Floats, episodes: Sequence[Episode], classes: list[str]
) -> tuple[Floats, Ints]:
    """Each episode's mean per-class accuracy, and the confusion matrix over all of them."""
    column = {label: index for index, label in enumerate(classes)}
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    accuracies = []
    for episode in track(episodes, len(episodes), method.name):
        guesses = answer_episode(method, vectors, episode)
        truth = episode.query_targets
        accuracies.append((np.bincount(truth, guesses == truth) / np.bincount(truth)).mean())
        columns = np.array([column[label] for label in episode.classes])
        np.add.at(confusion, (columns[truth], columns[guesses]), 1)
    return np.array(accuracies), confusion


def _several(choice: Any) -> list[Any]:
    return (list(choice) or [None]) if isinstance(choice, list | tuple) else [choice]


def _embed_with_each(
    found: list[Example], choices: list[EncoderChoice]
) -> tuple[list[Example], dict[str, Floats], dict[str, str]]:
    """The examples that every encoder can use, and each encoder's vectors for them."""
    examples, vectors, skipped = found, dict[str, Floats](), dict[str, str]()
    for encoder in [choose_encoder(choice, [e.item for e in found]) for choice in choices]:
        matrix, problems = embed_usable(encoder, [example.item for example in examples])
        skipped |= {examples[index].source: why for index, why in problems.items()}
        examples = [example for index, example in enumerate(examples) if index not in problems]
        vectors = {name: np.delete(rows, list(problems), axis=0) for name, rows in vectors.items()}
        repeat = f" {len(vectors) + 1}" if encoder.name in vectors else ""
        vectors[encoder.name + repeat] = matrix
    return examples, vectors, skipped


def _groups(examples: list[Example], pattern: str | None) -> list[object] | None:
    """Each example's group. One without a group is a group of its own."""
    names = [example.group for example in examples]
    if pattern is not None:
        try:
            expression = re.compile(pattern)
        except re.error as error:
            raise HandfulError(
                f"the group {pattern!r} is no regular expression: {error}"
            ) from error
        paths = (PurePath(example.source) for example in examples)
        matches = [expression.search(p.as_posix() if "/" in pattern else p.name) for p in paths]
        names = [match[min(1, expression.groups)] if match else None for match in matches]
        if not any(names):
            raise HandfulError(
                f"the group {pattern!r} matches no file, such as {examples[0].source}"
            )
    return [name or index for index, name in enumerate(names)] if any(names) else None
