"""A score's meters and tempos as a row of bars."""

import numpy as np

from handful.arrays import Floats
from handful.grooves.slots import Bar
from handful.media.score import Meter, Score

_SHORTEST, _LONGEST = 1, 8


def bar_of(meter: Meter, bpm: float) -> Bar:
    """Bars too short or too long to feel as one are counted in fours."""
    if not _SHORTEST <= meter.bar <= _LONGEST or meter.bar % 0.25:
        return Bar(4, 1, bpm)
    return Bar(meter.bar, 1.5 if meter.unit == 8 and meter.top % 3 == 0 else 1, bpm)


def bars_of(score: Score, end: float) -> tuple[Floats, list[Bar]]:
    """The bar lines up to the first one past `end`, and the bars between them."""
    end = max(end, 0)
    meters = [Meter(0, 4, 4), *(meter for meter in score.meters if meter.beat <= end)]
    lines, kinds = list[float](), list[Bar]()
    for meter, following in zip(meters, [*(m.beat for m in meters[1:]), None], strict=True):
        bar = bar_of(meter, 0)
        starts = np.arange(meter.beat, end + 1e-6 if following is None else following, bar.beats)
        lines += starts.tolist()
        kinds += [bar] * len(starts)
    tempos = score.bpm_at(np.array(lines) + 0.5).tolist()
    bars = [bar._replace(bpm=bpm) for bar, bpm in zip(kinds, tempos, strict=True)]
    return np.array([*lines, lines[-1] + bars[-1].beats]), bars
