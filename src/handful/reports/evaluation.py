"""The page for an evaluation: figures, confusions, an episode and a map of the vectors."""

from collections import defaultdict
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np

from handful.arrays import class_means
from handful.fewshot.evaluation import answer_episode
from handful.fewshot.methods import choose_method
from handful.fewshot.results import Evaluation
from handful.files import PathLike
from handful.media.items import main_kind
from handful.media.kinds import plural
from handful.reports.page import write_page
from handful.reports.previews import previews
from handful.reports.projection import flatten

MAP_POINTS, MAP_CLASSES = 500, 30
EPISODE_CLASSES = 12


def report_evaluation(evaluation: Evaluation, path: PathLike) -> None:
    """Writes one HTML page. It holds a preview of each input that it shows.

    Example:
        handful.report_evaluation(handful.evaluate("drums/"), "page.html")
    """
    by_class = defaultdict(list)
    for position, example in enumerate(evaluation.examples):
        by_class[example.label].append(position)
    classes = evaluation.classes[:MAP_CLASSES]
    rng = np.random.default_rng(0)
    turns = zip_longest(*(rng.permutation(by_class[label]).tolist() for label in classes))
    shown = list(islice((p for p in chain.from_iterable(turns) if p is not None), MAP_POINTS))
    examples = [evaluation.examples[position] for position in shown]
    labels = np.array([classes.index(example.label) for example in examples])

    maps = {}
    for encoder, vectors in evaluation.vectors.items():
        points = vectors[shown].astype(np.float64)
        with_prototypes = np.concatenate([points, class_means(points, labels)])
        maps[encoder] = flatten(with_prototypes).astype(float).round(4).tolist()
    episode, previewed = _first_episode(evaluation), [*shown]
    previewed += sorted({p for row in episode for p in [*row["support"], *row["query"]]} - {*shown})
    items = [evaluation.examples[position].item for position in previewed]
    data = {
        "kind": main_kind(items),
        "classes": evaluation.classes,
        "results": evaluation.as_dict()["results"],
        "sources": {position: item.name for position, item in zip(previewed, items, strict=True)},
        "previews": dict(zip(previewed, previews(items), strict=True)),
        "mapped": shown,
        "labels": labels.tolist(),
        "maps": maps,
        "episode": episode,
    }
    write_page(
        "evaluation.html", path, data=data, evaluation=evaluation, kinds=plural(main_kind(items))
    )


def _first_episode(evaluation: Evaluation) -> list[dict[str, Any]]:
    """Per class, its examples, its queries and each result's answers. Mistakes come first."""
    episode, answers = evaluation.episodes[0], []
    for result in evaluation.results:
        vectors = evaluation.vectors[result.encoder]
        answers.append(answer_episode(choose_method(result.method), vectors, episode))
    wrong = np.bincount(episode.query_targets, answers[0] != episode.query_targets)
    rows = []
    for target in np.argsort(-wrong, kind="stable")[:EPISODE_CLASSES]:
        asked = np.flatnonzero(episode.query_targets == target)[:15]
        rows.append(
            {
                "label": episode.classes[target],
                "support": episode.support[episode.support_targets == target][:5].tolist(),
                "query": episode.query[asked].tolist(),
                "answers": [[episode.classes[n] for n in given[asked]] for given in answers],
            }
        )
    return rows
