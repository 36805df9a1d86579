"""Examples with their vectors: how they are made, saved and read back."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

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


class Taught(NamedTuple):
    examples: list[Example]
    vectors: Floats
    encoder: Encoder
    method: Method


def write_taught(path: PathLike, taught: Taught) -> None:
    examples, vectors, encoder, method = taught
    made_by = encoder.name, encoder.identity, encoder.packed()
    kit_file.write_kit(
        path, kit_file.Contents(examples, vectors, encoder.kind, method.name, *made_by)
    )


def read_taught(path: PathLike, encoder: EncoderChoice = None) -> Taught:
    """If the encoder has changed, the examples are embedded anew."""
    contents = kit_file.read_kit(path)
    examples, vectors = contents.examples, contents.vectors
    items = [example.item for example in examples]
    chosen = choose_encoder(_stored_encoder(contents, path) if encoder is None else encoder, items)
    if chosen.identity is None or chosen.identity != contents.encoder_identity:
        vectors, problems = embed_usable(chosen, items)
        if problems:
            # Going on without them would lose them at the next save.
            raise HandfulError(f"{path}: {len(problems)} examples cannot be embedded anew")
    return Taught(examples, vectors, chosen, choose_method(contents.method))


def _stored_encoder(contents: kit_file.Contents, path: PathLike) -> EncoderChoice:
    name = contents.encoder_name
    if contents.model is not None:
        return OnnxEncoder(name, contents.model)
    if name in SHIPPED or name.startswith("hf:"):
        return name
    made_by = "a Python function" if name == function.NAME else f"the encoder {name!r}"
    raise HandfulError(f"{path} was taught with {made_by}. Use handful.load(path, encoder=...).")


def check_size(examples: Iterable[Example]) -> None:
    if sum(example.item.size() for example in examples) > kit_file.MAX_BYTES:
        raise HandfulError("a classifier holds its examples, and these pass the limit of 8 GiB")


def learn(found: list[Example], encoder: Encoder) -> tuple[list[Example], Floats, dict[str, str]]:
    check_size(found)
    examples = [replace(example, item=_snapshot(example.item)) for example in found]
    vectors, problems = embed_usable(encoder, [example.item for example in examples])
    kept = [example for index, example in enumerate(examples) if index not in problems]
    for label in sorted({e.label for e in found} - {e.label for e in kept}):
        log.warning("class %r is left out: none of its examples can be used", label)
    return kept, vectors, {examples[index].source: why for index, why in problems.items()}


def _snapshot(item: Item) -> Item:
    try:
        return item.snapshot()
    except UnreadableError as error:
        return replace(item, content=error)


def distinct(examples: list[Example], vectors: Floats) -> tuple[list[Example], Floats]:
    """Without repeats of one file in one class, so that adding twice adds once."""
    first: dict[object, int] = {}
    for index, example in enumerate(examples):
        content = example.item.content
        same = (example.label, example.source.replace("\\", "/").rpartition("/")[2], content)
        first.setdefault(same if isinstance(content, bytes) else index, index)
    return [examples[index] for index in first.values()], vectors[list(first.values())]
