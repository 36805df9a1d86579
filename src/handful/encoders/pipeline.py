"""Many items to vectors: from the cache where it can, on every core, in order, in flat memory."""

import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from handful.arrays import Floats
from handful.encoders.base import Encoder
from handful.encoders.cache import VectorCache, item_key
from handful.encoders.compute import Embedded
from handful.encoders.helpers import Helpers
from handful.errors import HandfulError
from handful.media.items import Item
from handful.parallel import in_order, worker_count
from handful.progress import track

log = logging.getLogger(__name__)

_CHUNK = 64
_WORTH_HELPERS = 1000


@dataclass(frozen=True)
class _Chunk:
    keys: dict[Item, bytes | None]
    items: Sequence[Item]
    cached: dict[Item, Embedded]

    @property
    def missing(self) -> list[Item]:
        return [item for item in self.keys if item not in self.cached]


def embed_items(encoder: Encoder, items: Sequence[Item]) -> Generator[Embedded]:
    with closing(_embed_chunks(encoder, items)) as chunks:
        yield from track((entry for chunk in chunks for entry in chunk), len(items), "Reading")


def _embed_chunks(encoder: Encoder, items: Sequence[Item]) -> Generator[list[Embedded]]:
    workers = worker_count() if encoder.threadsafe else 1
    size = max(1, min(_CHUNK, len(items) // (4 * workers)))
    with closing(VectorCache()) as cache, closing(Helpers(encoder, workers - 1)) as helpers:

        def looked_up() -> Iterator[_Chunk]:
            for start in range(0, len(items), size):
                own = items[start : start + size]
                keys = {item: item_key(item, encoder.identity) for item in own}
                found = cache.get([key for key in keys.values() if key])
                cached = {item: Embedded(item, found[k]) for item, k in keys.items() if k in found}
                if not cached and len(items) - start > _WORTH_HELPERS:
                    helpers.start()
                yield _Chunk(keys, own, cached)

        def computed(chunk: _Chunk) -> tuple[_Chunk, list[Embedded]]:
            return chunk, helpers.compute(chunk.missing)

        with closing(in_order(computed, looked_up(), workers=workers)) as results:
            for chunk, fresh in results:
                cache.put({k: e.vector for e in fresh if (k := chunk.keys[e.item]) and not e.error})
                entries = chunk.cached | {entry.item: entry for entry in fresh}
                yield [entries[item] for item in chunk.items]


def embed_usable(encoder: Encoder, items: Sequence[Item]) -> tuple[Floats, dict[int, str]]:
    """Vectors for the items that have one and, by position, why the others are left out."""
    vectors, problems = [], {}
    for position, entry in enumerate(embed_items(encoder, items)):
        if entry.usable:
            vectors.append(entry.vector)
        else:
            problems[position] = entry.problem(encoder.kind)
    causes = [f"{items[position].name}: {why}" for position, why in problems.items()]
    if not vectors and len(causes) == 1:
        raise HandfulError(causes[0])
    for cause in causes:
        log.warning("%s", cause)
    if not vectors:
        raise HandfulError(". ".join(["none of the inputs can be used", *causes[:1]]))
    return np.stack(vectors), problems
