"""Which MIDI note each drum is written as."""

from collections.abc import Mapping

import numpy as np

from handful.arrays import Ints
from handful.errors import HandfulError
from handful.grooves.kit import PITCHES, VOICE_OF_PITCH, VOICES
from handful.media.drum_notes import chosen_note, note_named

PitchMap = Mapping[str, int | str] | Mapping[int, int]


def voice_named(name: str | int) -> int | None:
    """From a name such as "Hi-hat", or from a General MIDI note."""
    if (note := note_named(name)) is None:
        return None
    # General MIDI's "low tom" is the middle one of three.
    if note == 45 and not str(name).strip().isdecimal():
        note = PITCHES["low tom"][0]
    return None if (voice := int(VOICE_OF_PITCH[note])) < 0 else voice


def written_pitches(changes: PitchMap | None) -> Ints:
    pitches = np.array([notes[0] for notes in PITCHES.values()])
    for name, note in (changes or {}).items():
        if (voice := voice_named(name)) is None:
            raise HandfulError(f"no drum {name!r}. The drums are: {', '.join(VOICES)}.")
        pitches[voice] = chosen_note(str(name), note)
    return pitches
