"""Where sounds start, whatever they are."""

from pathlib import Path

import numpy as np

from handful.arrays import Floats, Ints
from handful.media.audio import Audio
from handful.media.spectra import (
    RATE,
    band_power,
    decibels,
    frames_at,
    running_max,
    running_mean,
)
from handful.media.stretches import stretches

CONTEXT_SECONDS = 8
FAINT_RISE, CLEAR_RISE = 0.3, 1.0
"""In decibels, over all bands. Steady noise often passes the first, and hardly the second."""
CLEAR_FADE = 4.0

_HOP, _FRAME = 128, 512
_PER_SECOND = RATE // _HOP
_RANGE_DB, _FLUTTER_DB = 65, 1.5
_LAG, _MEMORY, _APART = 4, 10, 7
_PEAK_REACH, _LONGEST = 5 * _PER_SECOND, 2 * _PER_SECOND
_ATTACK = 12
_SEARCH, _AFTER, _BEFORE, _REFINEMENTS = 480, 384, 512, 2
_FAINTEST_TAP_DB, _TAPS_APART = -36, 0.06


class Envelope:
    """The level of each band over time, with positions counted in samples."""

    def __init__(self, samples: Floats) -> None:
        self._samples = samples
        # It starts before the recording, so that a hit on the first sample rises from silence.
        self._lead = _LAG + _APART
        centres = np.arange(-self._lead * _HOP, len(samples), _HOP)
        power = band_power(samples, centres, _FRAME)
        self._power = power.sum(axis=1)
        self._peak = running_max(self._power, _PEAK_REACH, _PEAK_REACH)
        self._level = decibels(power + self._peak[:, None] * 10 ** (-_RANGE_DB / 10))
        earlier = np.pad(running_max(self._level, _MEMORY - 1, 0), [(_LAG, 0), (0, 0)], "edge")
        later = np.pad(running_mean(self._level, 1), [(0, 1), (0, 0)], "edge")[1:]
        self._rises = np.maximum(later - earlier[:-_LAG] - _FLUTTER_DB, 0)
        self._rise = self._rises.mean(axis=1)

    def onsets(self, least_rise: float) -> tuple[Ints, Floats]:
        """The position and the rise of each."""
        tops = self._rise >= running_max(self._rise, _APART, _APART)
        frames = np.flatnonzero(tops & (self._rise > least_rise))
        positions: Ints = (frames - self._lead) * _HOP
        for _ in range(_REFINEMENTS):
            positions = self._attacks(positions)
        positions, first = np.unique(positions, return_index=True)
        return positions, self._rise[frames[first]]

    def _attacks(self, positions: Ints) -> Ints:
        """The sample near each at which the energy jumps most, which no frame's place decides."""
        reach = _SEARCH + _BEFORE
        slopes = np.diff(frames_at(self._samples, positions, 2 * reach + 2)).astype(np.float64)
        energy = np.cumsum(np.square(slopes), axis=1)
        at = np.arange(_BEFORE, _BEFORE + 2 * _SEARCH)
        after = (energy[:, at + _AFTER] - energy[:, at]) / _AFTER
        before = (energy[:, at] - energy[:, at - _BEFORE]) / _BEFORE
        jumps = after / (before + 0.1 * after.max(axis=1, keepdims=True) + 1e-30)
        best: Ints = positions - _SEARCH + jumps.argmax(axis=1)
        return best.clip(0, len(self._samples) - 1)

    def peak_nearby(self, positions: Ints) -> Floats:
        """The greatest power within a few seconds."""
        return self._peak[self._frames(positions)]

    def loudness(self, positions: Ints) -> Floats:
        """The level of each attack, in decibels from full scale."""
        return decibels(running_max(self._power, 0, _ATTACK)[self._frames(positions)])

    def decays(self, positions: Ints) -> tuple[Floats, Floats]:
        """By how many decibels each sound fades, and its seconds until it ends or is covered."""
        fades, seconds = np.zeros((2, len(positions)))
        for index, frame in enumerate(self._frames(positions).tolist()):
            risen = self._rises[max(0, frame - _LAG) : frame + _LAG].max(axis=0) + 0.1
            weights = risen / risen.sum()
            # The last frames hang over the recording's end, which is no fade.
            level = self._level[frame : max(frame + 1, len(self._level) - 2)][:_LONGEST] @ weights
            kernel = np.ones(min(len(level), 5))
            level = np.convolve(level, kernel / len(kernel), "valid")
            top = int(level[: 3 * _ATTACK].argmax())
            tail, before = level[top:], self._level[max(0, frame - _LAG)] @ weights
            lowest = np.minimum.accumulate(tail)
            over = (tail < max(tail[0] - 35, before + 1)) | (tail > lowest + 6)
            over[-1] = True
            fades[index] = tail[0] - lowest[-1]
            seconds[index] = (top + over.argmax() + len(kernel)) / _PER_SECOND
        return fades, seconds

    def _frames(self, positions: Ints) -> Ints:
        frames: Ints = np.minimum(positions // _HOP + self._lead, len(self._level) - 1)
        return frames


def find_onsets(audio: Path | bytes | Audio) -> tuple[Floats, Floats]:
    """The time in seconds and the loudness in decibels of each tap, clap or hit."""
    times, levels = [np.zeros(0)], [np.zeros(0)]
    for stretch in stretches(audio, CONTEXT_SECONDS):
        envelope = Envelope(stretch.samples)
        positions, rises = envelope.onsets(CLEAR_RISE)
        loudness = envelope.loudness(positions)
        audible = loudness > decibels(envelope.peak_nearby(positions)) + _FAINTEST_TAP_DB
        taps = audible & (envelope.decays(positions)[0] > CLEAR_FADE)
        taps &= is_best_nearby(positions / RATE, rises * taps, _TAPS_APART)
        taps &= stretch.owns(positions)
        times.append((stretch.offset + positions[taps]) / RATE)
        levels.append(loudness[taps].astype(np.float64))
    return np.concatenate(times), np.concatenate(levels)


def is_near(positions: Ints, others: Ints, reach: float) -> np.ndarray:
    """Whether any of `others`, which are in order, lies within `reach` of each position."""
    first, last = (np.searchsorted(others, positions + side) for side in (-reach, reach))
    return np.asarray(first < last)


def is_best_nearby(times: Floats, scores: Floats, seconds: float) -> np.ndarray:
    """Whether no higher score lies within `seconds` of each. The times are in order."""
    best, step = np.ones(len(times), bool), 1
    while (close := times[step:] - times[:-step] < seconds).any():
        later_wins = scores[step:] > scores[:-step]
        best[:-step] &= ~(close & later_wins)
        best[step:] &= ~(close & ~later_wins)
        step += 1
    return best
