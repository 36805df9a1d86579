"""Labelled examples from class folders, a zip file, a CSV, a JSON file or a dictionary."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from handful.errors import HandfulError, UnreadableError
from handful.files import PathLike, user_path
from handful.media.class_names import Spellings, composed
from handful.media.items import Item, main_kind
from handful.media.kinds import Kind, kind_of_name, plural, prevailing
from handful.media.manifest import read_manifest
from handful.media.tunes import each_tune, read_json, typed_item
from handful.media.walk import (
    Inputs,
    archive_items,
    file_item,
    folder_items,
    gather,
    is_archive,
)

log = logging.getLogger(__name__)

Collection = PathLike | Mapping[str, Inputs]
Folders = tuple[str, ...]

RIFFS_FILE = Path(__file__).with_name("riffs.json")

_MANY_SUBFOLDERS = 10


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """`group` ties related examples together, such as the hits of one kit."""

    item: Item
    label: str
    group: str | None = None

    @property
    def source(self) -> str:
        return self.item.name


def read_collection(
    collection: Collection, kind: Kind | None = None, depth: int | None = None
) -> list[Example]:
    """Examples of one `kind`: by default the one that most classes have.

    `depth` says how many folders down the classes are, below any that only wrap the others.
    """
    if depth is not None and depth < 1:
        raise HandfulError(f"depth must be at least 1, not {depth}")
    if isinstance(collection, Mapping):
        return _from_mapping(collection, kind)
    if not isinstance(collection, str | os.PathLike):
        raise HandfulError("examples are a folder, a zip file, a CSV or a dict of class to inputs")
    path = RIFFS_FILE if is_riffs(collection) else user_path(collection)
    if path.is_dir():
        examples = _from_tree(path, list(folder_items(str(path))), kind, depth)
    elif is_archive(path):
        try:
            examples = _from_tree(path, list(archive_items(str(path))), kind, depth)
        except UnreadableError as error:
            raise HandfulError(f"{path}: {error}") from error
    elif not path.is_file():
        raise HandfulError(f"{path}: no such file or folder")
    elif lone := kind_of_name(path.name):
        marks = ", or marks on the recording with --labels" * (lone == "sound")
        raise HandfulError(f"{path} is one {lone}. Give a folder with one folder per class{marks}.")
    elif path.suffix.lower() == ".json":
        examples = _from_json(path, kind)
    else:
        examples = manifest_examples(path)
    if not examples:
        raise HandfulError(
            f"{path} holds no labelled {plural(kind)}. Put each class in a folder of its own, "
            "such as kick/ and snare/, or list paths and labels in a CSV."
        )
    return examples


def is_riffs(name: PathLike) -> bool:
    """Whether this asks for the built-in example, and not for a user's own file of that name."""
    return os.fspath(name) == RIFFS_FILE.stem and not os.path.lexists(name)


def manifest_examples(file: Path, base: Path | None = None) -> list[Example]:
    spelt, examples = Spellings(), {}
    for row in read_manifest(file, base):
        label = spelt(row.label)
        tunes = each_tune(typed_item(row.path) or file_item(row.path))
        examples[row.path, label] = [Example(tune, label, row.group) for tune in tunes]
    return [example for listed in examples.values() for example in listed]


def _from_json(file: Path, kind: Kind | None) -> list[Example]:
    if not isinstance(classes := read_json(file), dict):
        raise HandfulError(f'{file} must map classes to melodies: {{"blues": ["1 0 1 3"], ...}}')

    def entry(value: object, label: str) -> Item | Path:
        if (item := typed_item(value)) or isinstance(value, str):
            return item or file.parent / str(value)
        raise HandfulError(f"{file}: {str(value)[:80]} in {label!r} is neither a melody nor a path")

    return _from_mapping({k: [entry(v, k) for v in values] for k, values in classes.items()}, kind)


def _from_mapping(classes: Mapping[str, Inputs], kind: Kind | None) -> list[Example]:
    examples = []
    for label, inputs in classes.items():
        if not isinstance(label, str) or not label:
            raise HandfulError(f"a class name is non-empty text, not {label!r}")
        if not (items := gather(inputs, kind)):
            raise HandfulError(f"class {label!r} has no {plural(kind)}")
        for item in items:
            in_memory = item.name.startswith("array ") and item.path is None
            named = replace(item, name=f"{label}/{item.name}") if in_memory else item
            examples.append(Example(named, label))
    return examples


def _from_tree(
    root: Path, items: list[Item], kind: Kind | None, depth: int | None
) -> list[Example]:
    start = len(root.parts)
    placed = [(Path(item.name).parts[start:-1], item) for item in items]
    kind = kind or _kind_of_most_classes(placed)
    if others := [item.name for item in items if item.kind not in (kind, None)]:
        log.info(
            "Using the %s, and not %d other files such as %s.", plural(kind), len(others), others[0]
        )
    placed = [(folders, item) for folders, item in placed if item.kind in (kind, None)]
    while _only_wraps([folders for folders, _ in placed if folders]):
        placed = [(folders[1:], item) for folders, item in placed]
    if kind == "melody":
        placed = _with_tunes(placed)
    depth = depth or _likely_depth({folders for folders, _ in placed if folders})
    examples = [
        Example(item, composed("/".join(folders[:depth]))) for folders, item in placed if folders
    ]
    if examples and (loose := [item.name for folders, item in placed if not folders]):
        log.warning("left out %d in no class folder, such as %s", len(loose), loose[0])
    return examples


def _kind_of_most_classes(placed: list[tuple[Folders, Item]]) -> Kind:
    """So a folder of artwork, however large, does not turn a sample pack into pictures."""
    by_folder = defaultdict(list)
    for folders, item in placed:
        by_folder[folders].append(item)
    return prevailing(Counter(main_kind(items) for items in by_folder.values()))


def _with_tunes(placed: list[tuple[Folders, Item]]) -> list[tuple[Folders, Item]]:
    """Without class folders, each ABC book is a class: jigs.abc, reels.abc."""
    flat = len({folders for folders, _ in placed}) == 1
    books = flat and all(item.name.lower().endswith(".abc") for _, item in placed)
    return [
        ((Path(item.name).stem,) if books else folders, tune)
        for folders, item in placed
        for tune in each_tune(item)
    ]


def _only_wraps(places: list[Folders]) -> bool:
    nested = sum(len(folders) > 1 for folders in places)
    return len({folders[0] for folders in places}) == 1 and nested >= len(places) / 2


def _likely_depth(places: set[Folders]) -> int:
    """Classes are the top folders, unless each only holds a long list of others, as in Omniglot."""
    if not places or any(len(folders) == 1 for folders in places):
        return 1
    inner = Counter(top for top, _ in {folders[:2] for folders in places})
    depth = 2 if min(inner.values()) >= _MANY_SUBFOLDERS else 1
    taken, other = ("inner", "top") if depth == 2 else ("top", "inner")
    log.info(
        "The %s folders are the classes. For the %s ones, set depth %d.", taken, other, 3 - depth
    )
    return depth
