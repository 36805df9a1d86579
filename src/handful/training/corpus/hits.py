"""Drums and percussion: soundfont kits, one-shot samples and synthesis, as producers treat them."""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator

from handful.arrays import Floats
from handful.encoders.sound_features import RATE
from handful.training.corpus import effects as fx
from handful.training.corpus import hand_drum
from handful.training.corpus.drum_synth import DRUMS, burst, struck_object
from handful.training.corpus.materials import DRUM_BANK, Materials
from handful.training.corpus.voice import Voice

TAKES = 3
SESSION = 4
"""Voices come in runs of this many that were recorded together."""

_KEYS = {
    "kick": (35, 36), "snare": (38, 40), "clap": (39,), "rim": (37,), "closed hat": (42, 44),
    "open hat": (46,), "tom": (41, 43, 45, 47, 48, 50), "crash": (49, 52, 55, 57),
    "ride": (51, 53, 59), "cowbell": (56,), "shaker": (69, 70), "clave": (75,),
    "conga": (62, 63, 64),
}  # fmt: skip
_NAME_STARTS = {
    "kick": ("bd", "drum_bass", "drum_heavy", "elec_hollow_kick", "elec_soft_kick"),
    "snare": ("sd8", "sn_", "drum_snare", "elec_snare", "elec_hi_sn", "elec_mid_sn", "elec_lo_sn"),
    "clap": ("cp8", "handclap"), "rim": ("rs8",), "tom": ("ht8", "mt8", "lt8", "drum_tom"),
    "closed hat": ("ch8", "drum_cymbal_closed", "drum_cymbal_pedal"),
    "open hat": ("oh8", "drum_cymbal_open"), "crash": ("cy8", "drum_splash"),
    "ride": ("drum_cymbal_hard", "drum_cymbal_soft"), "cowbell": ("cb8", "drum_cowbell"),
    "shaker": ("ma8",), "clave": ("cl8",), "conga": ("hc8", "mc8", "lc8"),
}  # fmt: skip
_KIT_PIECES = [*DRUMS, "ride"]
_LAST_PLAIN_KIT = 39


def voices(materials: Materials, rng: Generator) -> Iterator[Voice]:
    samples = _samples_by_kind(materials)
    others = sorted(kind for kind in samples if kind not in _KIT_PIECES)

    def sample(kind: str) -> Floats:
        return samples[kind][rng.integers(len(samples[kind]))]

    def piece(kind: str) -> Floats:
        return DRUMS[kind](rng) if kind in DRUMS and rng.random() < 0.45 else sample(kind)

    def layered(kind: str) -> Floats:
        hit = piece(kind)
        if rng.random() >= 0.3:
            return hit
        return fx.mixed((hit, 1), (fx.transposed(piece(kind), rng.normal(0, 2)), rng.random()))

    def session() -> list[tuple[str, Callable[[], Floats]]]:
        draw = rng.random()
        if draw < 0.6:
            return [(k, layered(k).copy) for k in rng.choice(_KIT_PIECES, SESSION).tolist()]
        if draw < 0.75:
            # Neighbours by name are often strokes of one instrument, such as the tabla.
            first = rng.integers(len(others) - SESSION + 1)
            return [(k, functools.partial(sample, k)) for k in others[first : first + SESSION]]
        if draw < 0.8:
            return [("struck object", struck_object(rng)) for _ in range(SESSION)]
        return [("struck object", hit) for hit in hand_drum.strokes(rng, SESSION)]

    while True:
        desk = _Desk.random(rng)
        yield from (desk.voice(rng, kind, hit) for kind, hit in session())


def _samples_by_kind(materials: Materials) -> dict[str, list[Floats]]:
    found: dict[str, dict[bytes, Floats]] = defaultdict(dict)
    kinds = {key: kind for kind, keys in _KEYS.items() for key in keys}
    for font in materials.soundfonts:
        kits = [kit for bank, kit in font.presets if bank == DRUM_BANK and kit <= _LAST_PLAIN_KIT]
        for kit in kits:
            for key in range(27, 88):
                for velocity in (0.5, 1.0):
                    note = font.note(DRUM_BANK, kit, key, velocity, 3.5)
                    if np.abs(note).max() > 1e-4:
                        hit = _without_tail(soxr.resample(note, 2 * RATE, RATE))
                        digest = hashlib.sha256(hit[:2000].round(2).tobytes()).digest()
                        found[kinds.get(key, f"key {key}")][digest] = hit
    for path, hit in materials.recordings("hits"):
        found[_kind_of(path)][bytes(path)] = _without_tail(hit)
    return {kind: list(hits.values()) for kind, hits in found.items()}


def _kind_of(path: Path) -> str:
    name = path.stem if path.parent.name == "hits" else path.parent.name
    named = (kind for kind, starts in _NAME_STARTS.items() if name.startswith(starts))
    return next(named, name.rstrip("0123456789"))


def _without_tail(hit: Floats) -> Floats:
    hit = fx.levelled(hit)
    return hit[: np.flatnonzero(np.abs(hit) > 2e-4)[-1] + 1]


@dataclass(frozen=True)
class _Desk:
    """What the voices of a session share, so that only the hits themselves tell them apart."""

    tuning: float
    gate: float
    drive: float
    studio: fx.Studio

    @classmethod
    def random(cls, rng: Generator) -> "_Desk":
        gate = fx.log_uniform(rng, 0.3, 2) if rng.random() < 0.25 else 100.0
        drive = fx.log_uniform(rng, 1, 6) if rng.random() < 0.3 else 0.05
        return cls(rng.normal(0, 2), gate, drive, fx.Studio.random(rng, 4, 0.5))

    def voice(self, rng: Generator, kind: str, hit: Callable[[], Floats]) -> Voice:
        # Soundfont toms are tuned higher than most recorded ones.
        tuning = self.tuning - 1.5 * (kind == "tom")
        return Voice(kind, lambda: self._produced(rng, hit(), tuning))

    def _produced(self, rng: Generator, hit: Floats, tuning: float) -> Floats:
        samples = fx.levelled(fx.transposed(hit, tuning + rng.normal(0, 0.5)))
        time = np.arange(len(samples), dtype=np.float32) / RATE
        damping = 1 / self.gate + abs(rng.normal(0, 0.3))
        samples = samples * fx.decay(time, min(time[-1] / 3, 1) / damping)
        force = fx.band(1, fx.log_uniform(rng, 2000, 40000), 6) + fx.resonances(rng, 3, 40)
        samples = fx.filtered(samples, self.studio.response_db + force, self.studio.echoes)
        samples = np.tanh(samples * self.drive * rng.uniform(0.6, 1.4))
        if rng.random() < 0.15:
            # The pedal, or the hand, is heard before the hit.
            approach = burst(rng, 30, fx.log_uniform(rng, 100, 6000), 0.03)
            late = np.pad(samples, (int(fx.log_uniform(rng, 0.005, 0.12) * RATE), 0))
            samples = fx.mixed((late, 1), (approach, fx.log_uniform(rng, 0.02, 0.15)))
        if rng.random() < 0.15:
            samples = samples[: np.flatnonzero(np.abs(fx.levelled(samples)) > 0.01)[-1] + 32]
        return fx.edited(rng, samples, (-75, -40))
