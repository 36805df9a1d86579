"""`handful.select`."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from handful.errors import HandfulError
from handful.files import PathLike, user_path, write_text
from handful.reports.page import write_page
from handful.training.learner import DivergedError, Learner
from handful.training.recipes.drumming import DrumLearner
from handful.training.sweeps import epochs, finalists
from handful.training.sweeps.evidence import drum_evidence, importances
from handful.training.sweeps.finalists import Finalist, TestLedger, Tracked
from handful.training.sweeps.funnel import Stage, cuts, funnel
from handful.training.sweeps.study import read_plan
from handful.training.sweeps.sweeping import read_sweep
from handful.training.trainer import kept_checkpoint

REPORT, DECISIONS = "report.html", "selection.json"


@dataclass(frozen=True)
class Selection:
    """`finalists` has the winner first. It can be given as `model=` or `encoder=`."""

    folder: str
    objective: str
    option: str
    stages: list[Stage]
    finalists: list[Finalist]
    winner: str | None
    report: str
    decisions: str

    def __fspath__(self) -> str:
        return self.folder


def select(
    folder: PathLike,
    *,
    keep: Sequence[str] = (),
    preset: str | None = None,
    epoch: str = "loss",
    smoothing: float = 0.6,
    retrain: bool = False,
    steps: int | None = None,
    test: PathLike | None = None,
    storage: str | None = None,
) -> Selection:
    """Chooses among a sweep's runs on validation figures, and exports the winner into its folder.

    `keep` lists the funnel's stages. `epoch` is "loss", "gap" or "best". `test` is labelled data
    for the finalists of a few-shot recipe.

    Example:
        chosen = handful.select("sweep/", keep=["12:accuracy", "4:offset_error"])
        handful.groove("taps.mid", model=chosen).save("out.mid")
    """
    if epoch not in epochs.RULES or not 0 <= smoothing < 1:
        raise HandfulError("epoch is loss, gap or best, and smoothing is from 0 to just below 1")
    if steps is not None and not (retrain and steps > 0):
        raise HandfulError("steps is a number above 0, and only for retraining")
    sweep = user_path(folder)
    plan, done = read_plan(sweep), read_sweep(sweep, storage)
    objective, ledger = done.objective, TestLedger(sweep, test)
    if test is not None and issubclass(plan.learner_type, DrumLearner):
        raise HandfulError("a drum recipe is tested on its own data's test split")
    stages = funnel(done.trials, cuts(keep, preset, objective, done.trials))

    runs, left = dict[str, Tracked](), dict[str, str]()
    chosen: dict[str, tuple[dict[str, float], str]] = {}
    for trial in (trial for trial in done.trials if trial.name in stages[-1].kept):
        try:
            run = runs[trial.name] = (
                finalists.retrained(trial, plan, sweep, steps)
                if retrain
                else finalists.as_swept(trial, plan, sweep, storage)
            )
        except DivergedError:
            left[trial.name] = "it diverged when it was retrained"
            continue
        if choice := epochs.choose_step(run.history, run.saved, objective, epoch, smoothing):
            chosen[trial.name] = choice
        else:
            left[trial.name] = (
                "every saved step is degenerate" if run.saved else "its weights are gone"
            )

    # The order is settled before the test split is read.
    order = sorted(chosen, key=lambda name: -chosen[name][0][objective])
    left |= dict.fromkeys(order[1:], f"a lower {objective} at its chosen step")
    stages.append(Stage("winner", order[:1], left))
    listed, learners = [], dict[str, Learner]()
    for name in order:
        figures, rule = chosen[name]
        step = int(figures["step"])
        learners[name] = finalists.restored(runs[name], step, plan, sweep)
        checkpoint = runs[name].folder / kept_checkpoint(step)
        tested = ledger.figures(learners[name], checkpoint)
        listed.append(
            Finalist(name, step, rule, figures, tested, checkpoint.relative_to(sweep).as_posix())
        )
    if order:
        learners[order[0]].export(sweep)

    winner, option = next(iter(order), None), plan.learner_type.option
    record: dict[str, Any] = {
        "recipe": plan.recipe,
        "objective": objective,
        "winner": winner,
        "stages": list(map(asdict, stages)),
        "finalists": list(map(asdict, listed)),
        "smoothing": smoothing,
        "retrained": retrain,
        "models_tested": len(ledger),
        "space": plan.searched,
        "fixed": plan.fixed,
        "importance": importances(done, plan),
        "runs": [{k: v for k, v in asdict(t).items() if k != "history"} for t in done.trials],
    }
    write_text(sweep / DECISIONS, json.dumps(record, indent=1))
    shown = {
        "kind": "sound",
        "histories": {name: runs[name].history[1:] for name in order},
        "curves": {name: epochs.curves(runs[name].history, objective, smoothing) for name in order},
        "drums": drum_evidence({k: v for k, v in learners.items() if isinstance(v, DrumLearner)}),
    }
    write_page("selection.html", sweep / REPORT, data=record | shown)
    files = (str(sweep / REPORT), str(sweep / DECISIONS))
    return Selection(str(sweep), objective, option, stages, listed, winner, *files)
