"""Narrowing a sweep's runs down, with the reason why each one left."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from handful.errors import HandfulError
from handful.training.sweeps.trials import Trial

PRESETS = {"reference": ("12:accuracy", "4:offset_error")}

# They describe a run, and are no measure of how good it is.
_NOT_SCORES = ("step", "seconds", "chance", "hit_rate", "offset_spread")
_ALIASES = {"hit_accuracy": "accuracy", "offset": "offset_error", "velocity": "velocity_error"}
# Drummers fill about 13% of the grid, and stray about 0.2 steps from it.
_MOST_HITS, _FEWEST_HITS, _LEAST_SPREAD = 0.4, 0.02, 0.01
_LEAST_LEAD = 0.05


@dataclass(frozen=True)
class Stage:
    """`left` has the runs that left at this stage, each with the reason."""

    title: str
    kept: list[str]
    left: dict[str, str]


def degeneracy(figures: dict[str, float]) -> str | None:
    if "hit_rate" in figures:
        if figures["hit_rate"] > _MOST_HITS:
            return f"it hits nearly everything ({figures['hit_rate']:.0%} of the grid)"
        if figures["hit_rate"] < _FEWEST_HITS:
            return f"it is nearly silent ({figures['hit_rate']:.1%} of the grid)"
        if figures["offset_spread"] < _LEAST_SPREAD:
            return "its offsets do not vary"
    chance = figures.get("chance")
    if chance and figures["accuracy"] < chance + _LEAST_LEAD * (1 - chance):
        return f"its accuracy is no better than chance ({chance:.0%})"
    return None


def cuts(
    keep: Sequence[str], preset: str | None, objective: str, trials: Sequence[Trial]
) -> list[tuple[int, str]]:
    if preset is not None and (keep or preset not in PRESETS):
        raise HandfulError(f"give stages to keep, or a preset: {', '.join(PRESETS)}")
    usual = ("4:accuracy",) if objective == "accuracy" else (f"12:{objective}", "4:accuracy")
    known = {name for trial in trials for name in trial.figures}
    return [_cut(stage, known) for stage in keep or PRESETS.get(preset or "", usual)]


def _cut(stage: str, known: set[str]) -> tuple[int, str]:
    if not (found := re.fullmatch(r"\s*([1-9]\d{0,5})\s*[:= ]\s*(.+?)\s*", stage)):
        raise HandfulError(f"a stage is a number and a metric, such as 12:f1, not {stage!r}")
    metric = re.sub(r"^val(idation)?_", "", re.sub(r"[\s/-]+", "_", found[2].lower()))
    metric = _ALIASES.get(metric, metric)
    if "loss" in metric:
        raise HandfulError(
            f"runs cannot be ranked by {metric}: a loss depends on each run's own weights, so one "
            "with a low multiplier looks good even if it hits every drum. Rank by an unweighted "
            "figure, such as accuracy, f1 or offset_error."
        )
    if metric.startswith(("test", "train")):
        raise HandfulError("runs are ranked on validation figures alone, so that the test is fair")
    scores = sorted(name for name in known if name not in _NOT_SCORES and "loss" not in name)
    if known and metric not in scores:
        raise HandfulError(f"no metric {metric!r}. These runs have: {', '.join(scores)}.")
    return int(found[1]), metric


def funnel(trials: Sequence[Trial], stages: Sequence[tuple[int, str]]) -> list[Stage]:
    running, passed = list(trials), [Stage("all runs", [trial.name for trial in trials], {})]

    def narrow(title: str, reasons: dict[str, str | None]) -> None:
        running[:] = [trial for trial in running if not reasons.get(trial.name)]
        left = {name: why for name, why in reasons.items() if why}
        passed.append(Stage(title, [trial.name for trial in running], left))

    narrow("finished", {trial.name: _why_unfinished(trial) for trial in running})
    narrow("not degenerate", {trial.name: degeneracy(trial.figures) for trial in running})
    for count, metric in stages:
        sign = 1 if metric.endswith("error") else -1
        running.sort(key=lambda trial: sign * trial.figures[metric])
        beyond = enumerate(running[count:], count + 1)
        narrow(
            f"top {count} by {metric}",
            {
                t.name: f"number {place} by {metric} ({t.figures[metric]:.3f})"
                for place, t in beyond
            },
        )
    return passed


def _why_unfinished(trial: Trial) -> str | None:
    if trial.state == "pruned":
        flaw = degeneracy(trial.figures)
        return f"pruned at step {int(trial.history[-1]['step'])}" + (f"; {flaw}" if flaw else "")
    return {"finished": None, "failed": trial.error}.get(trial.state, "it has not finished")
