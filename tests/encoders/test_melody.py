import json
from dataclasses import replace

import numpy as np
import pytest
import symusic
from helpers import SHARED, needs_shared, rock_beat, run, tone, tree, without_extras, write
from hypothesis import given
from hypothesis import strategies as st

import handful
from handful.media.collection import RIFFS_FILE
from handful.media.items import Item
from handful.media.midi_writing import midi_bytes
from handful.media.notation import read_score
from handful.media.score import Part, Score

RIFFS = json.loads(RIFFS_FILE.read_text())
METAL = "E3 E3 F3 E3 Bb3 E3 G3 F3"


def vector(score):
    return handful.embed([Item("score", midi_bytes(score), "melody")])[0]


def song(program, seed, drums=True):
    rng, beat = np.random.default_rng(seed), rock_beat(4, seed=seed)
    notes = [(n / 2, 0.5, 72 + rng.choice([0, 2, 4, 7, 9]), 90, 0) for n in range(32)]
    notes += [(n, 1, 36 + rng.choice([0, 5, 7]), 90, 1) for n in range(16)]
    notes += [(4 * n, 4, pitch, 70, 2) for n in range(4) for pitch in (55, 60, 64)]
    notes += [(b, 0.1, p, 90, 3) for b, p in zip(beat.starts, beat.pitches, strict=True) if drums]
    parts = [Part("", program), Part("", 33), Part("", program), Part(drums=True)]
    return Score.of(notes, parts)


def book(title, bodies):
    return "".join(
        f"X:{n}\nT:{title}/{n}\nK:D\n{body}\n\n" for n, body in enumerate(bodies)
    ).encode()


@given(st.lists(st.integers(0, 12), min_size=2, max_size=24).filter(any), st.integers(-11, 11))
def test_transposing_changes_nothing(steps, shift):
    score = read_score(" ".join(map(str, steps)).encode())
    assert np.allclose(vector(score), vector(replace(score, pitches=score.pitches + shift)))


def test_a_song_is_the_same_in_any_key_and_at_any_resolution():
    score = song(0, 0, drums=False)
    moved = midi_bytes(replace(score, pitches=score.pitches + 5))
    coarse = symusic.Score.from_midi(moved).resample(96).dumps_midi()
    assert np.allclose(vector(score), vector(read_score(coarse)), atol=1e-5)


def test_songs_are_told_apart_by_their_band_and_drums_alone_work():
    def item(score):
        return Item("song", midi_bytes(score), "melody")

    def takes(seeds):
        bands = {name: [item(song(n, s)) for s in seeds] for name, n in (("a", 30), ("b", 56))}
        return bands | {"beat": [item(rock_beat(seed=s)) for s in seeds]}

    kit = handful.teach(takes([0, 1, 2]))
    for label, items in takes([3, 4]).items():
        assert [p.label for p in kit.classify(items)] == [label] * 2
    (why,) = kit.explain([item(song(30, 5))])
    assert why.traits[0].aspect == "instruments"
    assert "distorted guitar" in why.traits[0].text


def test_every_way_of_typing_gives_one_melody():
    ways = ["1 0 5 8", [1, 0, 5, 8], (1, 0, 5, 8), np.array([1, 0, 5, 8]), ["C4", "-", "E4", "G4"]]
    ways += ["X:1\nL:1/8\nK:C\nCzEG"]
    alone = np.concatenate([handful.embed(way) for way in ways])
    assert np.allclose(alone, alone[0], atol=1e-6)
    assert np.allclose(handful.embed(ways), alone, atol=1e-6)


@pytest.mark.parametrize("form", ["json", "csv", "headless"])
def test_typed_melodies_teach_from_a_file_and_are_saved(tmp_path, form):
    rows = [(label, riff) for label, riffs in RIFFS.items() for riff in riffs]
    text = {
        "json": json.dumps(RIFFS),
        "csv": "My riffs\n\nGenre;Melody\n" + "".join(f"{a};{b}\n" for a, b in rows),
        "headless": "".join(f'"{b}",{a}\n' for a, b in rows),
    }[form]
    file = write(tmp_path / f"riffs.{'json' if form == 'json' else 'csv'}", text.encode())
    handful.teach(file).save(tmp_path / "kit.handful")
    kit = handful.load(tmp_path / "kit.handful")
    assert (kit.kind, kit.classes) == ("melody", list(RIFFS))
    assert [p.source for p in kit.classify(file)] == [riff for _, riff in rows]
    assert kit.classify(METAL)[0].scores == pytest.approx(
        handful.load("riffs").classify(METAL)[0].scores, abs=1e-4
    )


def test_a_bad_row_among_typed_melodies_is_named(tmp_path):
    file = write(tmp_path / "tunes.txt", b"1 3 5 1\nwho knows\n1,0,1,3\n")
    answers = handful.load("riffs").classify(file)
    assert [bool(p.error) for p in answers] == [False, True, False]
    assert answers[1].source.endswith("line 2")


def test_books_are_classes_and_each_tune_is_classified_and_sorted(tmp_path):
    write(tmp_path / "books/jigs.abc", book("Jig", ["DFA dAF|GBd g3", "FED AFD|BGE c3", "ABc d3"]))
    write(tmp_path / "books/airs.abc", book("Air", ["D4 F4|A8", "A4 G2F2|E8", "d6 c2|B4 A4"]))
    kit = handful.teach(tmp_path / "books")
    asked = write(tmp_path / "new.abc", book("New", ["EFG AFD|dAF D3", "F4 E4|D8"]))
    answers = kit.classify(asked, always_label=True)
    assert [(p.source, p.label) for p in answers] == [
        (f"{asked}#1 New-0", "jigs"),
        (f"{asked}#2 New-1", "airs"),
    ]
    handful.sort(kit, asked, tmp_path / "sorted")
    assert set(tree(tmp_path / "sorted")) == {"jigs/new 1 New-0.abc", "airs/new 2 New-1.abc"}
    assert not any(placed.new for placed in handful.sort(kit, asked, tmp_path / "sorted"))


def test_the_midi_in_a_sample_pack_does_not_take_it_over(tmp_path):
    for name, hertz in (("low", 100), ("high", 900)):
        write(tmp_path / name / "a.wav", tone(hertz))
    for n in range(6):
        write(tmp_path / f"loops {n}" / "a.mid", midi_bytes(rock_beat(seed=n)))
    assert handful.teach(tmp_path).classes == ["high", "low"]
    assert len(handful.teach(tmp_path, encoder="melody").classes) == 6


def test_the_built_in_riffs_answer_and_explain_without_pytorch():
    result = without_extras("classify", "riffs", *METAL.split())
    assert result.stdout.splitlines()[1].startswith("metal")
    assert "Nearest example of metal" in result.stdout
    record = json.loads(run("classify", "riffs", METAL, "--explain", "--format", "jsonl").stdout)
    assert record["nearest"] in RIFFS["metal"]
    assert record["traits"]


def test_the_riffs_are_no_surer_than_they_are_right():
    taught = handful.teach({label: riffs[::2] for label, riffs in RIFFS.items()})
    answers = [(k, p) for k, riffs in RIFFS.items() for p in taught.classify(riffs[1::2])]
    right = np.mean([p.label == label for label, p in answers])
    assert np.mean([p.confidence for _, p in answers]) < right + 0.15


def test_a_function_gets_the_notes():
    assert handful.embed("C4 - G4", encoder=lambda notes: notes.sum(axis=0)).tolist() == [
        [1, 1, 127, 160]
    ]


@needs_shared
def test_styles_reach_their_target():
    assert handful.evaluate(SHARED / "melodies" / "styles", episodes=30).accuracy > 0.7
