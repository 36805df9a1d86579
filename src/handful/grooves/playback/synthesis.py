"""The built-in kit: drumheads as a few falling modes, cymbals as many modes in noise."""

import functools

import numpy as np

from handful.arrays import Floats
from handful.grooves import kit

RATE = 44_100

_HEAD_MODES = ((1, 1, 1), (1.59, 0.4, 0.6), (2.14, 0.22, 0.4), (2.65, 0.12, 0.3))


def sound(voice: int, velocity: int) -> Floats:
    return _layer(voice, velocity // 43)


@functools.cache
def tick() -> Floats:
    time = _seconds(0.08)
    return np.asarray(np.sin(2 * np.pi * 1100 * time) * np.exp(-time / 0.012), np.float32)


@functools.cache
def _layer(voice: int, hardness: int) -> Floats:
    """A harder hit is brighter."""
    bright = 0.55 + 0.225 * hardness
    match voice:
        case kit.KICK:
            parts = [_head(52, 0.09, 1.6), 0.25 * bright * _noise(1200, 5000, 0.005)]
        case kit.SNARE:
            parts = [0.5 * _head(185, 0.04, 0.3), 0.55 * _noise(1100, 9000 * bright, 0.055)]
        case kit.STICK:
            parts = [0.35 * _head(480, 0.012, 0), 0.3 * _noise(1400, 3500, 0.008)]
        case kit.LOW_TOM | kit.MID_TOM | kit.HIGH_TOM:
            hertz = 82 * 1.36 ** (voice - kit.LOW_TOM)
            parts = [0.65 * _head(hertz, 15 / hertz, 0.3), 0.15 * bright * _noise(600, 4000, 0.008)]
        case kit.CLOSED:
            parts = [0.3 * _noise(6500, 15_000 * bright, 0.02, metallic=True)]
        case kit.PEDAL:
            parts = [0.2 * _noise(3000, 9000, 0.016, metallic=True)]
        case kit.OPEN:
            parts = [0.24 * _noise(5000, 14_000 * bright, 0.22, metallic=True)]
        case kit.CRASH:
            parts = [0.35 * _noise(2500, 11_000 * bright, 0.45, metallic=True)]
        case _:
            ping = 0.16 * _noise(5000, 13_000 * bright, 0.03, metallic=True)
            parts = [ping, 0.09 * _noise(2800, 8000, 0.4, metallic=True)]
    mix = np.zeros(max(map(len, parts)), np.float32)
    for part in parts:
        mix[: len(part)] += part
    return mix


def _seconds(length: float) -> Floats:
    return np.arange(int(length * RATE) // 256 * 256 + 256) / RATE


def _head(hertz: float, decay: float, bend: float) -> Floats:
    time = _seconds(6 * decay)
    turns = hertz * (time + bend * 0.02 * (1 - np.exp(-time / 0.02)))
    modes = [
        level * np.sin(2 * np.pi * ratio * turns) * np.exp(-time / (decay * share))
        for ratio, level, share in _HEAD_MODES
    ]
    return np.asarray(0.8 * np.sum(modes, axis=0))


def _noise(low: float, high: float, decay: float, *, metallic: bool = False) -> Floats:
    rng, time = np.random.default_rng(int(low)), _seconds(6 * decay)
    hertz = np.fft.rfftfreq(len(time), 1 / RATE) + 1
    spectrum = np.fft.rfft(rng.normal(size=len(time))) / (
        1 + (low / hertz) ** 3 + (hertz / high) ** 4
    )
    if metallic:
        spectrum *= np.exp(0.9 * rng.normal(size=len(spectrum)))
    noise = np.fft.irfft(spectrum)
    return np.asarray(noise / (2 * noise.std()) * np.exp(-time / decay))
