"""Hand drums by synthesis: one instrument, and strokes that differ only in how it is touched."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from handful.arrays import Floats
from handful.training.corpus import effects as fx
from handful.training.corpus.drum_synth import burst, mode_ratios, modes
from handful.training.corpus.effects import log_uniform

Strike = Callable[[float], Floats]
"""A hit, from how many deviations harder than usual it is."""


@dataclass(frozen=True)
class _Skin:
    hertz: Floats
    gains: Floats
    rings: Floats
    slap_db: Floats

    @classmethod
    def random(cls, rng: Generator, lowest: float, highest: float) -> "_Skin":
        ratios = mode_ratios(rng, 12)
        return cls(
            log_uniform(rng, lowest, highest) * ratios,
            np.exp(rng.normal(0, 0.6, len(ratios))) / ratios ** rng.uniform(0.3, 1.5),
            log_uniform(rng, 0.04, 0.35) / ratios ** rng.uniform(0.1, 0.9),
            fx.resonances(rng, 5, 40),
        )

    def touched(self, rng: Generator) -> Strike:
        """Where the hand lands picks the modes, and how it rests damps them."""
        count = len(self.hertz)
        gains = self.gains * np.exp(rng.normal(0, rng.uniform(0.4, 1.3), count))
        muting = log_uniform(rng, 0.04, 0.5) if rng.random() < 0.5 else 1
        rings = self.rings * muting * np.exp(rng.normal(0, 0.35, count))
        pressed = -rng.uniform(0.05, 0.4) if rng.random() < 0.15 else 0
        glide = log_uniform(rng, 0.03, 0.2)
        low, high = log_uniform(rng, 60, 1200), log_uniform(rng, 700, 7000)
        slap_db = self.slap_db + fx.resonances(rng, 3, 20)
        slap_ring, slap_gain = log_uniform(rng, 0.003, 0.015), log_uniform(rng, 0.05, 1.5)

        def strike(force: float) -> Floats:
            brighter = (self.hertz / self.hertz[0]) ** (0.25 * force)
            body = modes(
                self.hertz * np.exp(rng.normal(0, 0.004)),
                gains * brighter * np.exp(rng.normal(0, 0.35, count)),
                rings * np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.12, count)),
                pressed * rng.uniform(0.5, 1.5) + 0.02 * np.exp(0.7 * force),
                glide,
            )
            slap = fx.filtered(burst(rng, low, high * np.exp(0.3 * force), slap_ring, 2), slap_db)
            return fx.mixed((body, 1), (slap, slap_gain * np.exp(0.35 * force)))

        return strike


def strokes(rng: Generator, count: int) -> list[Callable[[], Floats]]:
    """Each is on the low skin, the high skin or both. The other skin rings along faintly."""
    skins = [_Skin.random(rng, 55, 190), _Skin.random(rng, 150, 800)]
    sympathy = log_uniform(rng, 0.003, 0.08)

    def stroke() -> Callable[[], Floats]:
        lead = int(rng.random() < 0.7)
        first, second = skins[lead].touched(rng), skins[1 - lead].touched(rng)
        share = log_uniform(rng, 0.2, 1) if rng.random() < 0.25 else sympathy

        def hit() -> Floats:
            force = rng.normal()
            other = share * log_uniform(rng, 0.6, 1.6)
            return fx.mixed((first(force), 1), (second(force), other))

        return hit

    return [stroke() for _ in range(count)]
