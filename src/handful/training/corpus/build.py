"""Records the takes of each family as pictures on disk, in shards that survive an interruption."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handful.encoders.sound_features import BANDS, CHANNELS, COLUMNS, onset, picture
from handful.training.corpus import hits, notes, scenes, speech
from handful.training.corpus.materials import Materials

FAMILIES = {"notes": notes, "hits": hits, "speech": speech, "scenes": scenes}
TAUGHT = ("speech", "scenes")
"""The families whose takes the teacher hears too."""
SHARD_TAKES = 24_000
# Levels reach a little over 1, so a byte leaves them some room.
BYTE_SCALE = 224


@dataclass(frozen=True)
class Shard:
    folder: Path
    family: str
    number: int

    @property
    def pictures(self) -> Path:
        """Bytes, shaped voices x takes x picture."""
        return self.folder / f"{self.family}-{self.number}.npy"

    @property
    def heard(self) -> Path:
        """The teacher's vectors, shaped voices x takes x its width."""
        return self.pictures.with_suffix(".heard.npy")

    @property
    def kinds(self) -> Path:
        """One line per voice. It is written last, so it marks a finished shard."""
        return self.pictures.with_suffix(".txt")


def record(shard: Shard, materials: Materials, takes: int = SHARD_TAKES) -> None:
    family = FAMILIES[shard.family]
    rng = np.random.default_rng([list(FAMILIES).index(shard.family), shard.number])
    shape = (takes // family.TAKES, family.TAKES, CHANNELS, BANDS, COLUMNS)
    pictures = np.lib.format.open_memmap(shard.pictures, "w+", np.uint8, shape)
    kinds: list[str] = []
    heard = []
    for voice in family.voices(materials, rng):
        # Some presets have no sample on some keys.
        attempts = (voice.play() for _ in range(2 * family.TAKES))
        played = list(itertools.islice(filter(len, attempts), family.TAKES))
        if len(played) < family.TAKES:
            continue
        played = [take[max(0, onset(take) - int(rng.exponential(40))) :] for take in played]
        pictures[len(kinds)] = (np.stack([*map(picture, played)]) * BYTE_SCALE + 0.5).clip(0, 255)
        if shard.family in TAUGHT:
            heard.append(materials.teacher.hear(played).astype(np.float16))
        kinds.append(voice.kind)
        if len(kinds) == len(pictures):
            break
    pictures.flush()
    if heard:
        np.save(shard.heard, heard)
    shard.kinds.write_text("\n".join(kinds), encoding="utf-8")
