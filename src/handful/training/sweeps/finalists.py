"""The runs that survive the funnel: their weights, their chosen step and their test figures."""

import hashlib
import json
import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path

import torch

from handful.errors import HandfulError
from handful.fewshot.evaluation import evaluate
from handful.files import PathLike, write_text
from handful.training.learner import Learner
from handful.training.run import data_source
from handful.training.settings import Settings
from handful.training.sweeps.collecting import collect
from handful.training.sweeps.study import RUNS, Plan, connected
from handful.training.sweeps.trials import Trial, train_run
from handful.training.trainer import History, kept_checkpoint, load_weights

log = logging.getLogger(__name__)

RETRAINED, TESTED = "retrained", "tested.json"

_CLOSE_VALIDATIONS = 40


@dataclass(frozen=True)
class Finalist:
    """`validation` and `test` are its figures at `step`, which `rule` chose."""

    name: str
    step: int
    rule: str
    validation: dict[str, float]
    test: dict[str, float]
    checkpoint: str


@dataclass(frozen=True)
class Tracked:
    """A run with its history, and the folder of its checkpoints."""

    name: str
    settings: Settings
    history: History
    folder: Path

    @property
    def saved(self) -> list[int]:
        steps = (int(figures["step"]) for figures in self.history)
        return [step for step in steps if (self.folder / kept_checkpoint(step)).exists()]


def as_swept(trial: Trial, plan: Plan, sweep: Path, storage: str | None) -> Tracked:
    run = Tracked(
        trial.name, plan.settings(trial.settings), trial.history, sweep / RUNS / trial.name
    )
    if not run.saved and plan.storage:
        with connected(sweep, plan, storage) as database:
            collect(database, plan.name, trial.number, run.folder)
    return run


def retrained(trial: Trial, plan: Plan, sweep: Path, steps: int | None) -> Tracked:
    """From the start, validated and saved four times as often. It resumes, and is done once."""
    swept = plan.settings(trial.settings)
    steps = steps or swept.steps
    changes = {"steps": steps, "validate_every": max(1, steps // _CLOSE_VALIDATIONS)}
    settings, folder = swept.model_copy(update=changes), sweep / RETRAINED / f"{trial.name}-{steps}"
    log.info("Retraining %s.", trial.name)
    return Tracked(
        trial.name, settings, train_run(plan, settings, sweep, folder, lambda _: False), folder
    )


def restored(run: Tracked, step: int, plan: Plan, sweep: Path) -> Learner:
    torch.manual_seed(run.settings.seed)
    learner = plan.learner(run.settings, sweep)
    load_weights(learner, run.folder / kept_checkpoint(step))
    return learner


class TestLedger:
    """Remembers each model's test figures, so that choosing again never scores one twice."""

    def __init__(self, sweep: Path, data: PathLike | None) -> None:
        self._file, self._data = sweep / TESTED, data
        try:
            self._known = json.loads(self._file.read_bytes()) if self._file.exists() else {}
        except ValueError as error:
            raise HandfulError(f"{self._file} is damaged. Delete it to score again.") from error

    def __len__(self) -> int:
        return sum(map(bool, self._known.values()))

    def figures(self, learner: Learner, checkpoint: Path) -> dict[str, float]:
        source = data_source(self._data) if self._data else ""
        key = hashlib.sha256(checkpoint.read_bytes() + ascii(source).encode()).hexdigest()[:16]
        if key not in self._known:
            with torch.no_grad():
                self._known[key] = self._episodes(learner) if source else learner.test_figures()
            write_text(self._file, json.dumps(self._known, indent=1))
        return dict(self._known[key])

    def _episodes(self, learner: Learner) -> dict[str, float]:
        assert self._data is not None
        with tempfile.TemporaryDirectory() as scratch:
            learner.export(Path(scratch))
            return {"accuracy": evaluate(self._data, encoder=scratch).accuracy}
