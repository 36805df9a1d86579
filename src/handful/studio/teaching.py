"""A project's classifier, with its history and its files."""

import itertools
import re
import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from handful.errors import HandfulError
from handful.fewshot.classifier import Classifier
from handful.fewshot.review import Review
from handful.library.draft import Draft
from handful.media.collection import Example
from handful.media.items import Item
from handful.studio.storage import PRIVATE_FILE, Record, Saver, read_record

KIT_FILE = "kit.handful"
PLACEHOLDER = "Class {}"
REMOVING_A_CLASS = "removing a class"
"""The one change that can be undone even after a restart."""

_BEFORE_FILE, _CLASSES_FILE = "before-removal.handful", "classes.json"
_MOST_UNDONE = 50


class _Classes(Record):
    """What a `.handful` file does not hold: the order of the classes, and the empty ones."""

    now: list[str] = []  # noqa: RUF012
    before_removal: list[str] | None = None


class _Step(NamedTuple):
    what: str
    before: Draft


class Teaching:
    def __init__(self, folder: Path, encoder: str, start: Draft | None = None) -> None:
        self._folder, self._saver, self._lock = folder, Saver(), threading.RLock()
        self._history: deque[_Step] = deque(maxlen=_MOST_UNDONE)
        self._ids: dict[Item, int] = {}
        self._new_ids = itertools.count()
        classes = read_record(folder / _CLASSES_FILE, _Classes)
        self.draft = start or _read(folder / KIT_FILE, encoder, classes.now)
        if start:
            self.start_from(start)
        if classes.before_removal:
            before = _read(folder / _BEFORE_FILE, encoder, classes.before_removal)
            self._history.append(_Step(REMOVING_A_CLASS, before))

    @property
    def kit(self) -> Classifier:
        if (kit := self.draft.classifier) is None:
            raise HandfulError("first teach two classes, with an example each")
        return kit

    def start_from(self, draft: Draft) -> None:
        """A first state, which cannot be undone."""
        self.draft = draft
        self._save(None)

    def change(self, what: str, edit: Callable[[Draft], Draft]) -> None:
        """`what` follows the word "Undo". An edit that is refused changes nothing."""
        with self._lock:
            before, self.draft = self.draft, edit(self.draft)
            self._history.append(_Step(what, before))
            self._save(before if what == REMOVING_A_CLASS else None)

    def add(
        self, found: list[Example], *, replacing: bool = False, tidy: bool = False
    ) -> dict[str, str]:
        """Returns those that cannot be used.

        `replacing` drops examples of the same sources, and `tidy` the classes that have neither
        a name nor an example.
        """
        sources = {example.source for example in found if replacing}
        with self._lock:
            rest = self.draft.without({e for e in self.draft.examples if e.source in sources})
            grown, skipped = rest.with_examples(found)
            for label in set(grown.classes) - {example.label for example in grown.examples}:
                if tidy and re.fullmatch(PLACEHOLDER.format(r"\d+"), label):
                    grown = grown.without_class(label)
            self.change("the answer" if replacing else "adding examples", lambda _: grown)
        return skipped

    def undo(self) -> None:
        with self._lock:
            if not self._history:
                raise HandfulError("there is nothing to undo")
            self.draft = self._history.pop().before
            self._save(None)

    def examples(self, ids: Iterable[int]) -> list[Example]:
        by_id = {self._ids.get(example.item): example for example in self.draft.examples}
        try:
            return [by_id[number] for number in ids]
        except KeyError as error:
            raise HandfulError("that example has been removed") from error

    def state(self) -> dict[str, Any]:
        with self._lock:
            draft, kit = self.draft, self.draft.classifier
            review = kit.review() if kit else Review(None, {}, [], [])
            members: dict[str, list[object]] = {label: [] for label in draft.classes}
            ids = {}
            for e in draft.examples:
                ids[e.source, e.label] = self._ids.setdefault(e.item, next(self._new_ids))
                members[e.label].append({"id": self._ids[e.item], "name": e.source})
            return self._saver.status() | {
                "kind": draft.encoder.kind,
                "encoder": draft.encoder.name,
                "ready": kit is not None,
                "classes": [
                    {"name": label, "examples": own, "accuracy": review.per_class.get(label)}
                    for label, own in members.items()
                ],
                "accuracy": review.accuracy,
                "confusions": [asdict(confusion) for confusion in review.confusions],
                "misfiled": [asdict(s) | {"id": ids[s.source, s.label]} for s in review.misfiled],
                "undo": self._history[-1].what if self._history else None,
            }

    def close(self) -> None:
        self._saver.close()

    def _save(self, before_removal: Draft | None) -> None:
        draft, folder = self.draft, self._folder
        earlier = list(before_removal.classes) if before_removal else None

        def write() -> None:
            # In this order, a kill between two writes loses no example.
            if before_removal:
                _write(folder / _BEFORE_FILE, before_removal)
            _write(folder / KIT_FILE, draft)
            _Classes(now=list(draft.classes), before_removal=earlier).write(folder / _CLASSES_FILE)
            if not before_removal:
                (folder / _BEFORE_FILE).unlink(missing_ok=True)

        self._saver.save(write)


def _read(file: Path, encoder: str, classes: list[str]) -> Draft:
    draft = Draft.load(file) if file.exists() else Draft.empty(encoder)
    return draft.in_order(classes)


def _write(file: Path, draft: Draft) -> None:
    if draft.examples:
        draft.save(file)
        file.chmod(PRIVATE_FILE)
    else:
        file.unlink(missing_ok=True)
