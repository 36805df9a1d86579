"""Many items to vectors: from the cache where it can, on every core, in order, in flat memory."""

import contextlib
import logging
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from handful.arrays import Floats
from handful.encoders.base import Encoder
from handful.encoders.cache import VectorCache, item_key
from handful.encoders.compute import Embedded, keep_freed_memory
from handful.encoders.helpers import Helpers
from handful.errors import HandfulError
from handful.media.items import Item
from handful.media.kinds import BLANK
from handful.progress import track

log = logging.getLogger(__name__)

_CHUNK = 64
_MAX_WORKERS = 8
_WORTH_HELPERS = 1000


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


def embed_items(encoder: Encoder, items: Sequence[Item]) -> Iterator[Embedded]:
    flat = (entry for chunk in _embed_chunks(encoder, items) for entry in chunk)
    return iter(track(flat, len(items), "Reading"))


def _embed_chunks(encoder: Encoder, items: Sequence[Item]) -> Iterator[list[Embedded]]:
    workers = worker_count() if encoder.threadsafe else 1
    size = max(1, min(_CHUNK, len(items) // (4 * workers)))
    waiting: deque[tuple[list[bytes | None], list[Embedded | None], Future[list[Embedded]]]]
    waiting = deque()
    with contextlib.ExitStack() as stack:
        cache = stack.enter_context(contextlib.closing(VectorCache()))
        if workers > 1 and len(items) > 1:
            # Each worker has a core to itself, so BLAS threads would only fight them.
            stack.enter_context(threadpool_limits(1, "blas"))
        keep_freed_memory()
        helpers = stack.enter_context(contextlib.closing(Helpers(encoder, workers - 1)))
        pool = ThreadPoolExecutor(workers)
        stack.callback(pool.shutdown, cancel_futures=True)

        def finish_oldest() -> list[Embedded]:
            keys, known, future = waiting.popleft()
            fresh = iter(future.result())
            entries = [entry or next(fresh) for entry in known]
            new = zip(keys, known, entries, strict=True)
            cache.put({k: e.vector for k, old, e in new if k and not old and not e.error})
            return entries

        for start in range(0, len(items), size):
            chunk = items[start : start + size]
            keys = [item_key(item, encoder.identity) for item in chunk]
            cached = cache.get([key for key in keys if key])
            known = [
                Embedded(item, cached[key]) if key in cached else None
                for item, key in zip(chunk, keys, strict=True)
            ]
            missing = [item for item, entry in zip(chunk, known, strict=True) if entry is None]
            if len(missing) == len(chunk) and len(items) - start > _WORTH_HELPERS:
                helpers.start()
            future = pool.submit(helpers.compute, missing) if missing else _nothing()
            waiting.append((keys, known, future))
            while waiting and (len(waiting) > 4 * workers or waiting[0][2].done()):
                yield finish_oldest()
        while waiting:
            yield finish_oldest()


def _nothing() -> Future[list[Embedded]]:
    future: Future[list[Embedded]] = Future()
    future.set_result([])
    return future


def embed_usable(encoder: Encoder, items: Sequence[Item]) -> tuple[Floats, dict[int, str]]:
    """Vectors for the items that have one and, by position, why the others are left out."""
    vectors, problems = [], {}
    for position, entry in enumerate(embed_items(encoder, items)):
        if entry.usable:
            vectors.append(entry.vector)
        else:
            problems[position] = entry.error or BLANK[encoder.kind]
            log.warning("%s: %s", entry.item.name, problems[position])
    if not vectors:
        raise HandfulError("none of the inputs can be used")
    return np.stack(vectors), problems
