"""The drum kit of an SF2 or SF3 soundfont: its samples, tuning, levels and decays.

A kit needs no more of the format. tinysoundfont needs PortAudio's headers to install, and the
synthesiser in symusic 0.6 cannot return its samples.
"""

import functools
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr

from handful.arrays import Floats
from handful.errors import HandfulError, cause
from handful.grooves.kit import PITCHES
from handful.grooves.playback.synthesis import RATE
from handful.media.audio import mono_blocks

Zone = dict[int, int]

_DRUM_BANK, _COMPRESSED = 128, 0x10
_HOLD, _DECAY, _SUSTAIN, _INSTRUMENT, _KEYS, _VELOCITIES = 35, 36, 37, 41, 43, 44
_ATTENUATION, _COARSE, _FINE, _SAMPLE, _LOOPS, _SCALE, _ROOT = 48, 51, 52, 53, 54, 56, 58
_DEFAULTS = {_HOLD: -12_000, _DECAY: -12_000, _SCALE: 100, _ROOT: -1}
_LONGEST_SECONDS, _MOST_LAYERS = 5, 16
_DAMAGE = (LookupError, ValueError, struct.error, OverflowError, ZeroDivisionError)


class SoundFontKit:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with path.open("rb") as file:
                data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            if bytes(data[8:12]) != b"sfbk":
                raise ValueError
            lists = (body[4:] for name, body in _chunks(data[12:]) if name == b"LIST")
            self._chunks = {name: body for listed in lists for name, body in _chunks(listed)}
            presets = list(struct.iter_unpack("<20x3H12x", self._chunks[b"phdr"]))
            # A font of one kit often leaves it in the first bank.
            ranks = [(bank != _DRUM_BANK, program) for program, bank, _ in presets[:-1]]
            chosen = ranks.index(min(ranks))
            self._zones = self._zones_of(b"p", presets[chosen][2], presets[chosen + 1][2])
        except OSError as error:
            raise HandfulError(f"cannot read the kit {path}: {cause(error)}") from error
        except _DAMAGE as error:
            raise HandfulError(f"{path} is not a soundfont, or is damaged") from error
        self._layer = functools.cache(self._played)

    def sound(self, voice: int, velocity: int) -> Floats:
        key = list(PITCHES.values())[voice][0]
        try:
            layers = [self._layer(tuple(z.items()), key) for z in self._sounding(key, velocity)]
        except _DAMAGE as error:
            raise HandfulError(f"the soundfont {self._path} is damaged") from error
        mix = np.zeros(max(map(len, layers), default=0), np.float32)
        for layer in layers:
            mix[: len(layer)] += layer / 2
        return mix

    def _sounding(self, key: int, velocity: int) -> Iterator[Zone]:
        def matching(zones: list[Zone]) -> list[Zone]:
            ranges = ((_KEYS, key), (_VELOCITIES, velocity))
            return [
                zone
                for zone in zones
                if all(zone.get(n, 0) & 0xFF <= at <= zone.get(n, 0x7F00) >> 8 for n, at in ranges)
            ][:_MOST_LAYERS]

        for preset in matching(self._zones):
            bags = struct.unpack_from("<20xH20xH", self._chunks[b"inst"], 22 * preset[_INSTRUMENT])
            for zone in matching(self._zones_of(b"i", *bags)):
                summed = (_HOLD, _DECAY, _SUSTAIN, _ATTENUATION, _COARSE, _FINE)
                zone = _DEFAULTS | zone
                yield zone | {n: zone.get(n, 0) + preset.get(n, 0) for n in summed}

    def _zones_of(self, level: bytes, first: int, last: int) -> list[Zone]:
        """Each with the settings of the global zone, which is one that points to nothing."""
        starts = np.frombuffer(self._chunks[level + b"bag"], "<u2")[2 * first : 2 * last + 1 : 2]
        generators, target = self._chunks[level + b"gen"], _SAMPLE if level == b"i" else _INSTRUMENT
        ends = zip(starts.tolist(), starts[1:].tolist(), strict=False)
        zones = [dict(struct.iter_unpack("<Hh", generators[4 * a : 4 * b][:256])) for a, b in ends]
        shared = zones[0] if zones and target not in zones[0] else {}
        return [shared | zone for zone in zones if target in zone]

    def _played(self, settings: tuple[tuple[int, int], ...], key: int) -> Floats:
        zone, data = dict(settings), self._chunks[b"smpl"]
        header = struct.unpack_from(
            "<20x5IBb2xH", self._chunks[b"shdr"], 46 * (zone[_SAMPLE] & 0xFFFF)
        )
        start, end, loop_start, loop_end, rate, root, cents, kind = header
        if kind & _COMPRESSED:
            samples = np.concatenate([block for block, _ in mono_blocks(bytes(data[start:end]))])
        else:
            samples = np.frombuffer(data[2 * start : 2 * end], "<i2") / np.float32(1 << 15)
            loop_start, loop_end = loop_start - start, loop_end - start
        root = zone[_ROOT] if zone[_ROOT] >= 0 else root
        cents += (key - root) * zone[_SCALE] + 100 * zone[_COARSE] + zone[_FINE]
        rate = min(max(rate * 2 ** (cents / 1200), 1000), 16 * RATE)
        most = int(_LONGEST_SECONDS * rate)
        if zone.get(_LOOPS, 0) & 1 and 0 <= loop_start < loop_end <= len(samples):
            samples = np.concatenate(
                [samples[:loop_start], np.resize(samples[loop_start:loop_end], most)]
            )
        samples = soxr.resample(samples[:most], rate, RATE, "MQ")
        time = np.arange(len(samples)) / RATE
        fall = 100 * np.maximum(time - 2 ** (zone[_HOLD] / 1200), 0) / 2 ** (zone[_DECAY] / 1200)
        # Players scale the stated attenuation by 0.4, as the format's first hardware did.
        decibels = np.minimum(fall, zone[_SUSTAIN] / 10) + 0.04 * max(zone[_ATTENUATION], 0)
        gains = 10 ** (-decibels.clip(0) / 20) * np.minimum(_LONGEST_SECONDS - time, 1)
        return np.asarray((samples * gains)[gains > 1e-4], np.float32)


def _chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    position = 0
    # The format has a dozen, so more are only noise.
    for _ in range(32):
        if position + 8 <= len(data):
            name, size = struct.unpack_from("<4sI", data, position)
            yield name, data[position + 8 : position + 8 + size]
            position += 8 + size
            # SF3 files leave out the byte that should even the length.
            position += size % 2 and bytes(data[position : position + 1]) == b"\0"
