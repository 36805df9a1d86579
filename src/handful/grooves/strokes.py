"""From what a model expects at each slot to the hits that are played."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from handful.arrays import Floats, Ints, softmax
from handful.grooves.hits import STEP, Hits
from handful.grooves.kit import SCORED_STROKES, STROKES

# How often a place in the bar takes new luck, per unit of temperature. Else the last bar's holds.
_RESTLESSNESS = 0.3
_VELOCITY_NOISE, _TIMING_NOISE = 0.05, 0.006
_REACH = 0.48 * STEP


@dataclass(frozen=True, eq=False)
class Expectation:
    """Per slot: a logit per stroke, and per voice a velocity and an offset in beats.

    `manners` has a logit per manner, and `tilts` what each manner adds to each voice's logit.
    """

    strokes: Floats
    velocities: Floats
    offsets: Floats
    manners: Floats
    tilts: Floats

    def arrays(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)]


def likeliest(logits: Floats, tapped: NDArray[np.bool_], threshold: float) -> Ints:
    """Per slot, the stroke whose voices' chances most exceed `threshold`. A tap is never a rest."""
    logits = _without_rests(logits, tapped)
    chances = softmax(logits)
    # Of two strokes that count as the same voices, such as a pedal or a closed hat, the likelier.
    gains = (chances @ SCORED_STROKES - threshold) @ SCORED_STROKES.T + 1e-3 * chances
    return np.asarray(_without_rests(gains, tapped).argmax(axis=1))


def sampled(
    expected: Expectation,
    tapped: NDArray[np.bool_],
    in_bar: Floats,
    temperature: float,
    rng: Generator,
) -> Ints:
    """One manner for the whole piece, then strokes that mostly repeat at each place in the bar."""
    manners = expected.manners.mean(axis=0)
    manner = np.argmax(manners + temperature * rng.gumbel(size=len(manners)))
    logits = _without_rests(expected.strokes + expected.tilts[:, manner] @ STROKES.T, tapped)
    luck, fresh = dict[int, Floats](), rng.random(len(in_bar)) < _RESTLESSNESS * temperature
    for slot, place in enumerate(np.rint(in_bar / STEP).astype(int).tolist()):
        if fresh[slot] or place not in luck:
            luck[place] = temperature * rng.gumbel(size=len(STROKES))
        logits[slot] += luck[place]
    return np.asarray(logits.argmax(axis=1))


def struck(
    strokes: Ints,
    expected: Expectation,
    beats: Floats,
    in_bar: Floats,
    tapped: NDArray[np.bool_],
    looseness: float = 0,
    rng: Generator | None = None,
) -> Hits:
    """At a tap, the loudest voice falls exactly on it, and the others just around."""
    velocities, offsets = expected.velocities, expected.offsets
    if rng is not None:
        velocities = velocities + rng.normal(0, _VELOCITY_NOISE * looseness, velocities.shape)
        offsets = offsets + rng.normal(0, _TIMING_NOISE * looseness, offsets.shape)
    velocities = velocities.clip(0.05, 1) * STROKES[strokes]
    leads = offsets[np.arange(len(beats)), velocities.argmax(axis=1)]
    offsets = np.where(tapped[:, None], (offsets - leads[:, None]).clip(-0.02, 0.02), offsets)
    # No hit strays into the next sixteenth, where it could ask for a third hand.
    to_step = (np.floor(in_bar / STEP + 0.5) * STEP - in_bar)[:, None]
    offsets = offsets.clip(np.minimum(to_step - _REACH, 0), np.maximum(to_step + _REACH, 0))
    slots, voices = np.nonzero(velocities)
    return Hits.sorted(beats[slots] + offsets[slots, voices], velocities[slots, voices], voices)


def _without_rests(logits: Floats, tapped: NDArray[np.bool_]) -> Floats:
    logits = logits.copy()
    logits[tapped, 0] = -np.inf
    return logits
