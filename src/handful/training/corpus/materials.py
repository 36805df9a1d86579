"""The public soundfonts and recordings that the corpus is made from."""

import functools
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from handful.arrays import Floats
from handful.encoders.sound_features import RATE
from handful.errors import HandfulError, UnreadableError, needs_extra
from handful.media.audio import read_audio

if TYPE_CHECKING:
    from handful.training.corpus.teacher import Teacher

DRUM_BANK = 128


class SoundFont:
    def __init__(self, path: Path) -> None:
        # The package's public Synth is a real-time player; this class renders one note offline.
        from tinysoundfont import _tinysoundfont as engine

        self.name = path.stem
        self._font = engine.SoundFont(str(path))
        self._font.set_output(engine.OutputMode.Mono, 2 * RATE, 0)
        self.presets = [
            (bank, program)
            for bank in range(DRUM_BANK + 1)
            for program in range(128)
            if self._font.get_preset_index(bank, program) >= 0
        ]

    def note(self, bank: int, program: int, key: int, velocity: float, seconds: float) -> Floats:
        """One note at twice `RATE`, held for `seconds`, then released."""
        held = np.zeros(int(2 * RATE * seconds) + 1, np.float32)
        release = np.zeros(RATE, np.float32)
        self._font.note_on(bank, program, key, velocity)
        self._font.render(held.data.cast("B"))
        self._font.note_off()
        self._font.render(release.data.cast("B"))
        self._font.reset()
        self._font.render(np.zeros(RATE // 4, np.float32).data.cast("B"))
        return np.concatenate([held, release])


@dataclass(frozen=True)
class Recording:
    kind: str
    samples: Floats


@dataclass(frozen=True)
class Materials:
    """A folder laid out by `scripts/fetch-sound-materials`."""

    folder: Path

    def files(self, part: str, pattern: str = "*") -> list[Path]:
        found = sorted(path for path in (self.folder / part).rglob(pattern) if path.is_file())
        if not found:
            raise HandfulError(
                f"{self.folder / part} has no files. scripts/fetch-sound-materials fills it."
            )
        return found

    @functools.cached_property
    def soundfonts(self) -> list[SoundFont]:
        return [SoundFont(path) for path in self.files("soundfonts", "*.sf2")]

    @functools.cached_property
    def teacher(self) -> "Teacher":
        with needs_extra("hub", "Recording the sound corpus"):
            from handful.training.corpus.teacher import Teacher

        return Teacher()

    def recordings(self, part: str) -> Iterator[tuple[Path, Floats]]:
        """Each distinct, audible recording in a part of the folder."""
        seen = set()
        for path in self.files(part):
            try:
                samples = read_audio(path, RATE)[: 40 * RATE]
            except UnreadableError:
                continue
            digest = hashlib.sha256(samples.tobytes()).digest()
            if len(samples) > 400 and np.abs(samples).max() > 1e-3 and digest not in seen:
                seen.add(digest)
                yield path, samples


def series_name(path: Path) -> str:
    """What numbered files such as bark_01.ogg and bark_02.ogg have in common."""
    return re.sub(r"[\d_\-. ]+$", "", path.stem.lower())
