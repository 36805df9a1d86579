"""One run of a sweep: training it, and what the study remembers of it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from optuna.trial import FrozenTrial, TrialState

from handful.files import write_text
from handful.training.run import CONFIG, run_config
from handful.training.settings import Settings
from handful.training.sweeps.study import Plan, run_name
from handful.training.trainer import History, Watcher, fit

STATES = {
    TrialState.COMPLETE: "finished",
    TrialState.PRUNED: "pruned",
    TrialState.FAIL: "failed",
    TrialState.RUNNING: "unfinished",
    TrialState.WAITING: "unfinished",
}


@dataclass(frozen=True)
class Trial:
    """`figures` are those of its best validation after training began, or empty."""

    number: int
    name: str
    state: str
    settings: dict[str, Any]
    figures: dict[str, float]
    history: History
    error: str | None

    @classmethod
    def of(cls, trial: FrozenTrial, objective: str) -> "Trial":
        history, error = trial.user_attrs.get("history", []), trial.user_attrs.get("error")
        best: dict[str, float]
        best = max(history[1:], key=lambda figures: figures[objective], default={})
        name, state = run_name(trial.number), STATES[trial.state]
        return cls(trial.number, name, state, trial.params, best, history, error)


def train_run(plan: Plan, settings: Settings, sweep: Path, run: Path, watcher: Watcher) -> History:
    """Resumes if the run has a checkpoint."""
    config = run_config(plan.recipe, plan.data, settings)
    write_text(run / CONFIG, json.dumps(config, indent=1))
    torch.manual_seed(settings.seed)
    return fit(plan.learner(settings, sweep), run, watcher)
