"""The page for checking a classifier's answers, least certain first."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from handful.fewshot.classifier import Classifier, Prediction
from handful.files import PathLike
from handful.media.items import Item, main_kind
from handful.media.kinds import plural
from handful.reports.page import write_page
from handful.reports.previews import previews

LEAST_CERTAIN_PREVIEWS = 250
FURTHER_PREVIEWS = 150


def report_predictions(
    predictions: Iterable[Prediction], path: PathLike, *, classifier: Classifier | None = None
) -> None:
    """Writes one HTML page. With the `classifier`, melodies are explained and every class listed.

    It holds previews of the least certain inputs and of some of each class. The others come
    from their files, on the computer that has them.

    Example:
        handful.report_predictions(kit.classify("samples/"), "page.html")
    """
    everything = list(predictions)
    answered = sorted((p for p in everything if not p.error), key=lambda p: p.confidence)
    sizes = Counter(p.label for p in answered)
    found = sorted(label for label in sizes if label is not None)
    labels = [*(classifier.classes if classifier else found), None]
    labels += [label for label in found if label not in labels]
    column = {label: index for index, label in enumerate(labels)}

    chosen, quota = dict[int, Item](), dict.fromkeys(sizes, FURTHER_PREVIEWS // len(labels))
    for position, p in enumerate(answered):
        quota[p.label] -= position >= LEAST_CERTAIN_PREVIEWS
        small = len(answered) <= LEAST_CERTAIN_PREVIEWS + FURTHER_PREVIEWS
        if p.item and (small or position < LEAST_CERTAIN_PREVIEWS or quota[p.label] >= 0):
            chosen[position] = p.item
    clips = dict(zip(chosen, previews(list(chosen.values())), strict=True))
    kind, reasons = main_kind(chosen.values()), {}
    if classifier and kind == "melody":
        explained = zip(chosen, classifier.explain(chosen.values()), strict=True)
        reasons = {position: why.lines() for position, why in explained if why}

    def row(position: int, p: Prediction) -> list[Any]:
        rivals = (score for score in p.with_top_scores(2).scores.items() if score[0] != p.label)
        rival, share = next(rivals, ("", 0.0))
        file = p.item.path if p.item and position not in clips and kind != "melody" else None
        link = file.absolute().as_uri() if file else None
        return [p.source, column[p.label], round(p.confidence, 3), rival, round(share, 3), link]

    data = {
        "labels": labels,
        "rows": [row(position, p) for position, p in enumerate(answered)],
        "previews": clips,
        "reasons": reasons,
        "kind": kind,
    }
    failed = [p for p in everything if p.error]
    write_page(
        "predictions.html", path, data=data, count=len(answered), failed=failed, kinds=plural(kind)
    )
