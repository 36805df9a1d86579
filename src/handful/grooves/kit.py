"""The drums, and which of them one drummer can strike at once."""

import itertools

import numpy as np

# The first pitch is written. 22, 26 and 58 are the hi-hat's edge and a tom's rim on Roland kits.
PITCHES = {
    "kick": (36, 35),
    "snare": (38, 40, 39),
    "closed hat": (42, 22),
    "open hat": (46, 26),
    "low tom": (43, 58, 41),
    "mid tom": (47, 45),
    "high tom": (50, 48),
    "crash": (49, 52, 55, 57),
    "ride": (51, 53, 59),
    "side stick": (37,),
    "pedal hat": (44,),
}
VOICES = tuple(PITCHES)
KICK, SNARE, CLOSED, OPEN, LOW_TOM, MID_TOM, HIGH_TOM, CRASH, RIDE, STICK, PEDAL = range(11)
HANDS = [voice for voice in range(len(VOICES)) if voice not in (KICK, PEDAL)]

# Published figures count nine voices: a side stick is a snare there, and the pedal a closed hat.
SCORED_VOICES = VOICES[:STICK]
SCORED_AS = np.array([*range(STICK), SNARE, CLOSED])

VOICE_OF_PITCH = np.full(128, -1)
for _voice, _pitches in enumerate(PITCHES.values()):
    VOICE_OF_PITCH[list(_pitches)] = _voice

_ALL = np.array(list(itertools.product((0, 1), repeat=len(VOICES))), np.float32)
_ONE_INSTRUMENT = ((SNARE, STICK), (CLOSED, OPEN))
STROKES = _ALL[
    (_ALL[:, HANDS].sum(axis=1) <= 2)
    & np.all([_ALL[:, first] * _ALL[:, second] == 0 for first, second in _ONE_INSTRUMENT], axis=0)
]
"""Every playable set of voices, as a row of 0 and 1. The first is a rest."""
SCORED_STROKES = np.minimum(STROKES @ np.eye(STICK, dtype=np.float32)[SCORED_AS], 1)

# A manner is what keeps the time, whether the foot closes the hat, and the kind of backbeat.
TIMEKEEPERS = (CLOSED, OPEN, RIDE, CRASH, LOW_TOM, SNARE)
MANNERS = 4 * len(TIMEKEEPERS)
WITHOUT_CYMBALS = np.repeat(np.isin(TIMEKEEPERS, (LOW_TOM, SNARE)), 4)
