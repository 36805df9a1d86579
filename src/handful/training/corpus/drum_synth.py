"""Drum machines and struck objects, by synthesis."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from handful.arrays import Floats
from handful.encoders.sound_features import RATE
from handful.training.corpus import effects as fx
from handful.training.corpus.effects import log_uniform

_MEMBRANE = np.array([1, 1.59, 2.14, 2.3, 2.65, 2.92, 3.16, 3.5, 3.6, 3.65, 4.06, 4.15])


def modes(hertz: Floats, gains: Floats, rings: Floats, bend: float = 0, glide: float = 1) -> Floats:
    """Decaying sines, which start `bend` times too sharp and settle within `glide` seconds."""
    time = fx.clock(7 * rings.max())
    phase = 2 * np.pi * (time + bend * glide * (1 - fx.decay(time, glide)))
    total = np.zeros(len(time), np.float32)
    for frequency, gain, ring in zip(hertz.tolist(), gains.tolist(), rings.tolist(), strict=True):
        if frequency < RATE / 2:
            end = int(8 * ring * RATE)
            total[:end] += gain * np.sin(frequency * phase[:end]) * fx.decay(time[:end], ring)
    return total


def burst(rng: Generator, low: float, high: float, ring: float, colour_db: float = 3) -> Floats:
    time = fx.clock(7 * ring)
    response = fx.band(low, high) + fx.resonances(rng, colour_db, 30)
    return fx.filtered(fx.noise(rng, len(time)) * fx.decay(time, ring), response)


def _ringing(rng: Generator, low: float, high: float, ring: float, damping: float) -> Floats:
    """More modes than could be summed one by one: bands of spiky noise, the high ones shorter."""
    time = fx.clock(6 * ring)
    size = 1 << min(15, len(time).bit_length())
    hertz = np.fft.rfftfreq(size, 1 / RATE) + 1
    spikes = np.exp(
        rng.uniform(0.3, 1.8) * fx.noise(rng, len(hertz)) + 6.28j * rng.random(len(hertz))
    )
    tilt = rng.uniform(0, 1.2)
    total = np.zeros(len(time), np.float32)
    for centre in np.geomspace(low, high, 4):
        hump = np.exp(-np.square(np.log(hertz / centre) * 4.5 / np.log(high / low)))
        layer = np.fft.irfft((spikes * hump).astype(np.complex64), norm="ortho")
        level = fx.decay(time, float(ring * (low / centre) ** damping))
        total += np.resize(fx.levelled(layer), len(time)) * level * float((low / centre) ** tilt)
    return total


def _head(rng: Generator, hertz: float, ring: float, bend: float, glide: float) -> Floats:
    ratios = _MEMBRANE * np.exp(rng.normal(0, 0.04, len(_MEMBRANE)))
    if rng.random() < 0.3:
        return modes(np.array([hertz]), np.ones(1), np.array([ring]), bend, glide)
    gains = np.r_[1, log_uniform(rng, 0.1, 1.2) * rng.random(len(ratios) - 1) / ratios[1:]]
    rings = ring / ratios ** rng.uniform(0.3, 1.5)
    skin = modes(hertz * ratios, gains, rings, bend * rng.uniform(0.1, 0.6), glide)
    shell = _ringing(rng, 2 * hertz, 5000, ring * rng.uniform(0.4, 1), rng.uniform(0.1, 0.6))
    return fx.mixed((skin, 1), (shell, log_uniform(rng, 0.05, 0.9)))


def _kick(rng: Generator) -> Floats:
    ring = log_uniform(rng, 0.02, 0.12) if rng.random() < 0.85 else log_uniform(rng, 0.12, 0.5)
    bend, glide = log_uniform(rng, 0.5, 7), log_uniform(rng, 0.005, 0.04)
    head = _head(rng, rng.uniform(38, 70), ring, bend, glide)
    beater = burst(rng, 100, log_uniform(rng, 500, 8000), log_uniform(rng, 0.002, 0.025))
    return fx.mixed((head, 1), (beater, log_uniform(rng, 0.02, 0.8)))


def _tom(rng: Generator) -> Floats:
    ring, bend = log_uniform(rng, 0.06, 0.5), log_uniform(rng, 0.04, 0.6)
    head = _head(rng, log_uniform(rng, 62, 200), ring, bend, log_uniform(rng, 0.04, 0.3))
    stick = burst(rng, 200, log_uniform(rng, 1000, 8000), log_uniform(rng, 0.004, 0.06))
    return fx.mixed((head, 1), (stick, log_uniform(rng, 0.02, 0.6)))


def _snare(rng: Generator) -> Floats:
    ring, bend = log_uniform(rng, 0.015, 0.15), log_uniform(rng, 0.03, 1)
    head = _head(rng, rng.uniform(145, 310), ring, bend, log_uniform(rng, 0.004, 0.03))
    low, high = log_uniform(rng, 200, 2500), log_uniform(rng, 3500, 14000)
    wires = burst(rng, low, high, log_uniform(rng, 0.025, 0.12))
    return fx.mixed((head, 1), (wires, log_uniform(rng, 0.1, 2)))


def _clap(rng: Generator) -> Floats:
    ring = log_uniform(rng, 0.015, 0.12)
    time = fx.clock(0.06 + 7 * ring)
    starts = np.cumsum(np.r_[0, rng.uniform(0.006, 0.016, rng.integers(1, 5))]).tolist()
    level = np.zeros(len(time), np.float32)
    for start in starts:
        slap = fx.decay(np.abs(time - start), rng.uniform(0.002, 0.006))
        level += (time >= start) * slap * rng.uniform(0.4, 1)
    level += (
        (time >= starts[-1]) * fx.decay(np.abs(time - starts[-1]), ring) * rng.uniform(0.1, 0.7)
    )
    response = fx.band(rng.uniform(600, 1400), log_uniform(rng, 1200, 6000), rng.uniform(7, 15))
    return fx.filtered(fx.noise(rng, len(time)) * level, response + fx.resonances(rng, 3, 30))


def _metal(rng: Generator, low: float, ring: float, damping: float) -> Floats:
    """Dense inharmonic partials, and the stick."""
    partials = _ringing(rng, rng.uniform(250, 600), 7000, ring, damping)
    response = fx.band(low, 20000, rng.uniform(6, 14)) + fx.resonances(rng, 3, 50)
    strike = burst(rng, low * rng.uniform(0.1, 1.5), 12000, ring * log_uniform(rng, 0.03, 0.4))
    return fx.mixed((fx.filtered(partials, response), 1), (strike, log_uniform(rng, 0.1, 2)))


def _hat(rng: Generator, shortest: float, longest: float) -> Floats:
    ring = log_uniform(rng, shortest, longest)
    metal = _metal(rng, log_uniform(rng, 1000, 12000), ring, rng.uniform(-0.15, 0.1))
    # The two plates rattle against each other, unlike a lone cymbal.
    sizzle = burst(rng, log_uniform(rng, 1500, 8000), 20000, ring * rng.uniform(0.5, 1))
    rattle = np.exp(rng.uniform(0, 0.6) * fx.wander(rng, len(sizzle), rng.uniform(40, 200)))
    return fx.mixed((metal, 1), (sizzle * rattle, log_uniform(rng, 0.15, 2)))


def _cymbal(rng: Generator) -> Floats:
    ring = log_uniform(rng, 0.6, 3)
    return _metal(rng, log_uniform(rng, 500, 7000), ring, rng.uniform(0.1, 0.45))


DRUMS: dict[str, Callable[[Generator], Floats]] = {
    "kick": _kick,
    "tom": _tom,
    "snare": _snare,
    "clap": _clap,
    "closed hat": lambda rng: _hat(rng, 0.008, 0.08),
    "open hat": lambda rng: _hat(rng, 0.08, 0.6),
    "crash": _cymbal,
}


def mode_ratios(rng: Generator, count: int) -> Floats:
    """The modes of a plain skin, a tuned one or anything else, over the lowest."""
    shapes = [_MEMBRANE[:count], np.arange(1.0, count + 1), np.cumsum(rng.uniform(0.3, 2, count))]
    ratios: Floats = shapes[rng.integers(3)] * np.exp(rng.normal(0, 0.02, count))
    return ratios / float(ratios[0])


def struck_object(rng: Generator) -> Callable[[], Floats]:
    """One way of hitting a skin, bar or block. Each hit excites its modes a little differently."""
    count = int(rng.integers(4, 13))
    ratios = mode_ratios(rng, count)
    hertz = log_uniform(rng, 60, 900) * ratios
    gains = np.exp(rng.normal(0, 1.2, count)) / ratios ** rng.uniform(0, 1.5)
    rings = log_uniform(rng, 0.008, 0.3) * np.exp(rng.normal(0, 0.5, count)) / ratios**0.4
    bend, glide = rng.normal(0, 0.15) * (rng.random() < 0.4), log_uniform(rng, 0.02, 0.2)
    slap = burst(rng, log_uniform(rng, 80, 1500), log_uniform(rng, 800, 8000), 0.008, 5)
    slap_gain = log_uniform(rng, 0.05, 2)

    def hit() -> Floats:
        body = modes(
            hertz * np.exp(rng.normal(0, 0.008)),
            gains * np.exp(rng.normal(0, 0.45, count)),
            rings * np.exp(rng.normal(0, 0.2, count)),
            bend * rng.uniform(0.5, 1.5),
            glide,
        )
        return fx.mixed((body, 1), (slap, slap_gain * log_uniform(rng, 0.5, 2)))

    return hit
