import json
import os
import shutil
import subprocess
import time
import uuid

import optuna
import pytest
from helpers import command, run

import handful
from handful.training.recipes import RECIPES, drumming
from handful.training.recipes.tap2drum import Tap2DrumLearner
from handful.training.sweeps.epochs import choose_step, smoothed
from handful.training.sweeps.funnel import cuts, funnel
from handful.training.sweeps.space import Space
from handful.training.sweeps.study import new_plan
from handful.training.sweeps.sweeping import read_sweep
from handful.training.sweeps.trials import Trial

TINY = {"width": 16, "layers": 1, "heads": 1, "feed_forward": 16, "optimizer": "adam", "steps": 40}
SPACE = {"learning_rate": [0.02, 0.03], "loss_multiplier": {"low": 0.4, "high": 1}}
DENSE = ["melody-dense", "--data", "riffs", "--steps", 100, "--sampler", "random"]
POSTGRES = os.environ.get("HANDFUL_TEST_POSTGRES")


@pytest.fixture(scope="module")
def finished(drum_folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    handful.sweep("tap2drum", data=drum_folder, out=out, trials=6, space=SPACE, prune=False, **TINY)
    return out


@pytest.fixture
def swept(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "sweep")


def trial(number, state="finished", **figures):
    usual = {
        "f1": 0.6,
        "accuracy": 0.9,
        "offset_error": 0.1,
        "hit_rate": 0.13,
        "offset_spread": 0.2,
    }
    figures = usual | figures | {"step": 5, "loss": 1.0}
    return Trial(number, str(number), state, {}, figures, [figures], None)


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_has_a_space_that_it_accepts(recipe):
    assert "learning_rate" in Space.of(RECIPES[recipe], None, {}).searched


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"colour": [1, 2]}, "no setting 'colour'"),
        ({"dropout": {"low": 0, "high": 2}}, "dropout = 2"),
        ({"dropout": {"min": 0, "max": 1}}, "a range such as"),
        ({"dropout": []}, "list of choices"),
        ({"steps": [10, 20]}, "cannot be searched"),
    ],
)
def test_a_bad_space_is_refused_before_anything_is_made(tmp_path, drum_folder, space, message):
    with pytest.raises(handful.HandfulError, match=message):
        handful.sweep("tap2drum", data=drum_folder, out=tmp_path / "s", space=space)
    assert not (tmp_path / "s").exists()


def test_bad_data_and_foreign_folders_are_refused_and_left_alone(tmp_path, drum_folder):
    with pytest.raises(handful.HandfulError, match="no such file"):
        handful.sweep("tap2drum", data=tmp_path / "nothing", out=tmp_path / "s")
    assert not any((tmp_path / "s").iterdir())
    (tmp_path / "s" / "runs" / "mine").mkdir(parents=True)
    with pytest.raises(handful.HandfulError, match="is no sweep"):
        handful.sweep("tap2drum", data=drum_folder, out=tmp_path / "s")
    assert (tmp_path / "s" / "runs" / "mine").exists()


def test_failures_are_recorded_and_data_is_read_once(tmp_path, drum_folder, monkeypatch):
    reads, losses, loss = [], [MemoryError, float("nan")], Tap2DrumLearner.loss
    read = drumming.DrumData

    def unlucky(self, batch):
        luck = losses.pop() if losses else 1
        if luck is MemoryError:
            raise RuntimeError("DefaultCPUAllocator: can't allocate memory")
        return loss(self, batch) * luck

    monkeypatch.setattr(drumming, "DrumData", lambda data: reads.append(data) or read(data))
    monkeypatch.setattr(Tap2DrumLearner, "loss", unlucky)
    done = handful.sweep("tap2drum", data=drum_folder, out=tmp_path, trials=3, **TINY)
    assert [t.state for t in done.trials] == ["failed", "failed", "finished"]
    assert "diverged" in done.trials[0].error
    assert "memory" in done.trials[1].error
    assert len(reads) == 1


def test_a_killed_sweep_resumes_with_nothing_lost(tmp_path):
    line = ["sweep", *DENSE, "--trials", 8, "--out", tmp_path]
    process = subprocess.Popen(command(*line), stderr=subprocess.DEVNULL)
    while not any(tmp_path.glob("runs/003-*/config.json")) and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    process.wait()
    before = read_sweep(tmp_path).trials
    after = handful.sweep(
        "melody-dense", data="riffs", out=tmp_path, trials=8, steps=100, sampler="random"
    )
    assert len(after.trials) == 8
    assert {t.state for t in after.trials} <= {"finished", "pruned"}
    assert after.trials[:3] == before[:3]
    assert after.trials[3].settings == before[3].settings
    with pytest.raises(handful.HandfulError, match="holds a sweep with settings"):
        handful.sweep("melody-dense", data="riffs", out=tmp_path, steps=50)


def test_trials_that_lag_are_pruned_and_keep_no_weights(tmp_path):
    options = {"data": "riffs", "out": tmp_path, "steps": 50, "sampler": "random"}
    done = handful.sweep("melody-dense", trials=10, **options)
    pruned = [trial for trial in done.trials if trial.state == "pruned"]
    assert pruned
    for stopped in pruned:
        assert stopped.history[-1]["step"] < 50
        assert not any((tmp_path / "runs" / stopped.name / "checkpoints").iterdir())


def test_a_second_sweep_keeps_what_the_first_found_within_its_time(finished, drum_folder, tmp_path):
    options = {"after": finished, "fix": ["loss_multiplier"], "minutes": 1e-9}
    second = handful.sweep("tap2drum", data=drum_folder, out=tmp_path, **options, **TINY)
    (config,) = tmp_path.glob("runs/*/config.json")
    used = json.loads(config.read_text())["settings"]["loss_multiplier"]
    assert used == read_sweep(finished).best.settings["loss_multiplier"]
    assert "loss_multiplier" not in second.trials[0].settings


def test_optuna_and_tensorboard_can_open_the_results(finished):
    study = optuna.load_study(study_name="tap2drum", storage=f"sqlite:///{finished}/study.db")
    assert len(study.best_trial.intermediate_values) == 10
    assert len(list(finished.glob("runs/*/tensorboard/events.*"))) == 6


def test_the_funnel_says_why_each_run_left():
    flawed = [{"hit_rate": 0.9}, {"hit_rate": 0.0}, {"offset_spread": 0.0}, {"chance": 0.9}]
    trials = [trial(n, accuracy=0.9, **flaw) for n, flaw in enumerate(flawed)]
    trials += [trial(4, "pruned"), trial(5, accuracy=0.8, offset_error=0.01), trial(6)]
    trials += [trial(7, offset_error=0.05)]
    stages = funnel(trials, cuts(["2:Hit accuracy", "1:offset_error"], None, "f1", trials))
    reasons = {name: why for stage in stages for name, why in stage.left.items()}
    expected = [
        "everything",
        "silent",
        "do not vary",
        "chance",
        "pruned",
        "3 by accuracy",
        "2 by offset",
    ]
    assert all(part in reasons[str(n)] for n, part in enumerate(expected))
    assert stages[-1].kept == ["7"]


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ("4:loss", "own weights"),
        ("4:offset_loss", "own weights"),
        ("4:test_f1", "validation"),
        ("f1", "such as"),
    ],
)
def test_unfair_rankings_are_refused(stage, message):
    with pytest.raises(handful.HandfulError, match=message):
        cuts([stage], None, "f1", [trial(0)])


def test_the_step_comes_from_smoothed_curves_and_saved_steps():
    assert smoothed([4, 1], 0.5) == [4, 2]
    held_out, training = [9, 5, 1, 4, 2, 2, 2, 3], [9, 5, 3.5, 3, 2, 1.5, 1, 0.5]
    scores = [0, 0.2, 0.5, 0.9, 0.9, 0.9, 0.9, 0.95]
    rows = enumerate(zip(held_out, training, scores, strict=True))
    history = [{"step": n, "loss": a, "train_loss": b, "accuracy": c} for n, (a, b, c) in rows]

    def step(rule, memory, saved=range(8)):
        return choose_step(history, saved, "accuracy", rule, memory)[0]["step"]

    assert [step("loss", 0), step("loss", 0.6), step("loss", 0.6, [1, 3])] == [2, 6, 3]
    assert [step("gap", 0), step("best", 0)] == [4, 7]


def test_selection_exports_the_winner_and_scores_the_test_split_once(swept, monkeypatch):
    tested, score = [], Tap2DrumLearner.test_figures
    monkeypatch.setattr(
        Tap2DrumLearner, "test_figures", lambda self: tested.append(1) or score(self)
    )
    chosen = handful.select(swept, keep=["4:f1", "2:offset_error"])
    assert handful.select(swept, keep=["4:f1", "2:offset_error"]) == chosen
    assert len(tested) == len(chosen.finalists) == 2
    assert chosen.finalists[0].test["f1"] > 0.2
    assert handful.groove("x.x.X.x.", model=chosen).hits
    record = json.loads((swept / "selection.json").read_text())
    assert record["winner"] == chosen.winner == record["stages"][-1]["kept"][0]
    assert sum(record["importance"].values()) == pytest.approx(1)


def test_retraining_tracks_the_finalists_closely(swept):
    (finalist,) = handful.select(swept, keep=["1:f1"], retrain=True, epoch="gap").finalists
    assert finalist.checkpoint.startswith("retrained/")
    assert len(list((swept / finalist.checkpoint).parent.glob("step-*"))) == 40


def test_with_no_survivor_there_is_still_a_report(tmp_path, drum_folder):
    handful.sweep(
        "tap2drum",
        data=drum_folder,
        out=tmp_path,
        trials=1,
        space={"learning_rate": [0.03]},
        loss_multiplier=0,
        **TINY,
    )
    assert "No run survived" in run("select", tmp_path, status=1).stderr
    assert "hits nearly everything" in (tmp_path / "report.html").read_text()


def test_a_few_shot_recipe_is_swept_and_tested_on_other_data(tmp_path, instruments, examples):
    options = {"trials": 2, "steps": 2, "batch_size": 8, "validation_episodes": 10, "prune": False}
    chosen = handful.select(
        handful.sweep("sounds", data=instruments, out=tmp_path, **options),
        keep=["1:accuracy"],
        test=instruments,
    )
    assert chosen.finalists[0].rule == "the lowest held-out loss"
    assert chosen.finalists[0].test["accuracy"] > 0.3
    assert handful.teach(examples, encoder=chosen).review().accuracy > 0.8


@pytest.mark.skipif(not POSTGRES, reason="HANDFUL_TEST_POSTGRES names no server")
def test_two_workers_share_a_study_and_one_collects_the_models_of_both(tmp_path):
    shared = ["sweep", *DENSE, "--trials", 8, "--no-prune", "--name", uuid.uuid4().hex]
    shared += ["--storage", POSTGRES]
    workers = [subprocess.Popen(command(*shared, "--out", tmp_path / name)) for name in "ab"]
    assert [worker.wait() for worker in workers] == [0, 0]
    own = [{path.name for path in (tmp_path / name).glob("runs/0*")} for name in "ab"]
    assert all(own) and not own[0] & own[1]
    shutil.rmtree(tmp_path / "b")
    chosen = handful.select(tmp_path / "a", keep=["20:accuracy"], storage=POSTGRES)
    assert {finalist.name for finalist in chosen.finalists} & own[1]
    assert handful.embed("1 3 5", encoder=chosen).any()


def test_a_storage_that_cannot_be_opened_is_named_without_its_password(tmp_path):
    storage = f"postgresql://someone:secret@/db?host={tmp_path}"
    with pytest.raises(handful.HandfulError, match="cannot use postgresql") as caught:
        handful.sweep("melody-dense", data="riffs", out=tmp_path / "s", storage=storage)
    assert "secret" not in str(caught.value)
    assert "secret" not in repr(new_plan("groove", "", Space({}, {}), None, storage))
