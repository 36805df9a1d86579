"""The recorded corpus, split by kind into training and held-out voices."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from handful.arrays import Ints
from handful.training.corpus.build import BYTE_SCALE, TAUGHT, Shard

# The `kit` head learns these broad groups. The other heads still tell the members apart.
_BROAD_KINDS = {"closed hat": "hat", "open hat": "hat", "crash": "cymbal", "ride": "cymbal"}
_HELD_OUT_PROGRAMS = {f"program {n}" for n in (5, 15, 22, 29, 37, 53, 59, 69, 75, 82, 106, 110)}


def is_held_out(family: str, kind: str) -> bool:
    if family == "notes":
        return kind in _HELD_OUT_PROGRAMS
    expendable = {"hits": kind.startswith(("key ", "elec_")), "scenes": "/" in kind}
    one_in = 6 if family == "hits" else 14
    return expendable.get(family, True) and zlib.crc32(kind.encode()) % one_in == 0


@dataclass(frozen=True)
class Takes:
    pictures: Tensor
    voices: Ints
    kinds: Ints
    heard: Tensor | None
    """The teacher's vectors, if it hears this family."""


class Family:
    """One family's shards. They stay on disk, so the corpus may be larger than memory."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self._voices = [voice for shard in shards for voice in np.load(shard.pictures, "r")]
        names = [kind for shard in shards for kind in shard.kinds.read_text("utf-8").split("\n")]
        held = np.array([is_held_out(shards[0].family, kind) for kind in names])
        self.training, self.held_out = np.flatnonzero(~held), np.flatnonzero(held)
        self.kinds = np.unique([_BROAD_KINDS.get(k, k) for k in names], return_inverse=True)[1]
        taught = shards if shards[0].family in TAUGHT else []
        self._heard = [voice for shard in taught for voice in np.load(shard.heard, "r")]
        self.takes_per_voice = len(self._voices[0])

    def draw(self, rng: Generator, among: Ints, voices: int, takes: int, run: int = 1) -> Takes:
        """Different takes of different voices, each voice's in a row.

        The voices come `run` at a time, in the order in which they were recorded.
        """
        runs = among[: len(among) // run * run].reshape(-1, run)
        chosen = rng.choice(runs, voices // run, replace=voices > runs.size).ravel()
        picks = [(voice, rng.permutation(self.takes_per_voice)[:takes]) for voice in chosen]

        def rows(by_voice: list[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate([by_voice[v][own] for v, own in picks])).float()

        numbers = np.repeat(chosen, len(picks[0][1]))
        heard = rows(self._heard) if self._heard else None
        return Takes(rows(self._voices).div_(BYTE_SCALE), numbers, self.kinds[numbers], heard)
