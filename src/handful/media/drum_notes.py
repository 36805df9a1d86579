"""Class names to General MIDI drums."""

import logging
import re
from collections.abc import Iterable, Mapping

from handful.errors import HandfulError

log = logging.getLogger(__name__)

Notes = Mapping[str, int | str]

# The first match wins, so a longer name stands before the plain one inside it.
_DRUMS = {
    r"open\w* (hi ?)?(hat|hh)|(hat|hh) open|open(hi)?hat|oh|ohh|hho|ohat": 46,
    r"(pedal|foot) (hi ?)?(hat|hh)|(hat|hh) (pedal|foot)|phh": 44,
    r"(closed)?(hi|high)?hat|hh|ch|chh|hhc": 42,
    r"rim|rimshot|(side|cross) ?stick": 37,
    r"snare(drum)?|sd|sn|snr": 38,
    r"kick(drum)?|bass ?drum|bd|kd|kik": 36,
    r"(hand)?clap|cp": 39,
    r"floor ?tom|tom floor": 43,
    r"(low|lo) ?tom|tom (low|lo)|lt": 45,
    r"(high|hi) ?tom|tom (high|hi)|ht": 50,
    r"(mid)?tom|tomtom|mt": 47,
    r"ride bell": 53,
    r"ride": 51,
    r"china": 52,
    r"splash": 55,
    r"crash|cymbal|cy": 49,
    r"tambourine|tamb": 54,
    r"cow ?bell": 56,
    r"bongo": 60,
    r"conga": 63,
    r"shaker|maraca": 70,
    r"clave": 75,
    r"wood ?block": 76,
    r"triangle": 81,
}
_SPARE = [*range(60, 128), *range(59, -1, -1)]


def note_of(name: str) -> int | None:
    """The drum that a name such as "Hi-Hats 2" speaks of."""
    words = " ".join(re.findall(r"[^\W\d_]+", name.lower()))
    matches = (note for form, note in _DRUMS.items() if re.search(rf"\b({form})s?\b", words))
    return next(matches, None)


def note_named(name: int | str) -> int | None:
    """From a number up to 127, or from a drum's name."""
    text = str(name).strip()
    note = int(text) if re.fullmatch(r"\d{1,3}", text) else note_of(text)
    return None if note is None or note > 127 else note


def drum_notes(classes: Iterable[str], chosen: Notes) -> dict[str, int]:
    """A note for each class: the chosen one, the one its name gives, or else a spare one."""
    given = {label.casefold(): chosen_note(label, note) for label, note in chosen.items()}
    notes = {label: given.get(label.casefold(), note_of(label)) for label in sorted(set(classes))}
    spare = [note for note in _SPARE if note not in notes.values()]
    complete = {}
    for label, note in notes.items():
        if note is None:
            if not spare:
                raise HandfulError("MIDI has 128 notes, and there are more classes than that")
            note = spare.pop(0)
            log.warning("%r names no drum, so it gets note %d. Choose with --note.", label, note)
        complete[label] = note
    return complete


def chosen_note(label: str, note: int | str) -> int:
    if (number := note_named(note)) is None:
        raise HandfulError(
            f"the note for {label!r} is a number from 0 to 127 or a drum such as snare, "
            f"not {note!r}"
        )
    return number
