"""Any Python callable as an encoder."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from handful.arrays import Floats
from handful.encoders.base import Encoder, Views, audible_samples
from handful.encoders.preparing import Step
from handful.errors import HandfulError
from handful.media.items import Item
from handful.media.kinds import Kind
from handful.media.notation import read_score

Function = Callable[..., ArrayLike]
NAME = "callable"
RATE = 16_000
IMAGE_SIDE = 512


class FunctionEncoder(Encoder):
    """One vector from `function(samples, rate)`, `function(pixels)` or `function(notes)`."""

    name = NAME
    identity = None
    threadsafe = False

    def __init__(self, function: Function, kind: Kind) -> None:
        self.kind = kind
        self._function: Function = (
            function if kind != "sound" else lambda samples: function(samples, RATE)
        )
        self._length: int | None = None

    def steps(self) -> list[Step]:
        return [self._views]

    def _views(self, item: Item) -> Views | None:
        if self.kind == "image":
            from handful.media.images import opaque, read_image

            image = opaque(read_image(item.file(), IMAGE_SIDE)).convert("RGB")
            return Views.one(np.array(image))
        if self.kind == "melody":
            score = read_score(item.file())
            notes = np.stack([score.starts, score.lengths, score.pitches, score.velocities], 1)
            return Views.one(notes) if len(notes) else None
        samples = audible_samples(item, RATE)
        return None if samples is None else Views.one(samples)

    def forward(self, views: list[Floats]) -> Floats:
        vectors = [np.atleast_1d(np.squeeze(self._function(view))) for view in views]
        self._length = self._length or vectors[0].size
        if shapes := {vector.shape for vector in vectors} - {(self._length,)}:
            raise HandfulError(
                f"the encoder must return one vector of a fixed length; it gave {shapes.pop()}"
            )
        return np.array(vectors, np.float32)
