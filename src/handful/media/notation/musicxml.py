"""MusicXML, plain or compressed, at sounding pitch and as written: repeats are not played out."""

import io
import zipfile
from collections.abc import Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from handful.errors import UnreadableError
from handful.media.items import ZIP_ERRORS
from handful.media.notation import MAX_SCORE_BYTES
from handful.media.notation.typed import SEMITONES
from handful.media.score import DEFAULT_VELOCITY, Meter, Note, Part, Score, Tempo

_SNARE = 38
_LARGEST_NUMBER = 1e9


def read_musicxml(data: bytes) -> Score:
    try:
        root = _parsed(_unpacked(data) if data.startswith(b"PK") else data)
        if root.tag not in ("score-partwise", "score-timewise"):
            raise UnreadableError("the XML is not a MusicXML score")
        return _score(root)
    except (ElementTree.ParseError, LookupError, ValueError, ZeroDivisionError) as error:
        raise UnreadableError(f"the MusicXML is damaged: {error}") from error


def _parsed(data: bytes) -> Element:
    # Scores define no entities, and a few nested ones can expand to gigabytes.
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise UnreadableError("the XML defines entities, which a score does not")
    return ElementTree.fromstring(data.lstrip())


def _unpacked(data: bytes) -> bytes:
    def read(name: str) -> bytes:
        if (size := archive.getinfo(name).file_size) > MAX_SCORE_BYTES:
            raise UnreadableError("it unpacks to more than the limit of 64 MiB for a score")
        with archive.open(name) as member:
            return member.read(size)

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            container = _parsed(read("META-INF/container.xml"))
            return read(container.findall(".//{*}rootfile")[0].attrib["full-path"])
    except (*ZIP_ERRORS, LookupError) as error:
        raise UnreadableError("not compressed MusicXML, or damaged") from error


def _score(root: Element) -> Score:
    measures: dict[str | None, list[Element]] = {}
    for part in root.iterfind("part"):
        measures[part.get("id")] = part.findall("measure")
    for part in root.iterfind("measure/part"):
        measures.setdefault(part.get("id"), []).append(part)
    first_bar = 0.0
    listed = {entry.get("id"): entry for entry in root.iterfind("part-list/score-part")}
    notes, parts, tempos, meters = list[Note](), list[Part](), list[Tempo](), list[Meter]()
    for name, its_measures in measures.items():
        entry = listed.get(name, Element("score-part"))
        drums = {
            instrument.get("id"): round(_number(instrument, "midi-unpitched")) - 1
            for instrument in entry.iterfind("midi-instrument[midi-unpitched]")
        }
        unpitched = any(measure.find("note/unpitched") is not None for measure in its_measures)
        program = min(max(round(_number(entry, "midi-instrument/midi-program", 1)) - 1, 0), 127)
        its_notes, first_bar = _notes(its_measures, len(parts), drums, tempos, meters)
        notes += its_notes
        parts.append(Part(entry.findtext("part-name", ""), program, unpitched))
    return Score.of(notes, parts, tempos, meters).after_upbeat(first_bar)


def _notes(
    measures: Iterable[Element],
    part: int,
    drums: dict[str | None, int],
    tempos: list[Tempo],
    meters: list[Meter],
) -> tuple[list[Note], float]:
    """With the length of the first bar. Adds to `tempos` and `meters` as it goes."""
    notes, tied = list[Note](), dict[int, int]()
    divisions, transposition, start, end = 1.0, 0, 0.0, 0.0
    first_bar = 0.0
    for measure in measures:
        time, first_bar = end, first_bar or end
        for element in measure:
            beats = max(_number(element, "duration") / divisions, 0)
            if element.tag == "attributes":
                divisions = _number(element, "divisions", divisions)
                if (shift := element.find("transpose")) is not None:
                    octaves = _number(shift, "octave-change")
                    transposition = round(_number(shift, "chromatic") + 12 * octaves)
                if count := element.findtext("time/beats"):
                    unit = round(_number(element, "time/beat-type", 4))
                    meters.append(Meter(time, sum(map(int, count.split("+"))), unit))
            elif element.tag in ("backup", "forward"):
                time = max(time + (beats if element.tag == "forward" else -beats), 0)
            elif element.tag in ("direction", "sound"):
                for sound in element.iter("sound"):
                    tempos.append(Tempo(time, float(sound.get("tempo", 0))))
            elif element.tag == "note" and beats:
                if element.find("chord") is None:
                    start, time = time, time + beats
                if (pitch := _pitch(element, transposition, drums)) is not None:
                    ties = {tie.get("type") for tie in element.iterfind("tie")}
                    index = tied.pop(pitch, len(notes)) if "stop" in ties else len(notes)
                    first = notes[index][0] if index < len(notes) else start
                    length = max(start + beats - first, beats)
                    notes[index : index + 1] = [(first, length, pitch, DEFAULT_VELOCITY, part)]
                    if "start" in ties:
                        tied[pitch] = index
            end = max(end, time)
    return notes, first_bar


def _pitch(note: Element, transposition: int, drums: dict[str | None, int]) -> int | None:
    if note.find("cue") is not None:
        return None
    if (pitch := note.find("pitch")) is not None:
        step = SEMITONES[pitch.findtext("step", "").strip().upper()] + _number(pitch, "alter")
        return round(12 * (_number(pitch, "octave", 4) + 1) + step) + transposition
    if note.find("unpitched") is None:
        return None
    instrument = note.find("instrument")
    return drums.get(None if instrument is None else instrument.get("id"), _SNARE)


def _number(element: Element, path: str, default: float = 0) -> float:
    text = element.findtext(path)
    value = float(text) if text else default
    if not abs(value) < _LARGEST_NUMBER:
        raise ValueError(f"{path} is {value}")
    return value
