"""Items through the steps that turn them into what a network reads."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from handful.errors import UnreadableError
from handful.media.items import Item
from handful.media.kinds import Kind

Step = Callable[[Any], Any]
"""It gives None for an input with nothing in it, such as silence, or raises `UnreadableError`."""

# What is decoded in this time is held in memory together.
_GROUP_SECONDS = 0.02


def stepped(steps: Sequence[Step], items: Iterable[Item], kind: Kind) -> list[Any]:
    """Per item, what the last step gives, or None, or a text that says why it is unreadable.

    Each step takes a group of items in turn. Its code then stays in the processor's caches, which
    saves up to a quarter of the time.
    """
    decode, *later = steps
    results, waiting = list[Any](), iter(items)
    while group := _decoded_group(decode, waiting, kind):
        for step in later:
            group = [_attempt(step, value) for value in group]
        results += group
    return results


def _decoded_group(decode: Step, items: Iterable[Item], kind: Kind) -> list[Any]:
    group, end = [], time.perf_counter() + _GROUP_SECONDS
    for item in items:
        group.append(item.attempt(kind, decode))
        if time.perf_counter() > end:
            break
    return group


def _attempt(step: Step, value: object) -> Any:
    try:
        return value if value is None or isinstance(value, str) else step(value)
    except UnreadableError as error:
        return str(error)
