import contextlib
import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import RATE, midi_file, rock_beat, run, score_of, without_extras, write
from hypothesis import given
from hypothesis import strategies as st

import handful
from handful.grooves.kit import HANDS, VOICES
from handful.media.midi_writing import midi_bytes
from handful.media.notation import read_score
from handful.media.score import Meter, Tempo

EIGHTHS = "X.x.X.x.X.x.X.x." * 2
BACKBEAT = np.array([0, 1, 2, 2.5, 3])
RHYTHMS = {
    "eighth triplets": (np.arange(24) / 3, (4, 4)),
    "sixteenth triplets": (np.arange(24) / 6, (4, 4)),
    "shuffle": (np.ravel(np.arange(8)[:, None] + [0, 2 / 3]), (4, 4)),
    "waltz": (np.arange(12.0), (3, 4)),
    "jig": (np.arange(18) / 2, (6, 8)),
    "seven": (np.arange(14) / 2, (7, 8)),
    "sloppy and early": (np.array([3.94, 5.05, 5.96, 6.56, 7.03]), (4, 4)),
    "one tap": (np.array([0.0]), (4, 4)),
}


def written(made):
    return read_score(made.midi())


def table_taps(seconds, length):
    rng, samples = np.random.default_rng(0), np.zeros(int(length * RATE))
    for second in seconds:
        knock = rng.normal(size=2000) * np.exp(-np.arange(2000) / 250)
        samples[int(second * RATE) :][:2000] += 0.2 * knock
    return samples + rng.normal(0, 1e-4, len(samples))


@pytest.mark.parametrize("name", RHYTHMS)
@pytest.mark.parametrize("temperature", [0, 0.8])
def test_every_tap_sounds_when_it_was_tapped_and_nothing_else_does(name, temperature):
    beats, meter = RHYTHMS[name]
    drums = written(handful.groove(score_of(beats, meter=meter), temperature=temperature))
    gaps = np.abs(drums.starts[:, None] - beats)
    assert gaps.min(axis=0).max() < 0.002
    assert gaps.min(axis=1).max() < 0.025
    assert drums.on_drums.all()
    assert drums.meters == ((0, *meter),)


def test_the_tempo_map_and_meters_of_a_long_song_are_kept():
    tempos, meters = (
        (Tempo(0, 80), Tempo(50, 125)),
        (Meter(0, 4, 4), Meter(40, 6, 8), Meter(70, 5, 4)),
    )
    beats = np.delete(np.arange(400) / 2, slice(200, 260))
    drums = written(handful.groove(replace(score_of(beats), tempos=tempos, meters=meters)))
    assert (drums.tempos, drums.meters) == (tempos, meters)
    assert set(np.rint(2 * drums.starts) / 2) == set(beats)


def test_a_chord_on_any_channel_is_one_tap(tmp_path):
    chords = score_of(np.repeat([0, 1, 2.0], 3) + [0, 0.01, 0.02] * 3, [40, 47, 52] * 3)
    assert len(handful.groove(write(tmp_path / "bass.mid", midi_bytes(chords))).taps) == 3


def test_a_few_flat_accents_become_a_whole_beat_that_two_hands_can_play():
    taps = score_of(np.ravel(4 * np.arange(16)[:, None] + BACKBEAT))
    for made in handful.groove(taps, fill=True, style="rock").variations(5):
        drums = [hit.drum for hit in made.hits]
        assert drums.count("kick") > 16 < drums.count("snare")
        assert len(drums) > 1.5 * len(made.taps)
        assert np.std([hit.velocity for hit in made.hits]) > 8
        hands = {(round(4 * h.beat), h.drum) for h in made.hits if VOICES.index(h.drum) in HANDS}
        assert np.bincount([step for step, _ in hands]).max() <= 2
        ride, hat = drums.count("ride"), drums.count("closed hat")
        assert min(ride, hat) <= 0.2 * max(ride, hat)


@pytest.mark.parametrize(("cymbal", "name"), [(42, "closed hat"), (51, "ride"), (46, "open hat")])
def test_an_example_sets_the_manner(cymbal, name):
    made = handful.groove(EIGHTHS, like=rock_beat(8, cymbal), temperature=0)
    assert [hit.drum for hit in made.hits].count(name) >= 12


def test_seeds_styles_and_temperature():
    def take(**options):
        return handful.groove(EIGHTHS, **options).midi()

    assert take() == take() != take(seed=1)
    assert take(temperature=0, seed=1) == take(temperature=0, seed=2)
    assert take(style="Hip-Hop") == take(style="hiphop") != take(style="jazz")
    assert handful.groove(EIGHTHS).variations(2)[1].midi() == take(seed=1)


@pytest.mark.parametrize("parts", [4, 3])
def test_tightening_finds_the_grid_that_was_meant(parts):
    meant = np.arange(1, 8 * parts) / parts
    loose = meant + np.random.default_rng(0).uniform(-0.03, 0.03, len(meant))
    drums = written(handful.groove(score_of(loose), tighten=1))
    assert np.unique(drums.starts) == pytest.approx(meant, abs=0.001)


@pytest.mark.parametrize(("bpm", "given"), [(84, None), (122, None), (160, 160)])
def test_a_recording_keeps_its_time_and_gets_its_tempo_and_bars(tmp_path, bpm, given):
    seconds = 0.7 + np.ravel(4 * np.arange(4)[:, None] + BACKBEAT) * 60 / bpm
    file = write(tmp_path / "memo.wav", table_taps(seconds, seconds[-1] + 1))
    made = handful.groove(file, bpm=given)
    drums = written(made)
    assert made.bpm == pytest.approx(bpm, rel=0.01)
    assert np.abs(drums.seconds_at(drums.starts)[:, None] - seconds).min(axis=0).max() < 0.01
    assert min(abs(line - 0.7) for line in made.bar_lines) < 0.03
    assert handful.groove(file, bpm=given, trim=True).taps[0].time < 0.01


def test_a_drifting_tapper_gets_a_tempo_map():
    beats = np.ravel(4 * np.arange(16)[:, None] + BACKBEAT)
    seconds = np.interp(beats, np.arange(65), np.cumsum(np.linspace(0.64, 0.54, 65)))
    made = handful.groove([(second, 90) for second in seconds], trim=True)
    assert np.abs([tap.beat for tap in made.taps] - beats).max() < 0.08


def test_midi_played_to_no_click_is_felt_at_its_own_tempo():
    beats = np.ravel(4 * np.arange(8)[:, None] + BACKBEAT) * 120 / 93
    made = handful.groove(score_of(beats, bpm=120))
    assert made.bpm == pytest.approx(93, rel=0.01)
    assert written(made).tempos == ((0, 120),)
    assert np.abs(written(made).starts[:, None] - beats).min(axis=0).max() < 0.002


@pytest.mark.parametrize(
    ("taps", "options", "message"),
    [
        ("....", {}, "has no taps"),
        ("x..x..y.", {}, "'y' is no tap"),
        ("~,.|.X|o.\0", {}, "no such file"),
        ("missing.mid", {}, "no such file"),
        ((np.zeros(RATE), RATE), {}, "silent"),
        (read_score(midi_file(b"")), {}, "has no taps"),
        (score_of(np.array([1e6])), {}, "limit"),
        ("x.x.", {"like": score_of(np.arange(8))}, "no drums"),
        ("x.x.", {"style": "polka"}, "The styles are: .*funk"),
        ("x.x.", {"temperature": float("nan")}, "temperature must"),
        ("x.x.", {"bpm": 0}, "bpm must"),
        ("x.x.", {"meter": "waltz"}, "3/4"),
        ("x.x.", {"model": "nowhere"}, "cannot read the model"),
    ],
    ids=range(13),
)
def test_refusals_name_their_cause(taps, options, message):
    with pytest.raises(handful.HandfulError, match=message):
        handful.groove(taps, **options)


@given(st.text("xXo.-| ", max_size=70), st.integers(1, 8), st.sampled_from(["4/4", "6/8", "5/16"]))
def test_any_typed_taps_all_sound(text, per_beat, meter):
    with contextlib.suppress(handful.HandfulError):
        made = handful.groove(text, per_beat=per_beat, meter=meter, fill=len(text) % 2)
        assert len(made.taps) == sum(map(text.count, "xXo"))
        assert {tap.time for tap in made.taps} <= {hit.time for hit in made.hits}


def test_the_command_writes_everything_without_pytorch(tmp_path):
    out, sound, page = (tmp_path / name for name in ("a.mid", "a.wav", "a.html"))
    more = ["--audio", sound, "--report", page, "--variations", 2, "--note", "Kick=35"]
    assert without_extras("groove", EIGHTHS, "-o", out, *more).returncode == 0
    names = {file.name for file in tmp_path.iterdir()}
    assert names == {"a-1.mid", "a-2.mid", "a-1.wav", "a-2.wav", "a.html"}
    pitches = set(read_score(tmp_path / "a-1.mid").pitches)
    assert 35 in pitches and 36 not in pitches


def test_no_output_overwrites_an_input(tmp_path):
    data = midi_bytes(rock_beat())
    taps, like = write(tmp_path / "t.mid", data), write(tmp_path / "out-2.mid", data)
    (tmp_path / "link.mid").symlink_to(taps)
    assert "is an input" in run("groove", taps, "-o", tmp_path / "link.mid", status=2).stderr
    run("groove", taps, "--like", like, "-o", tmp_path / "out.mid", "--variations", 2, status=2)
    with pytest.raises(handful.HandfulError, match="is an input"):
        handful.groove(taps).save(taps)
    assert taps.read_bytes() == like.read_bytes() == data
    assert not (tmp_path / "out-1.mid").exists()


def test_evaluation_stands_beside_silence(drum_folder):
    figures = json.loads(
        run("evaluate", drum_folder, "--model", "groove", "--format", "json").stdout
    )
    systems = figures["systems"]
    assert systems["silence"]["f1"] == 0
    assert systems["silence"]["accuracy"] == pytest.approx(1 - 24 / 288)
    assert systems["model with example"]["f1"] > 0.8
    assert figures["f1"] == systems["model"]["f1"] > 0.2
    assert "silence" in run("evaluate", drum_folder, "--model", "groove").stdout


def test_a_run_folder_named_groove_does_not_replace_the_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "groove" / "drummer.onnx", b"not a model")
    assert handful.groove("x.x.").hits
