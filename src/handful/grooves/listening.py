"""What a model expects over taps of any length.

It hears two bars at a time, one bar apart, and each bar takes the mean of its two hearings.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from handful.arrays import Floats
from handful.errors import HandfulError
from handful.grooves.hits import STEP, Hits
from handful.grooves.models import DrummerModel
from handful.grooves.slots import Slots
from handful.grooves.strokes import Expectation
from handful.grooves.taps import Taps

MAX_TAPS_PER_BAR = 256

_BATCH = 16
# The drummer keeps playing through rests up to this long, when asked to fill in.
_LONGEST_FILLED_BARS = 2


@dataclass(frozen=True, eq=False)
class Heard:
    """Per slot: its beat, whether it is a tap, and its beat within its bar."""

    beats: Floats
    tapped: NDArray[np.bool_]
    in_bar: Floats
    expected: Expectation


def listen(
    taps: Taps, model: DrummerModel, example: Floats | None, style: int, *, fill: bool
) -> Heard:
    hits, end = taps.hits, taps.typed_beats or np.inf
    lines, bars = taps.bars()
    lines[-1] = lines[-2] + bars[-1].beats
    if len(bars) == 1 and lines[1] % end == 0:
        # A part of a bar is heard as it will be used: in a loop.
        hits = Hits.joined([hits.at(hits.beats + start) for start in np.arange(0, lines[1], end)])
    hits = hits.at(np.maximum(hits.beats, -0.49 * STEP))
    tapped_bars = np.unique(np.searchsorted(lines, hits.beats + STEP / 2, "right") - 1)
    reach = np.arange(1 + fill * _LONGEST_FILLED_BARS)
    numbers = np.unique(np.minimum(tapped_bars[:, None] + reach, len(bars) - 1)).tolist()
    slots = {
        n: Slots.around(hits.between(*lines[n : n + 2]), bars[n], lines[n + 1] - lines[n])
        for n in numbers
    }
    if max(own.tapped.sum() for own in slots.values()) > MAX_TAPS_PER_BAR:
        raise HandfulError(f"a bar passes the limit of {MAX_TAPS_PER_BAR} taps")
    parts = []
    for number, expected in _by_bar(slots, lines, model, example, style, fill):
        own = slots[number]
        kept = (own.tapped | fill) & (own.beats + lines[number] < end - 0.01)
        parts.append(
            [x[kept] for x in (own.beats + lines[number], own.tapped, own.beats, *expected)]
        )
    beats, tapped, in_bar, *arrays = map(np.concatenate, zip(*parts, strict=True))
    return Heard(beats, tapped, in_bar, Expectation(*arrays))


def _by_bar(
    slots: dict[int, Slots],
    lines: Floats,
    model: DrummerModel,
    example: Floats | None,
    style: int,
    fill: bool,
) -> Iterator[tuple[int, list[Floats]]]:
    def continues(n: int) -> bool:
        if n not in slots or n + 1 not in slots:
            return False
        whole = abs(lines[n + 1] - lines[n] - slots[n].bar.beats) < 1e-6
        return bool(whole and slots[n].bar[:2] == slots[n + 1].bar[:2])

    firsts = [n for n in slots if continues(n) or not continues(n - 1)]
    earlier: list[Floats] | None = None
    for start in range(0, len(firsts), _BATCH):
        batch = firsts[start : start + _BATCH]
        # A lone bar is heard twice over.
        windows = [_paired(slots[n], slots[n + continues(n)]) for n in batch]
        for n, expected in zip(
            batch, model.expect(windows, example, style, fill=fill), strict=True
        ):
            size = len(slots[n])
            now = [array[:size] for array in expected.arrays()]
            yield n, [(a + b) / 2 for a, b in zip(now, earlier or now, strict=True)]
            earlier = [array[size:] for array in expected.arrays()] if continues(n) else None
            if earlier and not continues(n + 1):
                yield n + 1, earlier
                earlier = None


def _paired(first: Slots, second: Slots) -> Slots:
    return replace(
        first,
        beats=np.concatenate([first.beats, second.beats + first.bar.beats]),
        tapped=np.concatenate([first.tapped, second.tapped]),
        velocities=np.concatenate([first.velocities, second.velocities]),
    )
