"""Sorting a library into class folders."""

import contextlib
import errno
import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from handful.encoders.cache import cache_folder
from handful.errors import HandfulError, cause
from handful.fewshot.classifier import Classifier, Prediction
from handful.files import PathLike, user_path, write_text
from handful.library.journal import Action, Journal, Step, exclusive
from handful.library.names import folder_names, numbered, safe_name
from handful.library.placing import copy_file, move_file, same_content
from handful.media.items import Item
from handful.media.walk import Inputs, gather


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a file went. `new` is false if it was there already; `error` says why it stayed."""

    source: str
    label: str | None
    target: Path | None
    new: bool = True
    error: str | None = None


def sort(
    classifier: Classifier,
    inputs: Inputs,
    into: PathLike,
    *,
    action: Action = "copy",
    dry_run: bool = False,
    always_label: bool = False,
) -> list[Placement]:
    """Copies, links or moves each file into its class's folder. Nothing is ever overwritten.

    Example:
        handful.sort(kit, "samples/", "sorted/", action="link")
    """
    return list(sorting(classifier, inputs, into, action, dry_run, always_label))


def sorting(
    classifier: Classifier,
    inputs: Inputs,
    into: PathLike,
    action: Action,
    dry_run: bool,
    always_label: bool,
) -> Iterator[Placement]:
    """As `sort`, one file at a time."""
    if action not in get_args(Action):
        raise HandfulError(f"action is copy, link or move, not {action!r}")
    root = user_path(into)
    folders = folder_names(classifier.classes)
    items = gather(
        inputs, classifier.kind, skip=[root, *(root / name for name in folders.values())]
    )
    with contextlib.ExitStack() as stack:
        if not dry_run:
            stack.enter_context(exclusive(root))
        journal = Journal(root)
        record = None if dry_run else stack.enter_context(journal.recording())
        sorter = _Sorter(root, action, journal, record)
        for prediction in classifier.stream(items, always_label=always_label):
            yield sorter.place(prediction, folders[prediction.label])


def _tune_file(item: Item) -> Path | None:
    """A tune from an ABC book gets a file of its own in the cache folder, to be sorted from."""
    if not (isinstance(item.content, bytes) and item.content.startswith(b"X:")):
        return None
    name = Path(item.name).name.replace(".abc#", " ")
    folder = cache_folder() / "tunes" / hashlib.sha256(item.content).hexdigest()[:16]
    file = folder / f"{safe_name(name)}.abc"
    if not file.exists():
        write_text(file, item.content.decode())
    return file


class _Sorter:
    def __init__(
        self, root: Path, action: Action, journal: Journal, record: Callable[[Step], None] | None
    ) -> None:
        self._root, self._action, self._record = root, action, record
        self._placed = {step.origin: step for run in journal.runs for step in run}
        self._owners = {step.target: step.origin for run in journal.runs for step in run}
        self._planned: set[str] = set()
        # Where the search for a free name left off, so a thousand kick.wav cost no more each.
        self._names: dict[tuple[str, str], Iterator[str]] = {}
        self._real_folders: dict[Path, Path] = {}

    def place(self, prediction: Prediction, folder: str) -> Placement:
        source, label = prediction.source, prediction.label
        item = prediction.item
        path = (item.path or _tune_file(item)) if item and not prediction.error else None
        if path is not None and item and not item.path and self._action != "copy":
            return Placement(source, label, None, False, "a tune in a book can only be copied")
        if path is None:
            why = prediction.error or "only files on disk can be sorted; unzip an archive first"
            return Placement(source, label, None, False, why)
        try:
            target, new = self._place(self._real(path.parent) / path.name, folder)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EROFS):
                raise
            return Placement(source, label, None, False, cause(error))
        return Placement(source, label, self._root / target, new)

    def _real(self, folder: Path) -> Path:
        if folder not in self._real_folders:
            self._real_folders[folder] = folder.resolve()
        return self._real_folders[folder]

    def _place(self, origin: Path, folder: str) -> tuple[str, bool]:
        if origin.parent == self._real(self._root / folder):
            return f"{folder}/{origin.name}", False
        if self._action == "move" and origin.is_symlink():
            raise OSError(errno.EINVAL, "it is a link, which moving would break")
        stat = origin.stat()
        earlier = self._standing(origin, stat)
        in_place = earlier if earlier and Path(earlier).parent.name == folder else None
        if in_place and self._action != "move":
            return in_place, False
        target = in_place or self._free_target(folder, origin)
        refiled = None if self._action == "move" else earlier
        step = Step(self._action, str(origin), target, stat.st_size, stat.st_mtime_ns, refiled)
        if self._record:
            self._record(step)
            if in_place:
                origin.unlink()  # Its copy is there already, which is half of a move.
            else:
                self._take(step)
        self._placed[step.origin], self._owners[target] = step, step.origin
        return target, True

    def _standing(self, origin: Path, stat: os.stat_result) -> str | None:
        """Where an earlier run put this very file, if it is still there."""
        step, linking = self._placed.get(str(origin)), self._action == "link"
        if step is None:
            return None
        if not linking and (step.size, step.modified) != (stat.st_size, stat.st_mtime_ns):
            return None
        for place in filter(None, (step.target, step.earlier)):
            file = self._root / place
            if self._owners.get(place) != step.origin or file.is_symlink() != linking:
                continue
            if same_content(origin, file) if self._action == "move" else file.exists():
                return place
        return None

    def _free_target(self, folder: str, origin: Path) -> str:
        names = self._names.setdefault((folder, origin.name), numbered(origin.stem, origin.suffix))
        while True:
            target = f"{folder}/{next(names)}"
            if target.casefold() not in self._planned and not os.path.lexists(self._root / target):
                self._planned.add(target.casefold())
                return target

    def _take(self, step: Step) -> None:
        origin, target = Path(step.origin), self._root / step.target
        target.parent.mkdir(exist_ok=True)
        if step.earlier:
            move_file(self._root / step.earlier, target)
        elif step.action == "copy":
            copy_file(origin, target, self._root)
        elif step.action == "link":
            target.symlink_to(origin.resolve())
        else:
            move_file(origin, target)
