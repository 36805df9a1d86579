"""Which MIDI note each drum is written as."""

from collections.abc import Mapping

import numpy as np

from handful.arrays import Ints
from handful.errors import HandfulError
from handful.grooves.kit import PITCHES, VOICE_OF_PITCH, VOICES
from handful.media.drum_notes import note_of

PitchMap = Mapping[str, int | str] | Mapping[int, int]


def voice_named(name: str | int) -> int | None:
    """From a name such as "Hi-hat", or from a General MIDI note."""
    text = str(name).strip()
    note = int(text) if text.isdecimal() and len(text) < 4 else note_of(text)
    # General MIDI's "low tom" is the middle one of three.
    if note == 45 and not text.isdecimal():
        note = PITCHES["low tom"][0]
    voice = -1 if note is None or note > 127 else int(VOICE_OF_PITCH[note])
    return None if voice < 0 else voice


def written_pitches(changes: PitchMap | None) -> Ints:
    pitches = np.array([notes[0] for notes in PITCHES.values()])
    for name, note in (changes or {}).items():
        if (voice := voice_named(name)) is None:
            raise HandfulError(f"no drum {name!r}. The drums are: {', '.join(VOICES)}.")
        if not (text := str(note).strip()).isdecimal() or len(text) > 3 or int(text) > 127:
            raise HandfulError(f"the note for {name!r} is a number from 0 to 127, not {note!r}")
        pitches[voice] = int(text)
    return pitches
