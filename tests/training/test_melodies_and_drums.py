import hashlib
import json
import zipfile

import numpy as np
import pytest
import torch
from helpers import SHARED, needs_shared, rock_beat, run, served, write

import handful
from handful.grooves import dataset
from handful.grooves.dataset import DrumData
from handful.grooves.grid import HIT, on_grid
from handful.media.midi_writing import midi_bytes
from handful.training.recipes.tap2drum import Tap2DrumLearner, Tap2DrumSettings

SMALL = {"width": 32, "layers": 1, "batch_size": 8, "validate_every": 40, "steps": 80}


@pytest.mark.parametrize(("pooled", "length"), [(False, 768), (True, 864)])
def test_the_dense_network_trains_and_serves_as_an_encoder(tmp_path, pooled, length):
    options = {"pitch_classes": pooled, "steps": 200, "learning_rate": 0.02, "validation_share": 0}
    done = handful.train("melody-dense", data="riffs", out=tmp_path, **options)
    assert done.accuracy > done.history[0]["accuracy"] + 0.1
    assert sum(done.verdict["answer"].values()) == pytest.approx(1)
    assert handful.embed("1 3 5", encoder=done).shape == (1, length)
    (why,) = handful.teach("riffs", encoder=done).explain("1 3 5 1")
    assert why.nearest and not why.traits


def test_the_melody_recipe_gives_an_encoder_that_explains(tmp_path):
    done = handful.train("melodies", data="riffs", out=tmp_path, steps=10, batch_size=16)
    assert done.accuracy > 0.3
    assert handful.teach("riffs", encoder=done).explain("E3 E3 F3 E3 Bb3 E3 G3 F3")[0].traits


def test_groove_learns_a_folder_of_own_midi_and_its_styles(tmp_path, drum_folder):
    done = handful.train("groove", data=drum_folder, out=tmp_path, learning_rate=0.01, **SMALL)
    assert done.history[-1]["loss"] < done.history[0]["loss"] / 2
    assert handful.groove_styles(done) == ["tight", "washy"]
    scored = handful.evaluate_groove(drum_folder, model=done, split="validation")
    assert scored.systems["model"]["f1"] == pytest.approx(done.figures["f1"], abs=0.03)


def test_tap2drum_trains_and_plays_any_taps(tmp_path, drum_folder):
    settings = [
        f"--set={name}={value}"
        for name, value in (
            SMALL | {"optimizer": "adam", "loss_multiplier": 0.3, "learning_rate": 0.01}
        ).items()
    ]
    result = run("train", "tap2drum", "--data", drum_folder, "--out", tmp_path, *settings)
    assert "--model" in result.stdout
    assert json.loads((tmp_path / "summary.json").read_text())["history"][-1]["f1"] > 0.3
    made = handful.groove("xxx" * 9, per_beat=3, meter="3/4", model=tmp_path)
    assert {tap.time for tap in made.taps} <= {hit.time for hit in made.hits}
    with pytest.raises(handful.HandfulError, match="cannot imitate"):
        handful.groove("x.x.", like=rock_beat(), model=tmp_path)


def test_the_multiplier_weighs_only_the_cells_without_a_hit(tmp_path, drum_folder):
    def loss(multiplier):
        torch.manual_seed(0)
        settings = Tap2DrumSettings(loss_multiplier=multiplier, **SMALL)
        learner = Tap2DrumLearner(settings, str(drum_folder), tmp_path).eval()
        return learner.loss(learner.batch(0)).item()

    assert 0 < loss(0) < loss(1)
    assert loss(0.25) == pytest.approx(0.75 * loss(0) + 0.25 * loss(1))


def test_the_data_set_is_downloaded_checked_and_split_by_its_table(tmp_path, monkeypatch):
    rows = ["style,beat_type,midi_filename,split"]
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        for n, split in enumerate(["test", "train", "validation"]):
            archive.writestr(f"groove/d/s/{n}.mid", midi_bytes(rock_beat(3 + n)))
            rows.append(f"funk/fast,beat,d/s/{n}.mid,{split}")
        archive.writestr("groove/info.csv", "\n".join(rows))
    with served(tmp_path) as address:
        monkeypatch.setattr(dataset, "URL", address + "g.zip")
        with pytest.raises(handful.HandfulError, match="checksum"):
            DrumData("groove")
        digest = hashlib.sha256((tmp_path / "g.zip").read_bytes()).hexdigest()
        monkeypatch.setattr(dataset, "CHECKSUM", digest)
        fetched = DrumData("groove")
    zipfile.ZipFile(tmp_path / "g.zip").extractall(tmp_path / "out")
    for data in (fetched, DrumData(tmp_path / "out"), DrumData(tmp_path / "out" / "groove")):
        assert [len(data.windows(split)) for split in dataset.SPLITS] == [3, 4, 2]
        assert {take.style for take in data.performances} == {"funk"}


def test_copies_of_one_file_cannot_fill_the_splits(tmp_path):
    for n in range(5):
        write(tmp_path / f"{n}.mid", midi_bytes(rock_beat()))
    with pytest.raises(handful.HandfulError, match="three different files"):
        DrumData(tmp_path).windows("validation")


@needs_shared
def test_the_test_split_has_the_published_windows():
    windows = DrumData(SHARED / "groove-v1.0.0-midionly.zip").windows("test")
    assert len(windows) == 2070
    assert 1 - np.mean([on_grid(w.hits)[..., HIT] for w in windows]) == pytest.approx(
        0.869, abs=5e-4
    )
