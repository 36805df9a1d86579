"""A melody's intervals, contour, scale degrees, rhythm, meter, repetition and phrasing."""

import numpy as np

from handful.arrays import Floats, Ints
from handful.encoders.melody.measures import (
    DEGREES,
    LEAPS,
    ROTATIONS,
    TICKS,
    VALUE_OF_GAP,
    VALUES,
    Block,
    Line,
    class_table,
    named,
    shares,
    tonic,
)

_MOVE_OF_INTERVAL = class_table([0, 3, 4, 5, 6, 7, 8, 11])
_SIZE_OF_LEAP = class_table([0, 1, 2, 4, 7])
_PLACES = np.array([0, 1, 1, 2, 3, 4, 5, 4, 6, 7, 1, 1])
_REST_OF_TICKS = class_table([1, 3, 7, 13, 25])
_PERIODS = np.array([6, 9, 12, 18, 24, 36, 48, 72, 96])
_PHASES = np.exp(2j * np.pi * np.arange(288)[:, None] / _PERIODS)
_LAGS = np.array([6, 12, 18, 24, 30, 36, 48, 54, 60, 72, 96, 144, 192])
_METER_TICKS = 16 * TICKS
_CHROMATIC = np.array([0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 1, 0.0])
_PENTATONIC = np.array([1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 0.0])
_IS_TRIAD = np.zeros(1 << 12, bool)
_IS_TRIAD[(1 << ROTATIONS[:, [[0, 4, 7], [0, 3, 7]]]).sum(axis=2)] = True

BLOCKS = {
    "leaps": named("intervals", LEAPS),
    "moves": Block("intervals", 81),
    "leaps by value": Block("intervals", 66),
    "turns": named(
        "contour",
        "falling lines, falls onto a repeated note, dips, repeats before a fall, "
        "lines on one note, repeats before a rise, peaks, rises onto a repeated note, rising lines",
    ),
    "range": Block("contour", 4),
    "degrees": Block("scale", 12),
    "colour": named("scale", "notes outside the key, pentatonic notes, broken chords"),
    "pitch classes": Block("scale", 19),
    "mode": named("scale", DEGREES),
    "values": named("rhythm", VALUES),
    "value pairs": Block("rhythm", 121),
    "places": named(
        "timing",
        "notes on the beat, loosely placed notes, notes on the second sixteenth, "
        "notes on the second triplet, laid-back off-beats, notes on the off-beat, "
        "swung off-beats, notes on the last sixteenth",
    ),
    "values by place": Block("timing", 88),
    "syncopation": named("timing", "syncopations"),
    "accents": named(
        "meter",
        "accents on the eighths, accents in dotted eighths, accents on the beat, "
        "accents in threes of eighths (as in 6/8), accents every two beats, "
        "accents every three beats (as in a waltz), accents every four beats, "
        "accents every six beats, accents every eight beats",
    ),
    "echoes": Block("meter", 3 * len(_LAGS)),
    "repeats": named(
        "repetition",
        "recurring three-note figures, recurring five-note figures, recurring long figures, "
        "recurring short rhythms, recurring long rhythms",
    ),
    "rests": named(
        "phrasing",
        "joined notes, detached notes, short rests, one-beat rests, two-beat rests, long rests",
    ),
}


NOTE_CODES = (27, 50, TICKS, 6, 12)
"""How many values each row of the note codes can have."""


def line_traits(line: Line) -> tuple[list[Floats], Ints]:
    """One array per entry of `BLOCKS`, with numbers from 0 to about 1, and the notes as codes."""
    pitches, gaps = line.pitches, line.gaps()
    intervals = pitches[1:] - pitches[:-1]
    leaps = np.minimum(np.abs(intervals), 13)
    moves = _MOVE_OF_INTERVAL.take(intervals + 6, mode="clip")
    slopes = np.sign(intervals) + 1
    values = VALUE_OF_GAP.take(gaps, mode="clip")
    phases = line.starts % TICKS
    places = _PLACES[phases]
    rests = _REST_OF_TICKS.take((gaps - line.lengths + 0.3).astype(np.int64), mode="clip")
    degrees = (pitches - tonic(shares(pitches % 12, 12), int(pitches[0]))) % 12
    arrivals = np.concatenate([[0], np.sign(intervals) * leaps]) + 13
    codes = np.array([arrivals, np.minimum(gaps, 49), phases, rests, degrees])
    traits = [
        shares(leaps, 14),
        shares(9 * moves[:-1] + moves[1:], 81),
        shares(11 * _SIZE_OF_LEAP.take(leaps, mode="clip") + values[:-1], 66),
        shares(3 * slopes[:-1] + slopes[1:], 9),
        _range(pitches),
        *_scale(degrees),
        _mode(degrees, gaps),
        shares(values, 11),
        shares(11 * values[:-1] + values[1:], 121),
        shares(places, 8),
        shares(11 * places + values, 88),
        np.array([np.count_nonzero((phases > 0) & (phases + gaps > TICKS + 1)) / len(gaps)]),
        *_meter(line, gaps),
        np.array([*_recurring(intervals % 23, (2, 4, 8)), *_recurring(values, (4, 8))]),
        shares(rests, 6),
    ]
    return traits, codes


def _range(pitches: Ints) -> Floats:
    """How far the tune wanders in 3, 6, 12 and 24 notes."""
    spans = [
        pitches[lag:] - pitches[:-lag] for lag in np.minimum([3, 6, 12, 24], len(pitches) // 2 or 1)
    ]
    return np.minimum([span @ span / max(len(span), 1) for span in spans], 200) / 100


def _scale(degrees: Ints) -> list[Floats]:
    profile, bits = shares(degrees, 12), 1 << degrees
    triples = bits[:-2] | bits[1:-1] | bits[2:]
    colour = [
        profile @ _CHROMATIC,
        (profile[ROTATIONS] @ _PENTATONIC).max(),
        _IS_TRIAD[triples].sum() / len(degrees),
    ]
    return [
        profile,
        np.array(colour),
        np.concatenate([np.sort(profile), 2 * profile[ROTATIONS[:7]] @ profile]),
    ]


def _mode(degrees: Ints, gaps: Ints) -> Floats:
    """The degrees counted from the note that the tune dwells on, starts on and ends on."""
    weights = shares(degrees, 12, np.sqrt(np.minimum(gaps, 4 * TICKS)))
    weights[degrees[0]] += 0.04
    weights[degrees[-1]] += 0.06
    # A home note has its fifth nearby.
    home = (weights + 0.3 * weights[ROTATIONS[7]]).round(6).argmax()
    return shares((degrees - home) % 12, 12)


def _meter(line: Line, gaps: Ints) -> list[Floats]:
    """The pulses that long notes mark, and how far back onsets, rhythms and pitches recur."""
    starts = line.starts - line.starts[0]
    # Measured in short stretches, so that a whole piece compares with an excerpt.
    stretches = np.flatnonzero(np.diff(starts // _METER_TICKS, prepend=-1))
    weights = np.minimum(gaps, 3 * TICKS)
    sums = np.add.reduceat(weights[:, None] * _PHASES[starts % 288], stretches)
    accents = np.abs(sums).sum(axis=0) / weights.sum()
    wanted = starts + _LAGS[:, None]
    later = np.minimum(np.searchsorted(starts, wanted), len(starts) - 1)
    met = starts[later] == wanted
    reach = (wanted <= starts[-1]) @ weights + TICKS
    matches = (met, met & (gaps[later] == gaps), met & (line.pitches[later] == line.pitches))
    return [accents, np.concatenate([match @ weights / reach for match in matches])]


def _recurring(codes: Ints, sizes: tuple[int, ...]) -> list[float]:
    """For each size, the share of figures that were heard within the last 48 notes."""
    found, figures, size = [], codes, 1
    for wanted in sizes:
        while size < wanted:
            figures, size = figures[:-size] * 23**size + figures[size:], 2 * size
        order = np.argsort(figures, kind="stable")
        again = (figures[order[1:]] == figures[order[:-1]]) & (order[1:] - order[:-1] <= 48)
        found.append(int(np.count_nonzero(again)) / max(len(figures), 1))
    return found
