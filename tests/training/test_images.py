import hashlib
import shutil

import numpy as np
import pytest
import torch
from helpers import served, symbol

import handful
from handful.encoders.framing import framed
from handful.training import omniglot
from handful.training.networks import drawing
from handful.training.warp import warped

SMALL = {"way": 2, "shot": 2, "queries": 2, "validation_episodes": 10, "steps": 3}


def test_the_tutorial_downloads_its_data_and_tests_on_the_other_alphabets(
    symbols, tmp_path, monkeypatch
):
    for part in omniglot.CHECKSUMS:
        for alphabet in "ab":
            shutil.copytree(symbols, tmp_path / part / f"{part}-{alphabet}")
        shutil.make_archive(tmp_path / part, "zip", tmp_path, part)
        digest = hashlib.md5((tmp_path / f"{part}.zip").read_bytes()).hexdigest()
        monkeypatch.setitem(omniglot.CHECKSUMS, part, f"md5:{digest}")
    settings = SMALL | {"backbone": "test_resnet", "pretrained": False, "stop_at": None}
    with served(tmp_path) as site:
        monkeypatch.setattr(omniglot, "SITE", site)
        run = handful.train("omniglot", data="omniglot", out=tmp_path / "run", **settings)
    assert {name.split("-")[0] for name in run.verdict["train_classes"]} == {"images_background"}
    assert {name.split("-")[0] for name in run.verdict["validation_classes"]} == {
        "images_evaluation"
    }
    assert [figures["step"] for figures in run.history] == [0, 3]
    assert handful.teach(symbols, encoder=run).kind == "image"


def test_drawings_learns_and_stops_at_its_goal(symbols, tmp_path):
    sizes = {"characters_per_batch": 8, "invented_per_batch": 4, "symbols_per_batch": 4}
    settings = SMALL | sizes | {"steps": 500, "validate_every": 5, "stop_at": 0.9}
    run = handful.train("drawings", data=symbols, out=tmp_path, **settings)
    assert run.history[-1]["accuracy"] >= 0.9
    assert run.history[-1]["step"] < 500
    assert handful.embed(symbols / "flat", encoder=run).shape == (6, 512)


@pytest.mark.parametrize("data", ["symbols", "photos"])
def test_images_starts_from_the_encoder_that_suits_the_data(data, backbone, tmp_path, request):
    folder, start = request.getfixturevalue(data), backbone if data == "photos" else "auto"
    run = handful.train("images", data=folder, out=tmp_path, start=start, batch_size=8, **SMALL)
    assert ("(drawings)" if data == "symbols" else backbone) in run.verdict["message"]
    assert run.history[0]["accuracy"] == pytest.approx(run.verdict["default_accuracy"], abs=0.05)
    assert handful.teach(folder, encoder=run).review().accuracy > 0.8


def test_a_run_or_a_checkpoint_of_other_widths_is_still_used(symbols, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(drawing, "_WIDTHS", (32, 80, 160, 256))
        patch.setattr(drawing, "_FLAT", 256 * 9)
        wide = handful.train("images", data=symbols, out=tmp_path / "a", start="scratch", **SMALL)
        stored = torch.nn.Sequential(drawing.DrawingNetwork()).eval()
    tuned = handful.train("images", data=symbols, out=tmp_path / "b", start=wide.folder, **SMALL)
    assert tuned.history[0]["accuracy"] == pytest.approx(wide.accuracy, abs=0.01)
    loaded, squares = torch.nn.Sequential(drawing.DrawingNetwork()).eval(), torch.rand(2, 1, 48, 48)
    loaded.load_state_dict(stored.state_dict())
    torch.testing.assert_close(loaded(squares), stored(squares))


def test_warping_frames_a_drawing_as_the_encoder_does():
    square = framed(~np.asarray(symbol("flat")))
    plain, turned = warped(
        torch.tensor(square).expand(2, 1, -1, -1), np.array([0, 2]), np.random.default_rng(0), 0
    )
    for result, expected in ((plain, square), (turned, square[::-1, ::-1])):
        assert np.corrcoef(result.ravel(), expected.ravel())[0, 1] > 0.75
