"""One ABC tune (standard 2.1) to a score, with repeats played out and ornaments left out.

symusic reads ABC by running abc2midi on temporary files, which is slower, adds an accompaniment
and obeys directives in the file.
"""

import re
from dataclasses import dataclass, field

from handful.errors import UnreadableError
from handful.media.notation.typed import SEMITONES
from handful.media.score import (
    DEFAULT_VELOCITY,
    Meter,
    Note,
    Part,
    Score,
    Tempo,
    check_note_count,
)

_LENGTH = r"\d{0,4}(?:/{1,6}\d{0,4})?"
_TOKEN = re.compile(
    rf"(?P<note>(\^\^?|__?|=)?([A-Ga-gzx])([,']{{0,8}})({_LENGTH}))"
    r"|(?P<field>\[[A-Za-z]:[^\]]{0,200}\])"
    r"|(?P<bar>(?::{0,4}\[?\|[|\]]*:*|::)(?:\[?\d)?|\[\d)"
    r"|(?P<open>\[)"
    rf"|(?P<close>\]{_LENGTH})"
    r"|(?P<tie>-)|(?P<broken>>{1,3}|<{1,3})"
    r"|(?P<tuplet>\([2-9](?::\d?){0,2})"
    r"|(?P<bars_rest>[ZX]\d{0,4})|(?P<overlay>&)"
    r"|\"[^\"]{0,200}\"|![^!\s|]{0,30}!|\+[^+\s]{0,30}\+|\{[^}]{0,100}\}"
)
_FIELD = re.compile(r"([A-Za-z+]):(?![|:])(.*)")
_KEY = re.compile(r"((?!clef|bass|alto|exp)[A-Ga-g])?([#b]?)\s*([A-Za-z]{0,3})")
_ONLY_CLEF = re.compile(r"$|[a-z]{4,}=|treble|bass|alto|tenor|perc")
_FRACTION = re.compile(r"(\d{1,4})\s*/\s*(\d{1,4})")
_SIGNS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}
_FIFTHS = "FCGDAEB"
_MODES = {"m": -3, "min": -3, "aeo": -3, "mix": -1, "dor": -2, "phr": -4, "lyd": 1, "loc": -5}
_LARGEST_CHORD = 16
_TUPLET_TIME = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}


@dataclass
class _Voice:
    number: int
    unit: float
    key: dict[str, int]
    notes: list[Note] = field(default_factory=list)
    time: float = 0
    bar_start: float = 0
    first_bar: float = 0
    accidentals: dict[str, int] = field(default_factory=dict)
    before_bar: dict[str, int] = field(default_factory=dict)
    chord: list[int] | None = None
    tied_in_chord: set[int] = field(default_factory=set)
    last: list[int] = field(default_factory=list)
    last_length: float = 0
    tied: dict[int, int] = field(default_factory=dict)
    next_factor: float = 1
    tuplet: tuple[int, float] = (0, 1)
    repeat_from: tuple[int, float] = (0, 0)
    first_ending: tuple[int, float] | None = None
    closed: bool = True
    """Whether no `|:` is waiting for its end, so that a double bar starts a new section."""

    def note(self, sign: str | None, letter: str, octaves: str, length: str) -> None:
        pitch = -1
        if letter not in "zx":
            name = letter.upper()
            if sign:
                self.accidentals[name] = _SIGNS[sign]
            octave = 5 + letter.islower() + octaves.count("'") - octaves.count(",")
            natural = 12 * octave + SEMITONES[name]
            pitch = natural + self.accidentals.get(name, self.key.get(name, 0))
            # A note tied over the bar line keeps its accidental.
            if (
                not sign
                and name in self.before_bar
                and natural + self.before_bar[name] in self.tied
            ):
                pitch = natural + self.before_bar[name]
        beats = self.unit * _multiple(length) if length else self.unit
        if self.chord is None:
            self.play([pitch], beats)
        elif len(self.chord) < _LARGEST_CHORD:
            self.last_length = self.last_length if self.chord else beats
            self.chord.append(pitch)

    def play(self, pitches: list[int], beats: float) -> None:
        left, factor = self.tuplet
        beats *= self.next_factor * (factor if left else 1)
        self.tuplet, self.next_factor, self.last = (max(left - 1, 0), factor), 1, []
        for pitch in pitches:
            if pitch in self.tied:
                self.last.append(self.tied[pitch])
                self._lengthen(self.tied[pitch], beats)
            elif pitch >= 0:
                self.last.append(len(self.notes))
                self.notes.append((self.time, beats, pitch, DEFAULT_VELOCITY, self.number))
        self.tied, self.last_length = {}, beats
        check_note_count(len(self.notes))
        self.time += beats

    def close_chord(self, length: str) -> None:
        chord, tied, self.chord, self.tied_in_chord = self.chord, self.tied_in_chord, None, set()
        if chord:
            self.play(chord, self.last_length * _multiple(length))
            self.tied = {self.notes[n][2]: n for n in self.last if self.notes[n][2] in tied}

    def tie(self) -> None:
        if self.chord is None:
            self.tied = {self.notes[index][2]: index for index in self.last}
        else:
            self.tied_in_chord.update(self.chord[-1:])

    def break_rhythm(self, marks: str) -> None:
        shift = (1 - 0.5 ** len(marks)) * (1 if marks[0] == ">" else -1)
        for index in self.last:
            self._lengthen(index, shift * self.last_length)
        self.time += shift * self.last_length
        self.next_factor, self.last_length = 1 - shift, 0

    def bar(self, marks: str) -> None:
        self.accidentals, self.before_bar = {}, self.accidentals
        if marks.startswith(":"):
            first, start = self.repeat_from
            last, end = self.first_ending or (len(self.notes), self.time)
            shift = self.time - start
            self.notes += [(note[0] + shift, *note[1:]) for note in self.notes[first:last]]
            self.time += end - start
            self.tied, self.last = {}, []
        if ":" in marks or (marks in ("||", "|]") and self.first_ending is None and self.closed):
            self.repeat_from, self.first_ending = (len(self.notes), self.time), None
            self.closed = not marks.endswith(":")
        elif marks.endswith("1"):
            self.first_ending = (len(self.notes), self.time)
        self.bar_start, self.first_bar = self.time, self.first_bar or self.time

    def _lengthen(self, index: int, beats: float) -> None:
        note = self.notes[index]
        self.notes[index] = (note[0], note[1] + beats, *note[2:])


class _Tune:
    def __init__(self) -> None:
        self.voices: dict[str, _Voice] = {}
        self.meters: list[Meter] = []
        self.tempos: list[Tempo] = []
        self._name = ""
        self._unit: float | None = None
        self._key: dict[str, int] | None = None

    @property
    def started(self) -> bool:
        return self._key is not None

    @property
    def voice(self) -> _Voice:
        if self._name not in self.voices:
            self.voices[self._name] = _Voice(len(self.voices), self._usual_unit(), self._key or {})
        return self.voices[self._name]

    def _usual_unit(self) -> float:
        return self._unit or (0.25 if self.meters and self.meters[0].bar < 3 else 0.5)

    def field(self, name: str, value: str) -> None:
        value = value.strip()[:200]
        fraction = _FRACTION.search(value)
        now = self.voice.time if self.started and name in "MQ" else 0
        if name == "K":
            if not self.started:
                self._key = _key_signature(value)
            elif not _ONLY_CLEF.match(value):
                self.voice.key = _key_signature(value)
        elif name == "V":
            self._name = (value.split() or [""])[0] if self.started else self._name
        elif name == "L" and fraction and int(fraction[1]) and int(fraction[2]):
            unit = 4 * int(fraction[1]) / int(fraction[2])
            if self.started:
                self.voice.unit = unit
            self._unit = unit if not self.started or not self.voice.time else self._unit
        elif name == "M" and (fraction or value.startswith("C")):
            count, unit = map(int, fraction.groups()) if fraction else [4 - 2 * ("|" in value)] * 2
            self.meters += [Meter(now, count, unit)] if count and unit else []
        elif name == "Q" and (rate := re.search(r"(?:^|=)\s*(\d{1,4})(?![\d/])", value)):
            beat = 4 * _multiple("/".join(fraction.groups())) if fraction else 1
            self.tempos.append(Tempo(now, beat * int(rate[1])))

    def music(self, line: str) -> None:
        voice = self.voice
        for token in _TOKEN.finditer(line):
            text = token[0]
            match token.lastgroup:
                case "note":
                    voice.note(token[2], token[3], token[4], token[5])
                case "bar":
                    voice.bar(text)
                case "field":
                    self.field(text[1], text[3:-1])
                    voice = self.voice
                case "open":
                    voice.chord = []
                case "close":
                    voice.close_chord(text[1:])
                case "tie":
                    voice.tie()
                case "broken":
                    voice.break_rhythm(text)
                case "tuplet":
                    notes, time, count = (int(n or 0) for n in (text[1:] + "::").split(":")[:3])
                    compound = bool(self.meters) and self.meters[-1].top in (6, 9, 12)
                    time = time or _TUPLET_TIME.get(notes, 2 + compound)
                    voice.tuplet = (count or notes, time / notes)
                case "bars_rest":
                    voice.time += int(text[1:] or 1) * (self.meters[-1].bar if self.meters else 4)
                case "overlay":
                    voice.time = voice.bar_start
        voice.chord = None


def read_tune(text: str) -> Score:
    tune, past_gap = _Tune(), False
    for line in text.split("\n"):
        # An empty line should end a tune, but one pasted from a page often has them throughout.
        past_gap |= not line.strip() and bool(tune.voices and tune.voice.notes)
        line = line.partition("%")[0].strip()
        if line and past_gap and not _continues_tune(line):
            break
        if found := _FIELD.match(line):
            tune.field(found[1], found[2])
        elif line and tune.started:
            tune.music(line)
    if not tune.started:
        raise UnreadableError("the ABC tune has no K: line")
    notes = [note for voice in tune.voices.values() for note in voice.notes]
    first_bar = max((voice.first_bar for voice in tune.voices.values()), default=0)
    return Score.of(notes, map(Part, tune.voices), tune.tempos, tune.meters).after_upbeat(first_bar)


def _continues_tune(line: str) -> bool:
    """Any field but a new title, or bars without the letters that only words have."""
    if found := _FIELD.match(line):
        return found[1] != "T"
    return "|" in line and not re.search("[h-tw]", _TOKEN.sub("", line))


def _multiple(length: str) -> float:
    above, slash, below = length.partition("/")
    halvings = 2 ** (1 + below.count("/")) if slash else 1
    return int(above or 1) / (int(below.lstrip("/") or 0) or halvings)


def _key_signature(value: str) -> dict[str, int]:
    found = _KEY.match("D" if value.upper() == "HP" else value)
    assert found
    sharps = 0
    if found[1] and found[3].lower() != "exp":
        sharps = _FIFTHS.index(found[1].upper()) - 1 + {"#": 7, "b": -7, "": 0}[found[2]]
        sharps += _MODES.get(found[3].lower(), 0)
    key = {letter: (sharps - place + 6) // 7 for place, letter in enumerate(_FIFTHS)}
    explicit = re.findall(r"(?<![a-z])(\^\^?|__?|=)([A-Ga-g])", value)
    return key | {letter.upper(): _SIGNS[sign] for sign, letter in explicit}
