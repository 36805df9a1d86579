"""The beat in taps that were played to no click. The first tap is taken for a downbeat."""

from dataclasses import replace

import numpy as np

from handful.arrays import Floats
from handful.grooves.slots import Bar
from handful.media.score import Meter, Score, Tempo

_USUAL_BPM, _BPM_SPREAD = 105, 0.3
_CANDIDATES = np.geomspace(55, 200, 90)
_TICKS = 12
# How often each twelfth of a pulse is tapped: in straight time, and in triplets.
_OCCUPANCY = np.full((2, _TICKS), 0.002)
_OCCUPANCY[0, [0, 3, 6, 9]] = 0.75, 0.1, 0.4, 0.14
_OCCUPANCY[1, [0, 4, 8]] = 0.75, 0.15, 0.4
_SLOPPINESS, _DRIFT = 0.022, 0.004
_TRIPLET_HANDICAP = 2.5
_JUDGED_TAPS = 160
_STEADY_SECONDS = 0.03


def follows_grid(beats: Floats) -> bool:
    """Whether a file's notes keep to its own beat. A few are always believed."""
    fits = (abs(np.exp(2j * np.pi * parts * beats).mean()) for parts in (1, 2, 3, 4, 6))
    return len(beats) < 12 or max(fits) > 0.4


def clock_of(
    seconds: Floats, bar: Bar, meter: Meter, bpm: float | None, *, trim: bool
) -> tuple[Score, float]:
    """An empty score with the taps' tempo and bars, and the seconds to take off each tap.

    Without `trim`, the silence before the first bar stays, as an upbeat.
    """
    beats = _tracked(seconds, bar, bpm) * bar.pulse
    if bpm is None and beats[-1] > 0:
        pace, start = np.polyfit(beats, seconds, 1)
    else:
        pace = 60 / (bpm or _USUAL_BPM)
        start = np.median((seconds - beats * pace)[:16])
    lines = np.arange(0, beats[-1] + bar.beats + 1e-6, bar.beats)
    times = start + lines * pace
    if bpm is None and np.std(seconds - start - beats * pace) > _STEADY_SECONDS:
        # The tapper drifted, so each bar gets its own tempo.
        near = np.interp(lines, beats, _smoothed(seconds - start - beats * pace))
        times += near if (np.diff(times + near) > 0).all() else 0
    paces = np.diff(times) / bar.beats
    cut = float(times[0]) if trim else 0.0
    lead = max(round((times[0] - cut) / paces[0] * 16), 0) / 16
    changes = np.flatnonzero(np.abs(np.diff(paces)) > 1e-6) + 1
    tempos = [Tempo(0, 60 / paces[0]), *(Tempo(lead + lines[n], 60 / paces[n]) for n in changes)]
    meters = [meter._replace(beat=lead % meter.bar)]
    if sixty_fourths := round(16 * meters[0].beat):
        common = int(np.gcd(sixty_fourths, 16))
        meters.insert(0, Meter(0, sixty_fourths // common, 64 // common))
    return replace(Score.of([]), tempos=tuple(tempos), meters=tuple(meters)), cut


def _smoothed(values: Floats) -> Floats:
    mirrored = np.pad(values, 3, "reflect", reflect_type="odd")
    return np.convolve(mirrored, np.hanning(9)[1:-1] / 4, "valid")


def _tracked(seconds: Floats, bar: Bar, bpm: float | None) -> Floats:
    """Each tap's place in pulses, at the tempo and feel that explain the taps best."""
    rates = _CANDIDATES if bpm is None else np.array([bpm / bar.pulse])
    feels = np.repeat([1] if bar.pulse != 1 else [0, 1], len(rates))
    rates = np.resize(rates, len(feels))
    ticks, fits = _follow(seconds[:_JUDGED_TAPS], 60 / rates, feels)
    # A wrong tempo can fit every tap, but its bars do not repeat.
    period = round(_TICKS * bar.beats / bar.pulse)
    repeats = np.array([np.isin(row + period, row).sum() for row in ticks])
    weight = max(1, len(ticks[0]) / 10)
    fits += 0.7 * repeats - _TRIPLET_HANDICAP * feels
    fits -= weight * 0.5 * np.square(np.log(rates / _USUAL_BPM) / _BPM_SPREAD)
    best = [int(fits.argmax())]
    return np.asarray(_follow(seconds, 60 / rates[best], feels[best])[0][0] / _TICKS)


def _follow(seconds: Floats, periods: Floats, feels: np.ndarray) -> tuple[np.ndarray, Floats]:
    """For many starting tempos at once, a Kalman filter on the last tap's time and the tempo."""
    rows, odds = np.arange(len(periods)), np.log(_OCCUPANCY / (1 - _OCCUPANCY))[feels]
    empty = np.log(1 - _OCCUPANCY).mean(axis=1)[feels]
    ticks, fits = np.zeros((len(periods), len(seconds)), np.int64), np.zeros(len(periods))
    time, tick = np.full(len(periods), seconds[0]), periods / _TICKS
    # The variances of the time and of the tick's length, and their covariance.
    unsure, cross, loose = 0 * tick + (1.5 * _SLOPPINESS) ** 2, 0 * tick, (0.015 * tick) ** 2
    for number, second in enumerate(seconds[1:], 1):
        gaps = np.maximum(np.rint((second - time) / tick)[:, None] + np.arange(-2, 3), 1)
        errors = second - time[:, None] - gaps * tick[:, None]
        spreads = unsure[:, None] + gaps * (2 * cross[:, None] + gaps * loose[:, None])
        places = (ticks[:, number - 1, None] + gaps.astype(np.int64)) % _TICKS
        noise = spreads + _SLOPPINESS**2
        scores = odds[rows[:, None], places] + gaps * empty[:, None]
        scores -= 0.5 * (errors**2 / noise + np.log(noise))
        chosen = (rows, scores.argmax(axis=1))
        gap, error, unsure, noise = gaps[chosen], errors[chosen], spreads[chosen], noise[chosen]
        ticks[:, number], fits = ticks[:, number - 1] + gap, fits + scores[chosen]
        cross = cross + gap * loose
        time = time + gap * tick + unsure / noise * error
        tick = (tick + cross / noise * error).clip(periods / _TICKS / 1.5, periods / _TICKS * 1.5)
        loose = loose - cross**2 / noise + (_DRIFT * tick) ** 2 * gap / _TICKS
        unsure, cross = unsure * (1 - unsure / noise), cross * (1 - unsure / noise)
    return ticks, fits
