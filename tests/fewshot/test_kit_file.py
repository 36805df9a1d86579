import contextlib
import io
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import RATE, samples_of, tone, write
from hypothesis import given, strategies

import handful
from handful import HandfulError


def rewritten(source, target, changes=(), **members):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        contents = {name: old.read(name) for name in old.namelist()}
        contents["handful.json"] = json.dumps(json.loads(contents["handful.json"]) | dict(changes))
        for name, data in contents.items():
            new.writestr(name, members.get(name.removesuffix(".npy"), data))
    return target


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def test_arrays_and_files_survive_saving(examples, samples, tmp_path):
    arrays = [(samples_of(path), RATE) for path in (examples / "kick").iterdir()]
    kit = handful.teach({"kick": arrays, "hät": examples / "hat"}, method="prototype")
    kit.save(tmp_path / "kit.handful")
    for encoder in (None, "sound"):
        again = handful.load(tmp_path / "kit.handful", encoder=encoder)
        assert (again.method, again.classes) == ("prototype", ["kick", "hät"])
        assert again.classify(samples) == kit.classify(samples)


def test_a_file_from_an_older_encoder_is_embedded_anew(kit_file, kit, samples, tmp_path):
    older = {"encoder": {"name": "sound", "identity": "older"}}
    old = rewritten(kit_file, tmp_path / "old.handful", older, vectors=npy(np.ones((25, 7), "f")))
    for new, expected in zip(
        handful.load(old).classify(samples), kit.classify(samples), strict=True
    ):
        assert new.label == expected.label
        assert new.scores == pytest.approx(expected.scores, abs=1e-5)


def test_a_stored_version_1_file_opens(samples):
    """It was taught with an earlier encoder, and is never regenerated."""
    kit = handful.load(Path(__file__).with_name("version-1.handful"))
    assert [(e.label, e.source) for e in kit.examples] == [
        ("kick", "kick.flac"),
        ("hat", "hat/array 0"),
    ]
    labels = [p.label for p in kit.classify([samples / "kick-6.wav", samples / "hat-6.wav"])]
    assert labels == ["kick", "hat"]


def test_an_older_file_is_embedded_anew_only_once(kit_file, tmp_path, decoded):
    older = {"encoder": {"name": "sound", "identity": "older"}}
    old = rewritten(kit_file, tmp_path / "old.handful", older)
    assert handful.load(old).review() == handful.load(old).review()
    assert len(decoded) == 25


def test_a_lazy_classifier_does_all_that_a_loaded_one_does(kit_file, kit, examples, tmp_path):
    file = tmp_path / "kit.handful"
    kit.save(file)
    lazy = handful.load(file, lazy=True)
    assert not any(isinstance(example.item.content, bytes) for example in lazy.examples)
    assert lazy.classify(examples / "hat") == kit.classify(examples / "hat")
    lazy.add(examples)
    lazy.save(tmp_path / "again.handful")
    assert (tmp_path / "again.handful").read_bytes() == file.read_bytes()
    damaged = bytearray(file.read_bytes())
    damaged[2000] ^= 1
    (tmp_path / "damaged.handful").write_bytes(damaged)
    with pytest.raises(handful.HandfulError, match="damaged"):
        handful.load(tmp_path / "damaged.handful", lazy=True)


def test_a_newer_file_is_refused(kit_file, tmp_path):
    with pytest.raises(HandfulError, match="newer Handful"):
        handful.load(rewritten(kit_file, tmp_path / "new.handful", {"version": 3}))


def test_a_classifier_of_clips_is_saved_as_older_releases_read_it(kit_file):
    with zipfile.ZipFile(kit_file) as archive:
        assert json.loads(archive.read("handful.json"))["version"] == 1


@pytest.mark.parametrize("marks", [[], [[0, 1, "other"]], [[2, 1, "a"]], [[0, "x", "a"]]])
def test_damaged_marks_are_refused(tmp_path, marks):
    handful.teach((tone(), RATE), labels=[(0, 0.2, "a")]).save(tmp_path / "kit.handful")
    recording = {"passages": [{"start": 0, "file": "recordings/0-0.wav"}], "marks": marks}
    bad = rewritten(tmp_path / "kit.handful", tmp_path / "b.handful", {"recordings": [recording]})
    with pytest.raises(HandfulError, match="damaged"):
        handful.load(bad)


@pytest.mark.parametrize("vectors", [np.array([{}]), np.ones((3, 3)), np.full((25, 768), np.nan)])
def test_wrong_or_pickled_vectors_are_refused(kit_file, tmp_path, vectors):
    with pytest.raises(HandfulError, match="damaged"):
        handful.load(rewritten(kit_file, tmp_path / "bad.handful", vectors=npy(vectors)))


def test_damaged_bytes_are_refused(kit_file, tmp_path):
    data = kit_file.read_bytes()
    for damaged in (b"", data[:5000], data[:9000] + b"flip" + data[9004:]):
        with pytest.raises(HandfulError, match="damaged"):
            handful.load(write(tmp_path / "bad.handful", damaged))


def test_a_zip_bomb_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.handful", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("handful.json", b" " * 50_000_000)
    with pytest.raises(HandfulError, match="unpacks"):
        handful.load(tmp_path / "bomb.handful")


JSON = strategies.recursive(
    strategies.none() | strategies.integers() | strategies.text(max_size=5),
    lambda inner: (
        strategies.lists(inner, max_size=2)
        | strategies.dictionaries(strategies.sampled_from(["name", "file", "identity"]), inner)
    ),
    max_leaves=4,
)


@given(strategies.sampled_from(["version", "method", "encoder", "examples"]), JSON)
def test_any_description_loads_or_is_refused_clearly(kit_file, key, value):
    path = rewritten(kit_file, kit_file.with_name("fuzzed.handful"), {key: value})
    with contextlib.suppress(HandfulError):
        assert len(handful.load(path).examples) == 25


def test_a_failed_save_leaves_the_old_file(kit, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = write(tmp_path / "kit.handful", b"earlier")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(HandfulError, match="no space left"):
        kit.save(path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [
        (path.name, b"earlier")
    ]


def test_a_stored_version_2_file_still_finds_its_sounds():
    time = np.arange(2000) / 16_000
    boom = np.sin(2 * np.pi * 70 * time) * np.exp(-30 * time)
    tss = np.random.default_rng(1).normal(0, 0.1, len(time)) * np.exp(-60 * time)
    kit = handful.load(Path(__file__).with_name("version-2.handful"))
    events = kit.find((np.concatenate([0 * boom, boom, tss, tss, boom]), 16_000))
    assert [event.label for event in events] == ["boom", "tss", "tss", "boom"]


def test_a_stored_file_of_melodies_opens():
    kit = handful.load(Path(__file__).with_name("melodies.handful"))
    assert [p.label for p in kit.classify(["5 5 6 5 11 5", "D E F# G A"])] == ["riff", "scale"]


@pytest.mark.parametrize(
    ("member", "old", "new"), [("vectors.npy", b"}", b"{"), ("examples/0", b"1 1 2 1 1 7", b"0 0")]
)
def test_a_torn_array_or_an_emptied_example_is_named(tmp_path, member, old, new):
    stored = zipfile.ZipFile(Path(__file__).with_name("melodies.handful"))
    with stored, zipfile.ZipFile(tmp_path / "kit.handful", "w") as archive:
        for name in stored.namelist():
            archive.writestr(name, stored.read(name).replace(old, new, name == member))
    with pytest.raises(HandfulError, match=r"damaged|no notes"):
        handful.load(tmp_path / "kit.handful").explain("1 2 3")


def test_a_name_may_start_with_a_tilde(kit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kit.save("~draft.handful")
    assert handful.load("~draft.handful").classes == kit.classes
