"""`handful.sweep`."""

import json
import logging
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock

from handful.errors import HandfulError, cause
from handful.files import PathLike, user_path
from handful.training.recipes import choose_recipe
from handful.training.run import SCRATCH, data_source
from handful.training.settings import plain_name
from handful.training.sweeps.space import Space, SpaceInput
from handful.training.sweeps.study import (
    PLAN,
    RUNS,
    Plan,
    connected,
    differences,
    new_plan,
    read_plan,
    write_plan,
)
from handful.training.sweeps.trials import Trial
from handful.training.sweeps.worker import SAMPLERS, Worker

log = logging.getLogger(__name__)

DEFAULT_TRIALS = 20


@dataclass(frozen=True)
class Sweep:
    """Every trial of the study so far, other workers' too. It can be given to `handful.select`."""

    folder: str
    objective: str
    trials: list[Trial]

    @property
    def best(self) -> Trial | None:
        finished = (trial for trial in self.trials if trial.state == "finished")
        return max(finished, key=lambda trial: trial.figures[self.objective], default=None)

    def __fspath__(self) -> str:
        return self.folder


def sweep(
    recipe: str,
    *,
    data: PathLike,
    out: PathLike,
    trials: int | None = None,
    minutes: float | None = None,
    space: SpaceInput = None,
    sampler: str = "tpe",
    prune: bool = True,
    after: PathLike | None = None,
    fix: Sequence[str] = (),
    storage: str | None = None,
    name: str | None = None,
    **settings: Any,
) -> Sweep:
    """Trains a recipe with many settings. The same call again resumes, and can add trials.

    `space` changes what is searched, and keyword `settings` are fixed. Those named in `fix` take
    their values from the best run of the sweep in the folder `after`.

    Example:
        done = handful.sweep("tap2drum", data="groove", out="sweep/", trials=39, steps=1500)
        print(done.best.name, done.best.settings)
    """
    if sampler not in SAMPLERS:
        raise HandfulError(f"the sampler is {' or '.join(SAMPLERS)}, not {sampler!r}")
    if (trials is not None and trials < 1) or (minutes is not None and not minutes > 0):
        raise HandfulError("a budget of trials or minutes must be more than 0")
    deadline = time.monotonic() + 60 * (minutes or float("inf"))
    folder = user_path(out)
    searched = Space.of(choose_recipe(recipe), space, _found(after, fix) | settings)
    wanted = new_plan(recipe, data_source(data), searched, name, storage)
    plan, first = _settled(folder, wanted), wanted.settings(searched.first())
    new = not (folder / PLAN).exists()
    try:
        (folder / RUNS).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / RUNS / ".lock"):
            plan = _settled(folder, plan)
            write_plan(folder, plan)
            # This prepares the data for every trial, and finds its faults before any has begun.
            plan.learner(first, folder)
            with connected(folder, plan, storage) as database:
                _study(database, plan, prune)
    except (HandfulError, OSError) as error:
        if new:
            _clear(folder)
        if isinstance(error, OSError):
            raise HandfulError(f"cannot use {folder}: {cause(error)}") from error
        raise
    with connected(folder, plan, storage) as database:
        study = _study(database, plan, prune)
        worker = Worker(study, database, plan, folder, sampler, first.seed)
        budget = trials or (None if minutes else DEFAULT_TRIALS)
        while worker.run_next(budget) and time.monotonic() < deadline:
            pass
        return _summary(folder, plan, study)


def read_sweep(folder: Path, storage: str | None = None) -> Sweep:
    plan = read_plan(folder)
    with connected(folder, plan, storage) as database:
        return _summary(folder, plan, _study(database, plan, prune=False))


def _summary(folder: Path, plan: Plan, study: optuna.Study) -> Sweep:
    objective = plan.learner_type.objective
    return Sweep(str(folder), objective, [Trial.of(trial, objective) for trial in study.trials])


def _study(database: optuna.storages.RDBStorage, plan: Plan, prune: bool) -> optuna.Study:
    # Successive halving saves a little more, but leaves too few finished runs to select from.
    median = optuna.pruners.MedianPruner(n_startup_trials=4, n_warmup_steps=2)
    study = optuna.create_study(
        storage=database,
        study_name=plan.name,
        direction="maximize",
        pruner=median if prune else optuna.pruners.NopPruner(),
        load_if_exists=True,
    )
    if "plan" not in study.user_attrs:
        study.set_user_attr("plan", plan.shared)
    if changed := differences(study.user_attrs["plan"], plan.shared):
        raise HandfulError(
            f"the study {plan.name!r} has {changed}. Repeat those to join it, or give another name."
        )
    return study


def _settled(folder: Path, wanted: Plan) -> Plan:
    """The plan to follow: the one wanted, as the same worker if the folder already has it."""
    if not (folder / PLAN).exists():
        if (
            folder.is_file()
            or any(path.name != RUNS for path in folder.glob("*"))
            or any(folder.glob(f"{RUNS}/[!.]*"))
        ):
            raise HandfulError(f"{folder} is not empty, and is no sweep. Choose another folder.")
        return wanted
    earlier = read_plan(folder)
    then, now = (
        p.shared | {"data": p.data, "name": p.name, "storage": p.storage} for p in (earlier, wanted)
    )
    if changed := differences(then, json.loads(json.dumps(now))):
        raise HandfulError(
            f"{folder} holds a sweep with {changed}. Repeat those to resume it, or choose another "
            "folder."
        )
    return replace(wanted, worker=earlier.worker)


def _clear(folder: Path) -> None:
    """A sweep that never began must not block the corrected command."""
    for name in (RUNS, SCRATCH):
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / PLAN).unlink(missing_ok=True)


def _found(after: PathLike | None, names: Sequence[str]) -> dict[str, Any]:
    if (after is None) != (not names):
        raise HandfulError(
            "fix names settings, and after names the sweep that found them: give both"
        )
    if after is None:
        return {}
    if (best := read_sweep(user_path(after)).best) is None:
        raise HandfulError(f"{after} has no finished run")
    if unknown := [name for name in map(plain_name, names) if name not in best.settings]:
        raise HandfulError(f"{after} did not search {unknown[0]}, but {', '.join(best.settings)}")
    found = {name: best.settings[name] for name in map(plain_name, names)}
    log.info("From %s: %s", best.name, ", ".join(f"{k} = {v}" for k, v in found.items()))
    return found
