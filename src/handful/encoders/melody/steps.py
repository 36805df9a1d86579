"""The input of the TensorFlow.js demonstration: eight steps, each a rest or a pitch class."""

import numpy as np

from handful.arrays import Floats
from handful.media.notation.typed import STEP_BEATS
from handful.media.score import Score

STEPS = 8


def one_hot_steps(score: Score) -> Floats | None:
    """Shaped 8 x 12: the eighths of the first bar that has a note, the top note of each."""
    tune = score.only(~score.on_drums)
    if not len(tune):
        return None
    steps = np.floor(tune.starts / STEP_BEATS + 0.01).astype(np.int64)
    steps -= steps[0] // STEPS * STEPS
    classes = np.full(STEPS, 12)
    classes[steps[steps < STEPS]] = tune.pitches[steps < STEPS] % 12
    return np.eye(13, 12, dtype=np.float32).take(classes, axis=0)
