"""Traits of a song that go together in one idiom. The lists are model-written, and not fitted.

With five examples, two songs of a genre may share few traits, but they share the idiom.
"""

import numpy as np

from handful.arrays import Floats
from handful.encoders.melody.features import BLOCKS, PLACES, SONG

# A trait after a minus sign speaks against the idiom.
_IDIOMS = {
    "electronic": "synth bass, synth leads, synth pads, synth strings, effects, orchestra hits, "
    "hand claps, open hi-hat, bars of drumming that repeat exactly, -steel guitar, -electric bass",
    "heavy": "distorted guitar, distorted guitar, bare fifths, crash cymbals, toms, "
    "repeated notes in the bass, -piano, -orchestral strings",
    "band": "electric bass, clean electric guitar, distorted guitar, organ, snare, "
    "eighth notes in the bass, -synth bass, -upright bass",
    "swing": "upright bass, jazz guitar, saxophones, brass, ride, pedal hi-hat, shuffled drums, "
    "dominant sevenths, quarter notes in the bass, -closed hi-hat",
    "rich harmony": "major sevenths in the chords, minor seventh chords, ninth chords, "
    "diminished chords, thick chords, -bare fifths",
    "latin": "Latin percussion, Latin percussion, shakers, nylon guitar, brass, "
    "dotted quarters in the bass, -snare",
    "country": "steel guitar, solo strings, folk instruments, accordion and harmonica, side stick, "
    "major chords, fourths in the bass, fifths in the bass, half notes in the bass, -minor chords",
    "funk": "slap bass, clavinet, electric piano, minor seventh chords, "
    "sixteenth notes in the bass, drums on the last sixteenth, octaves in the bass",
    "ballad": "piano, electric piano, orchestral strings, voices, side stick, "
    "half notes in the bass, whole notes in the parts",
}


def idiom_directions() -> Floats:
    """Shaped song traits x idioms, each column of length 1."""
    columns = {
        trait: PLACES[name].start - SONG.start + number
        for name, block in BLOCKS.items()
        if PLACES[name].start >= SONG.start
        for number, trait in enumerate(block.names)
    }
    directions = np.zeros((SONG.stop - SONG.start, len(_IDIOMS)), np.float32)
    for idiom, traits in enumerate(_IDIOMS.values()):
        for trait in traits.split(", "):
            directions[columns[trait.lstrip("-")], idiom] += -1 if trait[0] == "-" else 1
    return np.asarray(directions / np.linalg.norm(directions, axis=0))
