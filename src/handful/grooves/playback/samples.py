"""A kit from a folder of samples whose names, or whose folders' names, say which drum they are."""

import functools
import logging
from collections import defaultdict
from pathlib import Path

import numpy as np

from handful.arrays import Floats
from handful.errors import HandfulError, UnreadableError
from handful.grooves import kit
from handful.grooves.pitch_map import voice_named
from handful.grooves.playback import synthesis
from handful.grooves.playback.synthesis import RATE
from handful.media.audio import read_audio
from handful.media.drum_notes import note_of
from handful.media.walk import gather

log = logging.getLogger(__name__)

_STAND_INS = {
    kit.STICK: kit.SNARE,
    kit.PEDAL: kit.CLOSED,
    kit.LOW_TOM: kit.MID_TOM,
    kit.HIGH_TOM: kit.MID_TOM,
    kit.MID_TOM: kit.LOW_TOM,
}
_LONGEST_SECONDS = 8
_CLAP = 39


class SampleKit:
    """Of several samples for one drum, the first by name plays."""

    def __init__(self, folder: Path) -> None:
        self.files = [item.path for item in gather(folder, "sound") if item.path]
        self._named = defaultdict[int | None, list[Path]](list)
        # A clap stands for the snare only in a kit that has none.
        for file in sorted(self.files, key=lambda file: note_of(file.stem) == _CLAP):
            names = (*file.relative_to(folder).parts[:-1], file.stem)
            voices = (voice_named(name) for name in names[::-1] if not name.isdecimal())
            self._named[next((voice for voice in voices if voice is not None), None)].append(file)
        if not self._named.keys() - {None}:
            raise HandfulError(
                f"{folder} has no samples named for a drum, such as kick.wav or snare/1.wav"
            )
        self._sample = functools.cache(self._load)

    def sound(self, voice: int, velocity: int) -> Floats:
        sample = self._sample(voice)
        return synthesis.sound(voice, velocity) if sample is None else sample

    def _load(self, voice: int) -> Floats | None:
        if not (files := self._named[voice] or self._named[_STAND_INS.get(voice, voice)]):
            log.info("No sample is named for the %s, so the built-in one plays.", kit.VOICES[voice])
            return None
        try:
            samples = read_audio(files[0], RATE)
        except UnreadableError as error:
            raise HandfulError(f"{files[0]}: {error}") from error
        if not samples.any():
            raise HandfulError(f"{files[0]} is silent")
        start = int(np.argmax(np.abs(samples) > 0.01 * np.abs(samples).max()))
        return samples[start : start + _LONGEST_SECONDS * RATE]
