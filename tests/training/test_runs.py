import json
import shutil
import subprocess
import sys
import time

import pytest
import torch
from helpers import command, run, tree, write

import handful
from handful import HandfulError

SMALL = {"way": 2, "shot": 2, "queries": 2, "validation_episodes": 10, "accelerator": "cpu"}
OPTIONS = [word for name, value in SMALL.items() for word in ("--set", f"{name}={value}")]


def weights(folder):
    return torch.load(folder / "checkpoints/last.ckpt")["state_dict"]


def test_a_run_has_its_records_and_its_encoder_travels(instruments, tmp_path):
    config, out = write(tmp_path / "c.toml", b"steps = 99\nlearning_rate = 0.002"), tmp_path / "run"
    line = ("train", "tinysol", "--data", instruments, "--out", out, "--config", config, *OPTIONS)
    assert "--encoder" in run(*line, "--steps", 4, "--seed", 7, "--profile").stdout
    settings = json.loads((out / "config.json").read_text())["settings"]
    assert (settings["steps"], settings["learning_rate"], settings["seed"]) == (4, 0.002, 7)
    files = tree(out)
    assert {"checkpoints/best.ckpt", "checkpoints/last.ckpt", "fit-profile.txt"} <= files.keys()
    assert any(b"validation/accuracy" in data for name, data in files.items() if "tfevents" in name)

    assert "finished run" in run(*line, "--steps", 4, status=2).stderr
    assert tree(out) == files

    kit = handful.teach(instruments, encoder=out)
    kit.save(tmp_path / "kit.handful")
    shutil.rmtree(out)
    assert handful.load(tmp_path / "kit.handful").classify(instruments) == kit.classify(instruments)


def test_a_killed_run_resumes_to_the_same_weights(instruments, tmp_path):
    settings = SMALL | {"steps": 60, "validate_every": 5}
    options = [*OPTIONS, "--steps", 60, "--set", "validate_every=5"]
    line = command("train", "tinysol", "--data", instruments, "--out", tmp_path / "a", *options)
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "a/checkpoints/last.ckpt").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    with pytest.raises(HandfulError, match="unfinished run with steps = 60"):
        handful.train("tinysol", data=instruments, out=tmp_path / "a", **settings | {"steps": 9})
    # In fresh processes too: other thread counts round differently, and training magnifies that.
    for name in "ab":
        run("train", "tinysol", "--data", instruments, "--out", tmp_path / name, *options)
    history = json.loads((tmp_path / "a/summary.json").read_text())["history"]
    assert [figures["step"] for figures in history] == list(range(0, 61, 5))
    torch.testing.assert_close(weights(tmp_path / "a"), weights(tmp_path / "b"), atol=1e-4, rtol=0)


TWO_PROCESSES = """
import sys, handful
from handful.training.recipes.tinysol import TutorialLearner

loss = TutorialLearner.loss

def logged(learner, batch):
    with open(f"{sys.argv[2]}-{learner.global_rank}.txt", "a") as file:
        print(float(batch.query.sum()), float(next(learner.parameters()).sum()), file=file)
    return loss(learner, batch)

TutorialLearner.loss = logged
handful.train("tinysol", data=sys.argv[1], out=sys.argv[2], steps=3, devices=2, **%r)
"""


def test_two_processes_draw_different_episodes_and_share_their_weights(instruments, tmp_path):
    script = write(tmp_path / "two.py", (TWO_PROCESSES % SMALL).encode())
    subprocess.run([sys.executable, script, instruments, tmp_path / "run"], check=True, timeout=300)
    first, second = ((tmp_path / f"run-{rank}.txt").read_text().split() for rank in (0, 1))
    assert len({*first[::2], *second[::2]}) == 6
    assert first[1::2] == second[1::2]
    assert len(set(first[1::2])) == 3
    assert handful.embed(instruments / "a", encoder=tmp_path / "run").shape == (8, 512)


@pytest.mark.parametrize("start", ["sound", "scratch"])
def test_sounds_is_compared_with_the_shipped_encoder(instruments, tmp_path, start):
    settings = SMALL | {"steps": 6, "batch_size": 16, "start": start, "validation_episodes": 50}
    result = handful.train("sounds", data=instruments, out=tmp_path, **settings)
    verdict = result.verdict
    assert not set(verdict["train_classes"]) & set(verdict["validation_classes"])
    assert ("It beat" in verdict["message"]) == verdict["beat_default"]
    assert handful.embed(instruments / "a", encoder=result).shape == (8, 768)
    again = handful.train(
        "sounds",
        data=instruments,
        out=tmp_path / "again",
        **settings | {"start": result.folder, "steps": 1},
    )
    assert again.history[0]["accuracy"] == pytest.approx(result.accuracy, abs=0.03)
    if start == "sound":
        assert result.history[0]["accuracy"] == pytest.approx(verdict["default_accuracy"], abs=0.03)


@pytest.mark.parametrize(
    ("recipe", "settings", "cause"),
    [
        ("guess", {}, "no recipe"),
        ("sounds", {"stepz": 1}, "no setting 'stepz'"),
        ("sounds", {"steps": -1}, "steps = -1"),
        ("sounds", {"shot": 8}, "too few examples"),
        ("sounds", {"validation_classes": list("abcdef")}, "too few classes"),
        ("sounds", {"validation_classes": ["a", "z"]}, "no class 'z'"),
        ("sounds", {"train_classes": list("abc"), "validation_classes": list("cd")}, "overlap"),
        ("tinysol", {"way": 6}, "needs 6 classes"),
        ("tinysol", {"learning_rate": 1e30, "steps": 20}, "diverged"),
        ("sound-corpus", None, "fetch-sound-materials"),
    ],
)
def test_a_hopeless_run_stops_early_with_its_cause(instruments, tmp_path, recipe, settings, cause):
    given = {} if settings is None else SMALL | settings
    with pytest.raises(HandfulError, match=cause):
        handful.train(recipe, data=instruments, out=tmp_path / "run", **given)
    assert tree(tmp_path) == {}


def test_a_folder_in_use_is_left_alone(instruments, tmp_path):
    write(tmp_path / "notes.txt", b"mine")
    with pytest.raises(HandfulError, match="not empty"):
        handful.train("sounds", data=instruments, out=tmp_path)
    assert tree(tmp_path) == {"notes.txt": b"mine"}
