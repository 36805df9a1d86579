"""A training run and its folder."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from handful.errors import HandfulError, cause
from handful.files import PathLike, user_path, write_text
from handful.training.recipes import choose_recipe
from handful.training.settings import MACHINE_SETTINGS, Settings, resolve
from handful.training.trainer import LAST, fit

CONFIG, SUMMARY = "config.json", "summary.json"

SCRATCH, _LOCK = "decoded", ".lock"


@dataclass(frozen=True)
class Run:
    """A finished run. It can be given as `encoder=` or, from a drum recipe, as `model=`."""

    folder: str
    best_step: int
    accuracy: float
    history: list[dict[str, float]]
    verdict: dict[str, Any]
    skipped: dict[str, str]
    objective: str
    option: str

    @property
    def figures(self) -> dict[str, float]:
        """The validation figures of the step that was exported."""
        return next(figures for figures in self.history if figures["step"] == self.best_step)

    def __fspath__(self) -> str:
        return self.folder


def is_first_process() -> bool:
    """Lightning starts the same program again for each further device."""
    return os.environ.get("RANK", os.environ.get("LOCAL_RANK", "0")) == "0"


def data_source(data: PathLike) -> str:
    """A path that holds from any working folder, or the name of a data set to download."""
    path = user_path(data)
    return str(path.resolve()) if path.exists() else os.fspath(data)


def run_config(recipe: str, data: str, settings: Settings) -> dict[str, Any]:
    return {"recipe": recipe, "data": data, "settings": settings.model_dump(mode="json")}


def train(
    recipe: str, *, data: PathLike, out: PathLike, config: PathLike | None = None, **settings: Any
) -> Run:
    """Trains by a recipe into the folder `out`. The same call again resumes an unfinished run.

    `config` is a TOML or JSON file of settings, which the keyword arguments override.

    Example:
        run = handful.train("sounds", data="my-sounds/", out="runs/mine", steps=300)
        kit = handful.teach("examples/", encoder=run)
    """
    learner_type = choose_recipe(recipe)
    resolved = resolve(learner_type.settings_type, config, settings)
    folder, source = user_path(out), data_source(data)
    plan = run_config(recipe, source, resolved)
    first = is_first_process()
    with _claimed(folder, plan) if first else contextlib.nullcontext():
        torch.manual_seed(resolved.seed)
        learner = learner_type(resolved, source, folder / SCRATCH)
        history = fit(learner, folder)
        if first:
            learner.export(folder)
        best = max(history, key=lambda figures: figures[learner.objective])
        verdict = learner.verdict(folder) if first else {}
        run = Run(
            str(folder),
            int(best["step"]),
            best["accuracy"],
            history,
            verdict,
            learner.skipped,
            learner.objective,
            learner.option,
        )
        if first:
            write_text(folder / SUMMARY, json.dumps(asdict(run), indent=1))
            shutil.rmtree(folder / SCRATCH, ignore_errors=True)
    return run


@contextlib.contextmanager
def _claimed(folder: Path, plan: dict[str, Any]) -> Iterator[None]:
    """A new or empty folder, or this same run left unfinished."""
    try:
        new = _check_free(folder, plan)
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout as error:
        raise HandfulError(f"another process is training in {folder}") from error
    except OSError as error:
        raise HandfulError(f"cannot use {folder}: {cause(error)}") from error
    try:
        with lock:
            write_text(folder / CONFIG, json.dumps(plan, indent=1))
            yield
    except HandfulError:
        # A run that saved no progress must not block the corrected command.
        if new and not (folder / LAST).exists():
            shutil.rmtree(folder, ignore_errors=True)
        raise


def _check_free(folder: Path, plan: dict[str, Any]) -> bool:
    """Whether the run is new. Raises if the folder belongs to something else."""
    if not folder.exists() or not any(folder.iterdir()):
        return True
    if (folder / SUMMARY).exists():
        raise HandfulError(f"{folder} already holds a finished run. Choose another folder.")
    try:
        earlier = _essentials(json.loads((folder / CONFIG).read_bytes()))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise HandfulError(f"{folder} is not empty, and is no run. Choose another.") from error
    now = _essentials(plan)
    if changed := [f"{k} = {earlier.get(k)!r}" for k in now if now[k] != earlier.get(k)]:
        raise HandfulError(
            f"{folder} holds an unfinished run with {', '.join(changed)}. "
            "Repeat its settings to resume it, or choose another folder."
        )
    return False


def _essentials(plan: dict[str, Any]) -> dict[str, Any]:
    settings = {k: v for k, v in dict(plan["settings"]).items() if k not in MACHINE_SETTINGS}
    return {"recipe": plan["recipe"], "data": plan["data"], **settings}
