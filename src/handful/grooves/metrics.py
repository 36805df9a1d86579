"""How close drums on the grid are to the truth."""

import numpy as np

from handful.arrays import Floats
from handful.grooves.grid import HIT, OFFSET, VELOCITY
from handful.grooves.kit import SCORED_VOICES


def groove_figures(played: Floats, truth: Floats) -> dict[str, float]:
    """Both are windows of `on_grid`. The errors are mean absolute ones, over the hits in both.

    Silence has no such hits, so its errors are those of zeros over all the truth's.
    """
    said, true = played[..., HIT] > 0.5, truth[..., HIT] > 0.5
    compared = said & true if (said & true).any() else true
    errors = np.abs(played - truth)[compared].sum(axis=0) / max(compared.sum(), 1)
    return {
        "accuracy": float((said == true).mean()),
        "precision": _share((said & true).sum(), said.sum()),
        "recall": _share((said & true).sum(), true.sum()),
        "f1": _share(2 * (said & true).sum(), said.sum() + true.sum()),
        "velocity_error": float(errors[VELOCITY]),
        "offset_error": float(errors[OFFSET]),
        "hit_rate": float(said.mean()),
        "offset_spread": float(played[said][:, OFFSET].std()) if said.any() else 0.0,
    }


def voice_f1(played: Floats, truth: Floats) -> dict[str, float]:
    return {
        name: groove_figures(played[..., voice, :], truth[..., voice, :])["f1"]
        for voice, name in enumerate(SCORED_VOICES)
    }


def velocity_map(grids: Floats) -> Floats:
    """Shaped voices x the sixteenths of a bar: the mean velocity, with no hit counting as 0."""
    velocities = grids[..., VELOCITY] * (grids[..., HIT] > 0.5)
    return np.asarray(velocities.reshape(-1, 16, len(SCORED_VOICES)).mean(axis=0, dtype=float).T)


def has_triplets(truth: Floats) -> np.ndarray:
    """Per window, whether its hits between the beats lie nearer to thirds than to quarters."""
    beats = (np.arange(truth.shape[1])[:, None] + truth[..., OFFSET]) / 4
    between = (truth[..., HIT] > 0.5) & (np.abs(beats - np.rint(beats)) > 0.15)
    thirds, quarters = (np.abs(beats - np.rint(beats * n) / n) * between for n in (3, 4))
    return np.asarray(thirds.sum(axis=(1, 2)) < quarters.sum(axis=(1, 2)))


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
