import contextlib
import io
import zipfile

import numpy as np
import pytest
from helpers import SHARED, midi_file, needs_shared, rock_beat
from hypothesis import given, settings
from hypothesis import strategies as st

from handful.encoders.melody.features import score_features
from handful.errors import UnreadableError
from handful.media.midi_writing import midi_bytes
from handful.media.notation import read_score

TWO_NOTES = b"\x00\x90\x3c\x50\x83\x60\x80\x3c\x00\x00\x90\x3e\x50\x83\x60\x80\x3e\x00"
XML = b"""<?xml version="1.0"?><score-partwise>
<part-list><score-part id="P"><part-name>Clarinet</part-name>
<midi-instrument id="i"><midi-program>72</midi-program></midi-instrument></score-part></part-list>
<part id="P"><measure><attributes><divisions>2</divisions>
<time><beats>3</beats><beat-type>4</beat-type></time>
<transpose><chromatic>-2</chromatic></transpose></attributes><sound tempo="90"/>
<note><pitch><step>D</step><octave>4</octave></pitch><duration>2</duration>
<tie type="start"/></note></measure><measure>
<note><pitch><step>D</step><octave>4</octave></pitch><duration>1</duration><tie type="stop"/></note>
<note><grace/><pitch><step>A</step><octave>4</octave></pitch></note>
<note><rest/><duration>1</duration></note>
<note><pitch><step>F</step><alter>1</alter><octave>4</octave></pitch><duration>4</duration></note>
<note><chord/><pitch><step>A</step><octave>4</octave></pitch><duration>4</duration></note>
</measure></part></score-partwise>"""


def notes(data):
    score = read_score(data.encode() if isinstance(data, str) else data)
    columns = (score.starts.round(3), score.lengths.round(3), score.pitches)
    return list(zip(*(column.tolist() for column in columns), strict=True))


@pytest.mark.parametrize(
    "data",
    [
        midi_file(TWO_NOTES, form=0),
        b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + midi_file(TWO_NOTES),
        midi_file(TWO_NOTES[:9], TWO_NOTES[9:], form=2),
        midi_file(TWO_NOTES, division=0xE828),  # 24 frames of 40 ticks a second.
        midi_file(b"\x00\xb0\x07\xc8" + TWO_NOTES.replace(b"\x50", b"\xd0")),
        midi_file(b"\x00\xf4" + TWO_NOTES),
        midi_file(TWO_NOTES)[:-3],
        midi_file(TWO_NOTES).replace(b"\0\x01\0\x01", b"\0\x01\0\x09"),
        midi_file(b"\x00\x90\x3c\x50\x83\x60\x3c\x00\x00\xf0\x01\xf7\x00\x3e\x50\x83\x60\x3e\x00"),
    ],
    ids=range(9),
)
def test_midi_is_read_as_a_player_would(data):
    assert notes(data) == [(0, 1, 60), (1, 1, 62)]


def test_pads_that_send_no_note_off_are_heard():
    assert [n[0] for n in notes(midi_file(b"\x00\x99\x24\x50\x83\x60\x99\x24\x50"))] == [0, 1]


def test_a_name_that_is_not_utf8_is_decoded_with_replacement():
    assert read_score(midi_file(b"\x00\xff\x03\x03B\xe4r" + TWO_NOTES)).parts[0].name == "B\ufffdr"


def test_tempo_and_meter_changes_survive_writing():
    changes = b"\x00\xff\x51\x03\x0f\x42\x40\x00\xff\x58\x04\x06\x03\x18\x08"
    score = read_score(midi_bytes(read_score(midi_file(TWO_NOTES + changes + TWO_NOTES))))
    assert (score.tempos, score.meters) == (((2, 60),), ((2, 6, 8),))
    assert score.seconds_at(score.starts).tolist() == [0, 0.5, 1, 2]
    assert score.beats_at([0.5, 2]).tolist() == [1, 3]


@needs_shared
def test_only_the_test_files_that_are_no_midi_are_refused():
    refused = set()
    for file in (SHARED / "midi-tests").glob("*.mid"):
        try:
            pitches = read_score(file).pitches.tolist()
        except UnreadableError:
            refused.add(file.stem)
        else:
            # Two files say this of one note, which they play at other tunings or velocities.
            if b"You must hear a C-Major scale." in file.read_bytes() and set(pitches) != {60}:
                assert pitches == [60, 62, 64, 65, 67, 69, 71, 72], file
    assert refused == {"test-empty-file", "test-not-a-midi-file"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("K:D\nF =F F|F f,", [(0, 1, 66), (1, 1, 65), (2, 1, 65), (3, 1, 66), (4, 1, 66)]),
        ("K:Edor\nc>B z/ A3/2", [(0, 1.5, 73), (1.5, 0.5, 71), (2.5, 1.5, 69)]),
        ("K:F\n(3BBB C", [(0, 0.667, 70), (0.667, 0.667, 70), (1.333, 0.667, 70), (2, 1, 60)]),
        ('K:C\n"Am"{g}~[CE]2 !trill!^G-|G', [(0, 2, 60), (0, 2, 64), (2, 2, 68)]),
        ("K:C\n|:C|1D:|2E|]", [(0, 1, 60), (1, 1, 62), (2, 1, 60), (3, 1, 64)]),
        ("M:3/4\nK:C\nC|D3|\nw: a be\n\nA free text", [(2, 1, 60), (3, 3, 62)]),
        ("K:C\nV:1\nC\nV:2\nE,2\n[V:1] [K:Bb]E % G", [(0, 2, 52), (0, 1, 60), (1, 1, 63)]),
        ("K:D\nF [K:bass] F [K:none] F", [(0, 1, 66), (1, 1, 66), (2, 1, 65)]),
        ("K:C\n[C-E][CE]", [(0, 2, 60), (0, 1, 64), (1, 1, 64)]),
        ("K:C\n\nC|\n\nuD|\n\nAs played | by Ada\nE|", [(0, 1, 60), (1, 1, 62)]),
        ("K:C\nC|\n\nT:Another\nK:G\nF|", [(0, 1, 60)]),
    ],
)
def test_abc(body, expected):
    assert notes(f"X:1\nT:Title\nL:1/4\n{body}") == expected


def test_musicxml_plain_or_compressed():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="a.xml"/></c>')
        archive.writestr("a.xml", XML)
    for data in (XML, buffer.getvalue(), XML.decode().encode("utf-16")):
        assert notes(data) == [(2, 1.5, 60), (4, 2, 64), (4, 2, 67)]
    score = read_score(XML)
    assert (score.parts, score.tempos) == ((("Clarinet", 71, False),), ((0, 90),))


@pytest.mark.parametrize(
    "text", ["1 0 4 _ 8", "[1, 0, 4, _, 8]", "C4 - Eb4 _ G4", "c r d# ~ g", "60;0;63 _ | 67\r\n"]
)
def test_typed_melodies_in_any_spelling(text):
    assert notes(text) == [(0, 0.5, 60), (1, 1, 63), (2, 0.5, 67)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"C4 E4 H4 G4", "word 3, 'H4'"),
        (b"1 3 40 5", "word 3"),
        (b"some prose here", "not MIDI"),
        (b"<html/>", "not a MusicXML"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><score-partwise/>', "entities"),
        (b"X:1\nT:no key\nCDE", "no K: line"),
        (b"PK\x03\x04", "damaged"),
        (b"1 " * 1_000_001, "limit"),
    ],
    ids=range(8),
)
def test_refusals_name_their_cause(data, message):
    with pytest.raises(UnreadableError, match=message):
        read_score(data)


SEEDS = [midi_bytes(rock_beat(1)), midi_file(TWO_NOTES, TWO_NOTES, form=2), XML]
SEEDS += [b"X:1\nM:6/8\nQ:3/8=90\nK:Ador\n|:(3AB>c [ce]2- [ce] Z2 & ^f/|1d:|2e|]", b"C4 _ 3 - Bb2"]


@settings(max_examples=400)
@given(st.sampled_from(SEEDS), st.lists(st.tuples(st.integers(0, 2000), st.binary(max_size=2))))
def test_a_damaged_score_is_refused_or_gives_finite_features(data, edits):
    for position, replacement in edits[:4]:
        data = data[: position % len(data)] + replacement + data[position % len(data) + 1 :]
    with contextlib.suppress(UnreadableError):
        row = score_features(read_score(data))
        assert row is None or np.isfinite(row).all()
