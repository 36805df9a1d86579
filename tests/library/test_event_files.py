import numpy as np
import pytest
import symusic
from beats import RATE, played
from helpers import encoded, tree, write

import handful
from handful import HandfulError
from handful.fewshot.finding.events import Event
from handful.library.event_files import save_clips, save_events
from handful.media.audio import read_audio
from handful.media.drum_notes import note_of
from handful.media.marks import read_marks


@pytest.mark.parametrize(
    ("names", "note"),
    [
        (["kick", "Kicks", "bass drum", "BD_2"], 36),
        (["snare", "Snare Drum"], 38),
        (["hat", "Hi-Hat", "hihats", "closed hat", "hh"], 42),
        (["open hat", "Open Hi-Hat", "hat_open"], 46),
        (["chatter", "atom", "owl"], None),
    ],
)
def test_class_names_map_to_general_midi(names, note):
    assert {note_of(name) for name in names} == {note}


@pytest.mark.parametrize("bpm", [None, 93])
def test_midi_keeps_the_times_and_takes_velocity_from_loudness(tmp_path, bpm):
    hits = [(0.5, "kick", -6), (0.5, "tss", -30), (1.25, "kick", -18), (2, "owl", -9)]
    events = [Event(time, time + 0.1, label, 1, level) for time, label, level in hits]
    save_events(events, tmp_path / "a.mid", notes={"TSS": "hat"}, bpm=bpm)
    (track,) = symusic.Score(tmp_path / "a.mid").to("second").tracks
    notes = sorted((round(note.time, 2), note.pitch, note.velocity) for note in track.notes)
    assert track.is_drum
    assert [note[:2] for note in notes] == [(0.5, 36), (0.5, 42), (1.25, 36), (2, 60)]
    assert notes[0][2] == pytest.approx(2 * notes[2][2], abs=2)


@pytest.mark.parametrize(("name", "label"), [("a.csv", '=1,"x"'), ("a.txt", '=1,"x"')])
def test_saved_events_read_back_as_marks(tmp_path, name, label):
    save_events([Event(0.5, 0.75, label, 0.9, -3, "take.wav")], tmp_path / name)
    assert [(m.start, m.end, m.label) for m in read_marks(tmp_path / name)] == [(0.5, 0.75, label)]


def test_a_class_name_stays_text(tmp_path):
    events = [Event(0, 1, "=a\tb\n2\t3\tc", 0.9)]
    save_events(events, tmp_path / "a.txt")
    save_events(events, tmp_path / "a.csv")
    assert (tmp_path / "a.txt").read_text() == "0.000000\t1.000000\t=a b 2 3 c\n"
    assert "\"'=a" in (tmp_path / "a.csv").read_text()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("a.wav", {}, "should end in"), ("a.mid", {"bpm": 0}, "bpm"), ("a.txt", {}, "one recording")],
)
def test_what_cannot_be_saved_is_refused(tmp_path, name, options, message):
    events = [Event(0, 1, "kick", 1, 0, source) for source in ("a.wav", "b.wav")]
    with pytest.raises(HandfulError, match=message):
        save_events(events, tmp_path / name, **options)


def test_clips_hold_their_events_and_never_overwrite(tmp_path):
    samples, _ = played(["kick", "snare"])
    take = str(write(tmp_path / "take.wav", encoded(samples, RATE)))
    events = [Event(0.2, 0.4, "../kick", 1, 0, take), Event(0.45, 0.6, "snare", 1, 0, take)]
    mine = write(tmp_path / "out" / "snare" / "take 00000.450.wav", b"mine")
    kick, snare = save_clips(events, tmp_path / "out")
    assert (kick.parent.parent, mine.read_bytes()) == (tmp_path / "out", b"mine")
    assert np.abs(read_audio(snare, RATE)).max() == pytest.approx(samples[14_400:].max(), abs=0.1)
    before = tree(tmp_path)
    assert save_clips(events, tmp_path / "out") == [kick, snare]
    assert tree(tmp_path) == before
    assert len(handful.teach(tmp_path / "out").classes) == 2
