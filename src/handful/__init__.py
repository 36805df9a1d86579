"""Handful learns your own categories of sounds, melodies or images from a handful of examples.

Example:
    kit = handful.teach("examples/")
    for prediction in kit.classify("samples/"):
        print(prediction.source, prediction.label)
"""

import importlib
from typing import TYPE_CHECKING, Any

from handful.errors import HandfulError, needs_extra

if TYPE_CHECKING:
    from handful.fewshot.classifier import Classifier, Prediction, load, teach
    from handful.fewshot.evaluation import evaluate
    from handful.fewshot.explanation import Explanation
    from handful.fewshot.finding.events import Event
    from handful.grooves.drummer import Groove, groove, groove_styles
    from handful.grooves.evaluation import evaluate_groove
    from handful.library.corrections import Corrections
    from handful.library.draft import Draft
    from handful.library.event_files import save_clips, save_events
    from handful.library.search import similar
    from handful.library.shelf import Shelf
    from handful.library.sorting import sort
    from handful.library.suggestions import suggest
    from handful.library.undoing import undo_sort
    from handful.library.vectors import embed, save_vectors
    from handful.media.audio import Audio
    from handful.reports.evaluation import report_evaluation
    from handful.reports.events import report_events
    from handful.reports.groove import report_groove
    from handful.reports.predictions import report_predictions
    from handful.training.run import train as train
    from handful.training.sweeps.selection import select as select
    from handful.training.sweeps.sweeping import sweep as sweep

# Each name is imported on first use, so a command pays only for what it runs.
_HOMES = {
    "Audio": "media.audio",
    "Classifier": "fewshot.classifier",
    "Corrections": "library.corrections",
    "Draft": "library.draft",
    "Event": "fewshot.finding.events",
    "Explanation": "fewshot.explanation",
    "Groove": "grooves.drummer",
    "Prediction": "fewshot.classifier",
    "Shelf": "library.shelf",
    "embed": "library.vectors",
    "evaluate": "fewshot.evaluation",
    "evaluate_groove": "grooves.evaluation",
    "groove": "grooves.drummer",
    "groove_styles": "grooves.drummer",
    "load": "fewshot.classifier",
    "report_evaluation": "reports.evaluation",
    "report_events": "reports.events",
    "report_groove": "reports.groove",
    "report_predictions": "reports.predictions",
    "save_clips": "library.event_files",
    "save_events": "library.event_files",
    "save_vectors": "library.vectors",
    "similar": "library.search",
    "sort": "library.sorting",
    "suggest": "library.suggestions",
    "teach": "fewshot.classifier",
    "undo_sort": "library.undoing",
}

# These are left out of `__all__` so that `from handful import *` works without PyTorch.
_TRAINING = {"select": "sweeps.selection", "sweep": "sweeps.sweeping", "train": "run"}

__all__ = [
    "Audio",
    "Classifier",
    "Corrections",
    "Draft",
    "Event",
    "Explanation",
    "Groove",
    "HandfulError",
    "Prediction",
    "Shelf",
    "embed",
    "evaluate",
    "evaluate_groove",
    "groove",
    "groove_styles",
    "load",
    "report_evaluation",
    "report_events",
    "report_groove",
    "report_predictions",
    "save_clips",
    "save_events",
    "save_vectors",
    "similar",
    "sort",
    "suggest",
    "teach",
    "undo_sort",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _TRAINING:
            with needs_extra("train", "Training"):
                return getattr(importlib.import_module(f"handful.training.{_TRAINING[name]}"), name)
        if name not in _HOMES:
            raise AttributeError(f"module 'handful' has no attribute {name!r}")
        return getattr(importlib.import_module(f"handful.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return list(__all__)
