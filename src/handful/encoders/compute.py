"""A few items through an encoder, on one core."""

from dataclasses import dataclass

import numpy as np

from handful.arrays import Floats, unit
from handful.encoders.base import Encoder, Views
from handful.media.items import Item
from handful.media.kinds import BLANK, Kind

_FORWARD_BYTES = 1 << 20
_NO_VECTOR = np.zeros(0, np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Embedded:
    """An item with its vector, or its error. Silence or a blank page has an empty vector."""

    item: Item
    vector: Floats
    error: str | None = None

    @property
    def usable(self) -> bool:
        return self.vector.size > 0

    def problem(self, kind: Kind) -> str:
        """Why it is not usable."""
        return self.error or BLANK[kind]


def compute(encoder: Encoder, items: list[Item]) -> list[Embedded]:
    prepared = encoder.prepare(items)
    arrays = [array for views in prepared if isinstance(views, Views) for array in views.arrays]
    size = max(1, _FORWARD_BYTES // max((array.nbytes for array in arrays), default=1))
    batches = (arrays[start : start + size] for start in range(0, len(arrays), size))
    outputs = [encoder.forward(batch) for batch in batches]
    rows = np.concatenate(outputs or [_NO_VECTOR[:, None]]).astype(np.float32, copy=False)
    broken = set(np.flatnonzero(~np.isfinite(rows).all(axis=1)).tolist())
    entries, end = [], 0
    for item, views in zip(items, prepared, strict=True):
        if not isinstance(views, Views):
            entries.append(Embedded(item, _NO_VECTOR, views))
            continue
        start, end = end, end + len(views.arrays)
        if broken.isdisjoint(range(start, end)):
            entries.append(Embedded(item, _blend(rows[start:end], views.weights)))
        else:
            entries.append(Embedded(item, _NO_VECTOR, "the encoder gave NaN or infinity for it"))
    return entries


def _blend(vectors: Floats, weights: Floats) -> Floats:
    """The weighted mean, at the views' own length: a plain mean shrinks as they differ."""
    if len(vectors) == 1:
        return vectors.ravel()
    return unit(weights @ vectors) * float(weights @ np.linalg.norm(vectors, axis=1))
