"""Work spread over the cores, with its results in order and its memory flat."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")

_MAX_WORKERS = 8


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


def keep_freed_memory() -> None:
    """Once glibc has freed one large block, it stops returning pages after every file."""
    np.empty(24 << 20, np.uint8)


def in_order(
    work: Callable[[T], R], jobs: Iterable[T], *, workers: int | None = None, ahead: int = 4
) -> Generator[R]:
    """`map` in threads. The caller's thread draws the jobs, at most `ahead` for each worker."""
    workers = workers or worker_count()
    waiting: deque[Future[R]] = deque()
    with contextlib.ExitStack() as stack:
        keep_freed_memory()
        pool = ThreadPoolExecutor(workers)
        stack.callback(pool.shutdown, cancel_futures=True)
        for number, job in enumerate(jobs):
            if number == 1 and workers > 1:
                # Each worker has a core to itself, so BLAS threads would only fight them.
                stack.enter_context(threadpool_limits(1, "blas"))
            waiting.append(pool.submit(work, job))
            while waiting and (len(waiting) > ahead * workers or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
