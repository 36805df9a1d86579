"""The bars that `like` asks the drummer to play in the manner of."""

from dataclasses import replace

import numpy as np

from handful.arrays import Floats
from handful.errors import HandfulError, UnreadableError
from handful.files import PathLike
from handful.grooves.bars import bars_of
from handful.grooves.grid import HIT, on_grid
from handful.grooves.hits import STEP, Hits
from handful.grooves.slots import example_features
from handful.grooves.taps import MAX_BEATS, felt_clock, input_item
from handful.media.notation import read_score
from handful.media.score import Part, Score

_MOST_BARS = 4
# Files that a DAW exports from a drum track are often on channel 1.
_DRUMLIKE_SHARE, _LEAST_SHARE = 0.95, 0.08


def example_of(like: PathLike | Score) -> Floats:
    """Of a longer piece, the four bars in a row that are most like the rest of it."""
    score, name = _read(like)
    hits = Hits.of_drums(score) or _unmarked_drums(score)
    if not hits or not len(hits := hits[hits.beats < MAX_BEATS]):
        raise HandfulError(f"{name} has no drums to imitate: they belong on MIDI channel 10")
    moments = hits.loudest(hits.moments(0.05))
    if (clock := felt_clock(score, moments.beats)) is not score:
        hits = hits.at(clock.beats_at(score.seconds_at(hits.beats)))
    lines, bars = bars_of(clock, hits.beats[-1] + STEP / 2)
    played = np.unique(np.searchsorted(lines, hits.beats + STEP / 2, "right") - 1).clip(0)
    patterns = np.array(
        [on_grid(hits.between(lines[n], lines[n + 1]))[..., HIT].ravel() for n in played.tolist()]
    )
    likeness = patterns @ patterns.mean(axis=0) - patterns.sum(axis=1) / 2
    count = min(_MOST_BARS, len(played))
    first = int(np.convolve(likeness, np.ones(count), "valid").argmax())
    chosen, bar = played[first : first + count], bars[played[first]]
    parts = [
        hits.between(lines[n], min(lines[n + 1], lines[n] + bar.beats)) for n in chosen.tolist()
    ]
    joined = Hits.joined([part.at(part.beats + n * bar.beats) for n, part in enumerate(parts)])
    return example_features(joined, bar, count * bar.beats)


def _read(like: PathLike | Score) -> tuple[Score, str]:
    if isinstance(like, Score):
        return like, "the example"
    item = input_item(like)
    try:
        return read_score(item.file()), item.name
    except UnreadableError as error:
        raise HandfulError(f"{item.name}: {error}. The example must be drum MIDI.") from error


def _unmarked_drums(score: Score) -> Hits | None:
    """Short notes that are all a kit's, with a kick, a snare and a cymbal among them."""
    if len(score.parts) != 1 or not len(score):
        return None
    hits = Hits.of_drums(replace(score, parts=(Part(drums=True),)))
    roles = ((35, 36), (37, 38, 40), (42, 46, 51))
    complete = all(np.isin(score.pitches, pitches).mean() > _LEAST_SHARE for pitches in roles)
    short = np.median(score.lengths) <= STEP
    return hits if complete and short and len(hits) > _DRUMLIKE_SHARE * len(score) else None
