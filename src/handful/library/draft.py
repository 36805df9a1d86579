"""A classifier in the making, which may have one class, or classes with no example yet."""

import functools
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from handful.encoders.choose import EncoderChoice, choose_encoder
from handful.errors import HandfulError
from handful.fewshot.classifier import Classifier
from handful.fewshot.methods import choose_method
from handful.fewshot.taught import Taught
from handful.media.collection import Example
from handful.media.passages import relabelled


@dataclass(frozen=True, eq=False)
class Draft(Taught):
    """Each change gives a new draft, so keeping the old one is all that undoing takes.

    Example:
        draft = Draft.load("kit.handful").renamed("kick", "bass drum")
        draft.save("kit.handful")
    """

    classes: tuple[str, ...] = ()
    """Empty ones too, for which a `.handful` file has no place."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", tuple(dict.fromkeys([*self.classes, *self.labels])))

    @classmethod
    def empty(cls, encoder: EncoderChoice, method: str | None = None) -> "Draft":
        return cls(choose_encoder(encoder), choose_method(method))

    @functools.cached_property
    def classifier(self) -> Classifier | None:
        """None until two classes have an example each."""
        return Classifier(self) if len(self.labels) > 1 else None

    def with_classes(self, labels: Iterable[str]) -> "Draft":
        return replace(self, classes=(*self.classes, *labels))

    def in_order(self, labels: Iterable[str]) -> "Draft":
        """With these classes first."""
        return replace(self, classes=(*labels, *self.classes))

    def without_class(self, label: str) -> "Draft":
        rest = tuple(other for other in self.classes if other != label)
        return replace(self.without(self._members(label)), classes=rest)

    def moved(self, chosen: Collection[Example], label: str) -> "Draft":
        examples = relabelled(self.examples, set(chosen), label)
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
