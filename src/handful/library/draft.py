"""A classifier in the making, which may have one class, or classes with no example yet."""

import functools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from handful.arrays import Floats
from handful.encoders.base import Encoder
from handful.encoders.choose import EncoderChoice, choose_encoder
from handful.encoders.pipeline import embed_items
from handful.errors import HandfulError
from handful.fewshot.classifier import Classifier
from handful.fewshot.methods import Method, choose_method
from handful.fewshot.taught import Taught, distinct, learn, read_taught, write_taught
from handful.files import PathLike
from handful.media.collection import Example, composed
from handful.media.kinds import BLANK


@dataclass(frozen=True, eq=False)
class Draft:
    """Each change gives a new draft, so keeping the old one is all that undoing takes.

    Example:
        draft = Draft.empty("sound").with_classes(["kick", "snare"])
        draft, skipped = draft.with_examples(read_collection({"kick": "kicks/"}))
    """

    encoder: Encoder
    method: Method
    classes: tuple[str, ...] = ()
    examples: list[Example] = field(default_factory=list)
    vectors: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    @classmethod
    def empty(cls, encoder: EncoderChoice, method: str | None = None) -> "Draft":
        return cls(choose_encoder(encoder), choose_method(method))

    @classmethod
    def load(cls, path: PathLike) -> "Draft":
        """From a `.handful` file, even one with a single class."""
        examples, vectors, encoder, method = read_taught(path)
        classes = tuple(dict.fromkeys(example.label for example in examples))
        return cls(encoder, method, classes, examples, vectors)

    def save(self, path: PathLike) -> None:
        """Writes a `.handful` file, which has no place for an empty class."""
        if not self.examples:
            raise HandfulError("there is no example to save")
        write_taught(path, Taught(self.examples, self.vectors, self.encoder, self.method))

    @functools.cached_property
    def classifier(self) -> Classifier | None:
        """None until two classes have an example each."""
        if len({example.label for example in self.examples}) < 2:
            return None
        return Classifier(self.examples, self.vectors, self.encoder, self.method)

    def with_classes(self, labels: Iterable[str]) -> "Draft":
        return replace(self, classes=tuple(dict.fromkeys([*self.classes, *labels])))

    def in_order(self, labels: Iterable[str]) -> "Draft":
        """With these classes first."""
        return replace(self, classes=tuple(dict.fromkeys([*labels, *self.classes])))

    def with_examples(self, found: Sequence[Example]) -> tuple["Draft", dict[str, str]]:
        """Also returns the examples that cannot be used, each with its cause."""
        try:
            new, vectors, skipped = learn(list(found), self.encoder)
        except HandfulError as error:
            # With nothing usable there is no list of causes, and the first is what a user needs.
            for entry in embed_items(self.encoder, [example.item for example in found[:1]]):
                if not entry.usable:
                    why = entry.error or BLANK[self.encoder.kind]
                    raise HandfulError(f"{entry.item.name}: {why}") from error
            raise
        if self.examples:
            vectors = np.concatenate([self.vectors, vectors])
        examples, vectors = distinct(self.examples + new, vectors)
        grown = self.with_classes(example.label for example in new)
        return replace(grown, examples=examples, vectors=vectors), skipped

    def without(self, gone: Collection[Example]) -> "Draft":
        keep = [index for index, example in enumerate(self.examples) if example not in gone]
        return replace(self, examples=[self.examples[n] for n in keep], vectors=self.vectors[keep])

    def without_class(self, label: str) -> "Draft":
        rest = tuple(other for other in self.classes if other != label)
        return replace(self.without(self._members(label)), classes=rest)

    def moved(self, chosen: Collection[Example], label: str) -> "Draft":
        examples = [Example(e.item, label, e.group) if e in chosen else e for e in self.examples]
        return replace(self.with_classes([label]), examples=examples)

    def renamed(self, label: str, name: str) -> "Draft":
        if name != label and name in self.classes:
            raise HandfulError(f"there is already a class called {name!r}")
        classes = tuple(name if other == label else other for other in self.classes)
        return replace(self.moved(self._members(label), name), classes=classes)

    def _members(self, label: str) -> set[Example]:
        if label not in self.classes:
            raise HandfulError(f"there is no class {label!r}")
        return {example for example in self.examples if example.label == label}


def class_name(typed: str) -> str:
    """As class folders are read, so that a typed name and a folder's name are one class."""
    if not (name := composed(typed.strip())):
        raise HandfulError("a class needs a name")
    return name
