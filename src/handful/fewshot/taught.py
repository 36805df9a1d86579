"""Examples with their vectors: how they are made, changed, saved and read back."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from handful.arrays import Floats
from handful.encoders import function
from handful.encoders.base import Encoder
from handful.encoders.choose import SHIPPED, EncoderChoice, choose_encoder
from handful.encoders.onnx import OnnxEncoder
from handful.encoders.pipeline import embed_usable
from handful.errors import HandfulError, UnreadableError
from handful.fewshot import kit_file
from handful.fewshot.methods import Method, choose_method
from handful.files import PathLike
from handful.media.collection import Example
from handful.media.items import Item

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Taught:
    """A change gives a new one, so a refused change loses nothing."""

    encoder: Encoder
    method: Method
    examples: list[Example] = field(default_factory=list)
    vectors: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    @classmethod
    def load(cls, path: PathLike, encoder: EncoderChoice = None, *, lazy: bool = False) -> Self:
        """If the encoder has changed, the examples are embedded anew."""
        contents = kit_file.read_kit(path, lazy=lazy)
        examples, vectors = contents.examples, contents.vectors
        items = [example.item for example in examples]
        wanted = _stored_encoder(contents, path) if encoder is None else encoder
        chosen = choose_encoder(wanted, items)
        if chosen.identity is None or chosen.identity != contents.encoder_identity:
            vectors, problems = embed_usable(chosen, items)
            if problems:
                # Going on without them would lose them at the next save.
                raise HandfulError(f"{path}: {len(problems)} examples cannot be embedded anew")
        return cls(chosen, choose_method(contents.method), examples, vectors)

    def save(self, path: PathLike) -> None:
        """Writes a `.handful` file."""
        if not self.examples:
            raise HandfulError("there is no example to save")
        encoder = self.encoder
        made_by = encoder.name, encoder.identity, encoder.packed()
        learnt = self.examples, self.vectors, encoder.kind, self.method.name
        kit_file.write_kit(path, kit_file.Contents(*learnt, *made_by))

    @property
    def labels(self) -> list[str]:
        """The classes that have an example, in the order of their first."""
        return list(dict.fromkeys(example.label for example in self.examples))

    def with_examples(self, found: Sequence[Example]) -> tuple[Self, dict[str, str]]:
        """Also returns the examples that cannot be used, each with its cause."""
        _check_size(found)
        new = [replace(example, item=_snapshot(example.item)) for example in found]
        vectors, problems = embed_usable(self.encoder, [example.item for example in new])
        kept = [example for index, example in enumerate(new) if index not in problems]
        if self.examples:
            vectors = np.concatenate([self.vectors, vectors])
        grown = replace(self, examples=self.examples + kept, vectors=vectors)
        grown = grown.without(_repeats(grown.examples))
        _check_size(grown.examples)
        for label in sorted({example.label for example in found} - set(grown.labels)):
            log.warning("class %r is left out: none of its examples can be used", label)
        return grown, {new[index].source: why for index, why in problems.items()}

    def without(self, gone: Collection[Example]) -> Self:
        keep = [index for index, example in enumerate(self.examples) if example not in gone]
        return replace(self, examples=[self.examples[n] for n in keep], vectors=self.vectors[keep])


def _stored_encoder(contents: kit_file.Contents, path: PathLike) -> EncoderChoice:
    name = contents.encoder_name
    if contents.model is not None:
        return OnnxEncoder(name, contents.model)
    if name in SHIPPED or name.startswith("hf:"):
        return name
    made_by = "a Python function" if name == function.NAME else f"the encoder {name!r}"
    raise HandfulError(f"{path} was taught with {made_by}. Use handful.load(path, encoder=...).")


def _check_size(examples: Iterable[Example]) -> None:
    if sum(example.item.size() for example in examples) > kit_file.MAX_BYTES:
        raise HandfulError("a classifier holds its examples, and these pass the limit of 8 GiB")


def _snapshot(item: Item) -> Item:
    try:
        return item.snapshot()
    except UnreadableError as error:
        return replace(item, content=error)


def _repeats(examples: Iterable[Example]) -> set[Example]:
    """Later copies of one file in one class, so that adding twice adds once."""
    alike = defaultdict(list)
    for example in examples:
        name = example.source.replace("\\", "/").rpartition("/")[2]
        alike[example.label, name, example.item.size()].append(example)
    repeats = set[Example]()
    for group in (group for group in alike.values() if len(group) > 1):
        first: dict[object, Example] = {}
        repeats.update(e for e in group if first.setdefault(e.item.open(), e) is not e)
    return repeats
