"""The sixteenth grid of the Tap2Drum work, on which grooves are scored and drawn."""

import numpy as np

from handful.arrays import Floats
from handful.grooves.hits import STEP, Hits
from handful.grooves.kit import SCORED_AS, SCORED_VOICES

WINDOW_STEPS = 32
HIT, VELOCITY, OFFSET = range(3)


def on_grid(hits: Hits, steps: int = WINDOW_STEPS) -> Floats:
    """Shaped steps x nine voices x (hit, velocity, offset in steps). A cell keeps its loudest."""
    grid = np.zeros((steps, len(SCORED_VOICES), 3), np.float32)
    hits = hits[(hits.steps >= 0) & (hits.steps < steps)]
    hits = hits[np.argsort(hits.velocities, kind="stable")]
    cells = np.stack([np.ones(len(hits)), hits.velocities, hits.beats / STEP - hits.steps], axis=1)
    grid[hits.steps, SCORED_AS[hits.voices]] = cells
    return grid


def tapped(grids: Floats) -> Floats:
    """The reference's taps: the loudest voice's cell at each step."""
    loudest = grids[..., VELOCITY].argmax(axis=-1)[..., None, None]
    return np.take_along_axis(grids, loudest, axis=-2)[..., 0, :]
