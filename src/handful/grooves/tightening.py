"""Pulling hits toward the grid that the taps imply: sixteenths, or triplets where they fit."""

import numpy as np

from handful.grooves.bars import bars_of
from handful.grooves.hits import Hits
from handful.grooves.taps import Taps

# Parts of a beat, and the squared error in beats that a beat must save to take each.
_GRIDS = np.array([4, 3, 6])
_HANDICAPS = np.array([0, 0.002, 0.006])


def tightened(hits: Hits, taps: Taps, share: float) -> Hits:
    if not len(hits):
        return hits
    lines, _ = bars_of(taps.clock, hits.beats[-1] + 1)
    bars = (np.searchsorted(lines, hits.beats + 0.1, "right") - 1).clip(0)
    in_bar = hits.beats - lines[bars]
    moves = np.rint(in_bar[:, None] * _GRIDS) / _GRIDS - in_bar[:, None]
    beats = np.unique(np.floor(in_bar + 0.1) + 64 * bars, return_inverse=True)[1]
    costs = np.stack([np.bincount(beats, column**2) for column in moves.T], axis=1)
    # In a shuffle, it is the straight beat that has to prove itself.
    swung = costs[:, 1].sum() < costs[:, 0].sum()
    chosen = (costs + _HANDICAPS[[1, 0, 2] if swung else [0, 1, 2]]).argmin(axis=1)[beats]
    moved = Hits.sorted(
        hits.beats + share * moves[np.arange(len(hits)), chosen], hits.velocities, hits.voices
    )
    # Two strokes of a roll may have landed together.
    order = np.argsort(-moved.velocities, kind="stable")
    keys = (np.rint(moved.beats * 96) * 16 + moved.voices)[order]
    return moved[np.sort(order[np.unique(keys, return_index=True)[1]])]
