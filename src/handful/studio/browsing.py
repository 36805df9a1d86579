"""The library that a project points at: read in the background, labelled, and sorted."""

import secrets
import threading
from collections.abc import Generator
from pathlib import Path
from typing import Any

import numpy as np

from handful.arrays import Floats
from handful.encoders.base import Encoder
from handful.errors import HandfulError
from handful.fewshot.classifier import Classifier
from handful.fewshot.verdicts import NO_CLASS, Prediction
from handful.library.draft import Draft
from handful.library.journal import Action
from handful.library.shelf import Shelf
from handful.library.sorting import sorting
from handful.library.suggestions import suggest
from handful.media.items import Item
from handful.media.tables import csv_line, csv_record
from handful.reports.projection import flatten_library
from handful.studio.jobs import Job

_QUEUE_LENGTH, _MOST_FAILURES = 3, 20


class Browsing:
    def __init__(self, path: Path, encoder: Encoder) -> None:
        if not path.exists():
            raise HandfulError(f"{path}: no such folder")
        self.path, self.shelf = path, Shelf(path, encoder=encoder)
        self.edition = secrets.token_hex(4)
        """Tells a page that still shows another library, whose numbers mean other files."""
        self.skipped: set[int] = set()
        self._lock = threading.Lock()
        self._reading = Job(self.shelf.read())
        self._map: tuple[int, dict[str, Any]] | None = None
        self._sorting: Job | None = None
        self._sorted: dict[str, Any] = {}

    def item(self, number: int) -> Item:
        if not 0 <= number < len(self.shelf.items):
            raise HandfulError(f"the library has no file number {number}")
        return self.shelf.items[number]

    def names(self) -> list[str]:
        top = str(self.path if self.path.is_dir() else self.path.parent)
        return [item.name.removeprefix(top).lstrip("/\\") for item in self.shelf.items]

    def set_reading(self, wanted: bool) -> None:
        with self._lock:
            self._reading.cancel()
            if wanted:
                self._reading = Job(self.shelf.read())

    def state(self, draft: Draft) -> dict[str, Any]:
        """Labels count the draft's classes, empty ones included, as the page shows them."""
        shelf, kit = self.shelf, draft.classifier
        # Asked first, so that "finished" never comes with results that are short of the end.
        reading = self._reading.running
        labels = np.full(shelf.count, NO_CLASS)
        sure: Floats = np.zeros(len(labels))
        queue = []
        if kit:
            with self._lock:
                queue = suggest(kit, shelf, top=_QUEUE_LENGTH, skip=self.skipped)
                verdicts = shelf.verdicts(kit)
            shown = np.array([*map(draft.classes.index, kit.classes), NO_CLASS])
            labels, sure = shown[verdicts.labels], verdicts.confidences
        return {
            "edition": self.edition,
            "path": str(self.path),
            "name": self.path.name or str(self.path),
            "total": len(shelf.items),
            "reading": reading,
            "problem": self._reading.error,
            "ready": kit is not None,
            "classes": draft.classes,
            "labels": labels.tolist(),
            "sure": np.rint(1000 * sure).astype(int).tolist(),
            "errors": dict(shelf.errors),
            "taught": shelf.numbers_of(draft.examples),
            "queue": queue,
        }

    def scores(self, kit: Classifier, number: int) -> list[tuple[str, float]]:
        with self._lock:
            rows = self.shelf.verdicts(kit).scores[number : number + 1].tolist()
        return [pair for row in rows for pair in zip(kit.classes, row, strict=True)]

    def map(self) -> dict[str, Any]:
        count = self.shelf.count
        if self._map is None or self._map[0] != count:
            usable = self.shelf.usable
            whole = len(usable) == count
            points = flatten_library(self.shelf.vectors[slice(count) if whole else usable])
            x, y = np.rint(9999 * points).astype(int).T.tolist()
            self._map = count, {"numbers": usable.tolist(), "x": x, "y": y}
        return self._map[1]

    def csv(self, kit: Classifier) -> bytes:
        """With the columns of `handful classify --format csv`."""
        columns = Prediction.columns(kit.classes)
        with self._lock:
            predictions = list(self.shelf.predictions(kit))
        lines = [csv_line(columns), *(csv_record(p.record(), columns) for p in predictions)]
        return "".join(lines).encode(errors="backslashreplace")

    def start_sorting(self, kit: Classifier, into: Path, action: Action) -> None:
        if self._sorting and self._sorting.running:
            raise HandfulError("the library is being sorted already")
        if into.is_relative_to(self.path):
            raise HandfulError("choose a folder outside the library, or it would hold all twice")
        items = self.shelf.items[: self.shelf.count]
        tally: dict[str, Any] = {"into": str(into), "total": len(items)}
        tally |= {"placed": 0, "failed": 0, "failures": []}

        def steps() -> Generator[None]:
            for placement in sorting(kit, items, into, action, dry_run=False, always_label=False):
                tally["failed" if placement.error else "placed"] += 1
                if placement.error and tally["failed"] <= _MOST_FAILURES:
                    tally["failures"].append(f"{Path(placement.source).name}: {placement.error}")
                yield

        self._sorted, self._sorting = tally, Job(steps())

    def sorting_state(self) -> dict[str, Any]:
        job = self._sorting
        return {"running": bool(job and job.running), "problem": job and job.error} | self._sorted

    def stop_sorting(self) -> None:
        if self._sorting:
            self._sorting.cancel()

    def close(self) -> None:
        self._reading.cancel()
        self.stop_sorting()
