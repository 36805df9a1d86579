"""What `Classifier` will offer itself."""

import numpy as np

from handful.arrays import Floats
from handful.encoders.base import Encoder
from handful.encoders.choose import choose_encoder
from handful.fewshot import kit_file
from handful.fewshot.classifier import Classifier, _distinct, _learn, _stored_encoder
from handful.fewshot.methods import Method, choose_method
from handful.fewshot.verdicts import Verdicts
from handful.files import PathLike
from handful.media.collection import Example

learn, distinct = _learn, _distinct


def vectors_of(kit: Classifier) -> Floats:
    return kit._fitted.vectors


def with_vectors(kit: Classifier, vectors: Floats) -> Classifier:
    return Classifier(kit.examples, vectors, kit._encoder, kit._method)


def judge(kit: Classifier, vectors: Floats) -> Verdicts:
    precise, fitted = vectors.astype(np.float64), kit._fitted
    return Verdicts.of(
        fitted.calibrated(kit._method).probabilities(precise), fitted.novelty(precise)
    )


def read_taught(path: PathLike) -> tuple[list[Example], Floats, Encoder, Method]:
    contents = kit_file.read_kit(path)
    chosen = choose_encoder(_stored_encoder(contents, path), [e.item for e in contents.examples])
    return contents.examples, contents.vectors, chosen, choose_method(contents.method)


def write_taught(
    path: PathLike, examples: list[Example], vectors: Floats, e: Encoder, m: Method
) -> None:
    kit_file.write_kit(
        path, kit_file.Contents(examples, vectors, e.kind, m.name, e.name, e.identity, e.packed())
    )
