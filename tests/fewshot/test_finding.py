import json
import tracemalloc
import zipfile

import numpy as np
import pytest
import soxr
from beats import BAR, RATE, assert_found, birds, call, drum, played
from helpers import encoded, write

import handful
from handful import HandfulError
from handful.media import passages, stretches

TAKE, TRUTH = played(BAR * 5)
MARKS = TRUTH[:23]
DAWN, CALLS = birds(9)
SOUGHT = [event for event in CALLS if event[2] != "car"]


@pytest.fixture(scope="module")
def drums():
    return handful.teach((TAKE, RATE), labels=MARKS)


@pytest.fixture(scope="module")
def calls():
    return handful.teach((DAWN, RATE), labels=SOUGHT[:10])


def clips(sound, *names):
    rng = np.random.default_rng(1)
    return {name: [(sound(name, rng), RATE) for _ in range(5)] for name in names}


def test_the_rest_of_a_take_is_found(drums):
    events = drums.find((TAKE, RATE))
    assert_found(events, TRUTH)
    assert [event.start for event in events] == sorted(event.start for event in events)
    assert all(0.02 < e.end - e.start < 0.4 and 0.5 <= e.confidence <= 1 for e in events)


def test_another_take_may_have_another_gain_and_rate(drums):
    samples, truth = played(BAR[::-1], seed=1)
    assert_found(drums.find((soxr.resample(samples, RATE, 48_000) / 100, 48_000)), truth)


@pytest.mark.parametrize("from_clips", [False, True])
def test_sounds_taught_apart_are_all_found_together(from_clips):
    lone, marks = played(["kick", "snare", "hat"] * 5, gap=0.5)
    if from_clips:
        kit = handful.teach(clips(drum, "kick", "snare", "hat"))
    else:
        kit = handful.teach((lone, RATE), labels=marks)
    samples, truth = played(["kick hat", "snare", "hat", "kick", "snare hat"], seed=2)
    assert_found(kit.find((samples, RATE)), truth)


def test_loose_marks_and_regions_find_their_hits():
    rng = np.random.default_rng(0)
    points = [(start + rng.uniform(-0.04, 0.04), label) for start, _, label in MARKS]
    regions = [(start - 0.03, start + 0.4, label) for start, _, label in MARKS]
    for marks in (points, regions):
        assert_found(handful.teach((TAKE, RATE), labels=marks).find((TAKE, RATE)), TRUTH)


def test_one_class_is_told_from_the_unmarked_sounds():
    snares = [event for event in TRUTH if event[2] == "snare"]
    kit = handful.teach((TAKE, RATE), labels=snares[:5])
    assert_found(kit.find((TAKE, RATE)), snares)
    assert [p.label for p in kit.classify(clips(drum, "snare")["snare"][:1])] == ["snare"]
    assert kit.review().accuracy is None


def test_sustained_sounds_have_their_starts_and_ends(calls):
    events = calls.find((DAWN, RATE))
    assert_found(events, SOUGHT, within=0.2)
    np.testing.assert_allclose([e.end for e in events], [end for _, end, _ in SOUGHT], atol=0.2)


def test_sustained_sounds_are_learnt_from_clips_or_points():
    pointed = handful.teach((DAWN, RATE), labels=[(s + 0.1, label) for s, _, label in SOUGHT[:10]])
    samples, truth = played(["wren", "owl"] * 2, call, 1.7, 3e-3, seed=3)
    for kit in (pointed, handful.teach(clips(call, "owl", "wren"))):
        assert_found(kit.find((samples, RATE)), truth, within=0.2)


def test_one_classifier_finds_hits_and_sustained_sounds():
    kit = handful.teach(clips(drum, "kick", "snare") | clips(call, "owl"))
    hits, struck = played(["kick", "", "", "snare"], gap=1)
    hoots, sung = played(["", "owl", "", ""], call, gap=1)
    assert_found(kit.find((hits + hoots, RATE)), struck + sung, within=0.2)


def test_noise_and_silence_give_no_events(drums, calls):
    white = np.random.default_rng(0).normal(size=15 * RATE) / 10
    rumble = np.convolve(white, np.exp(-np.arange(600) / 100), "same") / 10
    quiet = [(samples, RATE) for samples in (white, rumble, np.zeros(RATE), white[:5])]
    assert drums.find(quiet) == calls.find(quiet) == []


def test_higher_sensitivity_only_adds_events(drums):
    noisy = (TAKE + np.random.default_rng(0).normal(size=len(TAKE)) / 30, RATE)
    few, usual, many = (set(drums.find(noisy, sensitivity=s)) for s in (0.05, 0.5, 0.95))
    assert few < usual < many
    with pytest.raises(HandfulError, match="from 0 to 1"):
        drums.find(noisy, sensitivity=2)


def test_events_do_not_depend_on_where_stretches_fall(drums, calls, monkeypatch):
    jobs = [(drums, (np.tile(TAKE, 3), RATE)), (calls, (DAWN, RATE))]
    whole = [kit.find(recording) for kit, recording in jobs]
    monkeypatch.setattr(stretches, "STRETCH_SECONDS", 9)
    assert [kit.find(recording) for kit, recording in jobs] == whole


def test_hits_move_with_the_recording(drums):
    later = drums.find((np.pad(TAKE, (12_345, 0)), RATE))
    moved = [(e.start + 12_345 / RATE, None, e.label) for e in drums.find((TAKE, RATE))]
    assert_found(later, moved, within=2e-4)


def test_memory_does_not_grow_with_the_recording(drums, tmp_path, monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_SECONDS", 10)
    monkeypatch.setattr("handful.fewshot.finding.finder.worker_count", lambda: 1)
    peaks = []
    for repeats in (5, 20):
        path = write(tmp_path / "long.flac", encoded(np.tile(TAKE, repeats), RATE, "a.flac"))
        tracemalloc.start()
        assert sum(1 for _ in drums.stream_events(path)) == repeats * len(TRUTH)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_a_bad_recording_is_named_and_the_rest_go_on(drums, tmp_path):
    bad = write(tmp_path / "bad.wav", b"not audio")
    events = drums.find([bad, (TAKE, RATE)])
    assert (len(events), list(events.skipped)) == (len(TRUTH), [str(bad)])
    with pytest.raises(HandfulError, match=r"bad\.wav: not audio"):
        drums.find(bad)


def test_a_saved_classifier_holds_its_background(calls, tmp_path):
    calls.save(tmp_path / "kit.handful")
    assert handful.load(tmp_path / "kit.handful").find((DAWN, RATE)) == calls.find((DAWN, RATE))
    with zipfile.ZipFile(tmp_path / "kit.handful") as archive:
        assert json.loads(archive.read("handful.json"))["version"] == 2


def test_examples_are_added_and_removed(tmp_path):
    path = write(tmp_path / "take.wav", encoded(TAKE, RATE))
    kit = handful.teach(path, labels=MARKS)
    kit.add(path, labels=MARKS)
    assert len(kit.examples) == len(MARKS)
    kit.remove("take.wav@0.700")
    kit.remove(label="hat")
    kit.save(tmp_path / "kit.handful")
    kit = handful.load(tmp_path / "kit.handful")
    assert_found(kit.find(path), [event for event in TRUTH if event[2] != "hat"])
    kit.add(clips(drum, "hat"))
    assert_found(kit.find((TAKE[: RATE + RATE // 8], RATE)), TRUTH[:4])


def test_marks_teach_classifying_too(drums):
    lone = clips(drum, "kick", "snare", "hat")
    labels = [p.label for p in drums.classify([own[0] for own in lone.values()], always_label=True)]
    assert labels == list(lone)
    assert drums.review().accuracy == 1


def test_found_events_serve_as_marks(drums):
    again = handful.teach((TAKE, RATE), labels=drums.find((TAKE, RATE)))
    assert_found(again.find((TAKE, RATE)), TRUTH)


def test_a_mark_past_the_end_is_named_with_its_line(tmp_path):
    labels = write(tmp_path / "marks.txt", b"0.2\t0.2\tkick\n\n1:40\t1:40\that\n")
    with pytest.raises(HandfulError, match=r"marks\.txt, line 3: .* past the end .*11\.00 s"):
        handful.teach((TAKE, RATE), labels=labels)


def test_of_a_long_marked_stretch_only_parts_are_kept(monkeypatch):
    monkeypatch.setattr(passages, "_BACKGROUND_PIECES", 2)
    steps = ["owl", "wren"] * 2 + ["car", ""] * 6 + ["owl", "wren"] * 2
    samples, events = played(steps, call, 1.7, 3e-3)
    marks = [event for event in events if event[2] != "car"]
    kit = handful.teach((samples, RATE), labels=marks)
    assert len(kit.examples[0].recording.passages) == 2
    assert_found(kit.find((DAWN, RATE)), SOUGHT, within=0.2)
    monkeypatch.setattr(passages, "MAX_KEPT_SECONDS", 15)
    with pytest.raises(HandfulError, match="limit"):
        handful.teach((samples, RATE), labels=marks)


def test_a_classifier_of_images_cannot_find(symbols):
    with pytest.raises(HandfulError, match="classifier of sounds"):
        handful.teach(symbols).find((TAKE, RATE))
