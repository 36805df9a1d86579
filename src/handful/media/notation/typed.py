"""Melodies as people type them: `1 0 1 3` in steps, or `C4 E4 G4 -` in note names."""

import re

from handful.errors import UnreadableError
from handful.media.score import DEFAULT_VELOCITY, Note, Score, check_note_count

STEP_BEATS = 0.5
SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))

_MIDDLE_C = 60
_RESTS, _HOLDS = ("-", "–", "—", ".", "r", "rest"), ("_", "~")  # noqa: RUF001
_ACCIDENTALS = {"#": 1, "♯": 1, "b": -1, "♭": -1, "♮": 0}
_NAME = re.compile(r"([a-g])([#♯b♭♮]{0,2})(-1|\d)?", re.IGNORECASE)
_NUMBER = re.compile(r"(\d{1,3})(\.0+)?", re.ASCII)
_WORD = re.compile(r"[^\s,;|\[\]()'\"]+")


def looks_typed(text: str) -> bool:
    """Whether most words are notes, so that one typing slip is reported as such."""
    words = _WORD.findall(text[:2000].lower())
    return len(words) > 1 and 2 * sum(map(is_step, words)) > len(words)


def read_typed(text: str) -> Score:
    """Each word takes an eighth note. A name without an octave is the nearest to the last note."""
    words = _WORD.findall(text)
    check_note_count(len(words))
    numbers = [int(found[1]) for word in words if (found := _NUMBER.fullmatch(word))]
    # Steps run from 1 to 12; numbers that are all beyond the lowest piano key are MIDI's.
    lowest = 0 if min(filter(None, numbers), default=0) > 20 else _MIDDLE_C - 1
    notes: list[Note] = []
    resting = True
    for position, word in enumerate(words):
        if word in _HOLDS:
            if not resting:
                notes[-1] = (notes[-1][0], notes[-1][1] + STEP_BEATS, *notes[-1][2:])
            continue
        pitch = _pitch(word, lowest, notes[-1][2] if notes else _MIDDLE_C + 5, position)
        if not (resting := pitch is None):
            notes.append((position * STEP_BEATS, STEP_BEATS, pitch or 0, DEFAULT_VELOCITY, 0))
    return Score.of(notes)


def is_step(word: str) -> bool:
    return word in _RESTS + _HOLDS or bool(_NUMBER.fullmatch(word) or _NAME.fullmatch(word))


def _pitch(word: str, lowest: int, previous: int, position: int) -> int | None:
    if word.lower() in _RESTS:
        return None
    if number := _NUMBER.fullmatch(word):
        value = int(number[1])
        if value <= (24 if lowest else 127):
            return lowest + value if value else None
    elif name := _NAME.fullmatch(word):
        step = SEMITONES[name[1].upper()] + sum(_ACCIDENTALS[sign] for sign in name[2].lower())
        if name[3] is None:
            return previous + (step - previous + 6) % 12 - 6
        return 12 * (int(name[3]) + 1) + step
    raise UnreadableError(
        f"word {position + 1}, {word[:20]!r}, is no note. Type steps from 1 to 12 with 0 for a "
        "rest, or names such as C4 F#4 Bb3 with - for a rest."
    )
