"""Search by example."""

import heapq
import os
from collections.abc import Iterator
from dataclasses import dataclass

from handful.arrays import unit
from handful.encoders.choose import EncoderChoice, choose_encoder
from handful.encoders.pipeline import embed_items
from handful.errors import HandfulError
from handful.media.items import Item
from handful.media.kinds import plural
from handful.media.walk import Input, Inputs, gather


@dataclass(frozen=True, slots=True)
class Match:
    source: str
    similarity: float


class Matches(list[Match]):
    """The best first. `skipped` names the inputs that could not be read, each with its cause."""

    skipped: dict[str, str]


def similar(
    example: Input, inputs: Inputs, *, top: int = 20, encoder: EncoderChoice = None
) -> Matches:
    """The `top` inputs most like `example` by cosine similarity, leaving out that file itself.

    Example:
        for match in handful.similar("kick.wav", "samples/", top=5):
            print(match.source, match.similarity)
    """
    if top < 1:
        raise HandfulError(f"top must be at least 1, not {top}")
    wanted = gather([example])
    if len(wanted) != 1:
        raise HandfulError(f"the example must be one sound, melody or image, not {len(wanted)}")
    chosen = choose_encoder(encoder, wanted)
    (query,) = embed_items(chosen, wanted)
    if not query.usable:
        raise HandfulError(f"{query.item.name}: {query.problem(chosen.kind)}")
    if not (items := gather(inputs, chosen.kind)):
        raise HandfulError(f"found no {plural(chosen.kind)} to search")
    direction, skipped = unit(query.vector), {}

    def scored() -> Iterator[Match]:
        for entry in embed_items(chosen, items):
            if entry.error:
                skipped[entry.item.name] = entry.error
            elif entry.usable:
                similarity = min(1.0, float(unit(entry.vector) @ direction))
                if similarity < 0.999 or not _same_file(entry.item, query.item):
                    yield Match(entry.item.name, similarity)

    matches = Matches(heapq.nlargest(top, scored(), key=lambda match: match.similarity))
    matches.skipped = skipped
    return matches


def _same_file(first: Item, second: Item) -> bool:
    return bool(first.path and second.path and os.path.samefile(first.path, second.path))  # noqa: PTH121
