"""The 39-run sweep of `tap2drum`, with and without pruning, and what selection makes of it."""

import json
import resource
from pathlib import Path

from common import heading, parser, row

import handful

SELECTIONS = {
    "the default": {},
    "the reference's funnel": {"preset": "reference"},
    "the default, retrained for 12,000 steps": {"retrain": True, "steps": 12_000},
}


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def swept(archive, folder, prune):
    """With the processor time that it took, which is kept so that a finished sweep is not rerun."""
    clock, started = folder.with_suffix(".json"), processor_seconds()
    options = {"trials": 39, "steps": 1500, "sampler": "random", "prune": prune}
    done = handful.sweep("tap2drum", data=archive, out=folder, **options)
    if not clock.exists():
        clock.write_text(json.dumps(processor_seconds() - started))
    return done, json.loads(clock.read_text())


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="where the sweeps are kept")
    options = arguments.parse_args()
    archive = options.data / "groove-v1.0.0-midionly.zip"
    heading("sweep", "processor seconds", "finished", "best validation F1", "run")
    for name in ("pruned", "unpruned"):
        done, seconds = swept(archive, options.out / name, name == "pruned")
        finished = [trial for trial in done.trials if trial.state == "finished"]
        row(name, round(seconds), len(finished), f"{done.best.figures['f1']:.3f}", done.best.name)

    ranked = sorted(finished, key=lambda trial: -trial.figures["f1"])
    lowest = min(finished, key=lambda trial: min(past["loss"] for past in trial.history))
    print(
        f"\nThe lowest weighted loss is {lowest.name}'s, with a multiplier of "
        f"{lowest.settings['loss_multiplier']:.3f}. By F1 ({lowest.figures['f1']:.3f}) it is "
        f"number {ranked.index(lowest) + 1} of {len(ranked)}."
    )

    heading("selection", "winner", "step", "test F1", "test hit accuracy")
    for title, choice in SELECTIONS.items():
        winner = handful.select(done, **choice).finalists[0]
        row(
            title,
            winner.name,
            winner.step,
            f"{winner.test['f1']:.3f}",
            f"{100 * winner.test['accuracy']:.1f}",
        )
