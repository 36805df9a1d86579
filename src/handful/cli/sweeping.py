"""Commands that search a recipe's settings and choose the best model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import handful
from handful.cli import options
from handful.cli.output import NOTHING_DONE, SOME_FAILED, counted, say, show, show_table


def sweep(
    recipe: Annotated[str, Argument(help=options.RECIPE_HELP)],
    data: Annotated[str, Option(help=options.DATA_HELP)],
    out: Annotated[Path, Option("--out", "-o", help="The sweep's folder.")],
    trials: Annotated[int | None, Option(help="How many in all.", show_default="20")] = None,
    minutes: Annotated[float | None, Option(help="Start no trial after this long.")] = None,
    steps: Annotated[int | None, Option(help="Updates per trial.")] = None,
    seed: Annotated[int | None, Option(help="Fixes the draws and the training.")] = None,
    space: Annotated[Path | None, Option(help="A TOML or JSON file of what to search.")] = None,
    changes: options.Changes = None,
    sampler: Annotated[str, Option(help="tpe or random.")] = "tpe",
    prune: Annotated[bool, Option(help="Stop the trials that lag behind.")] = True,
    after: Annotated[Path | None, Option(help="An earlier sweep, for --fix.")] = None,
    fix: Annotated[
        list[str] | None, Option(metavar="NAME", help="Keep what the earlier sweep found.")
    ] = None,
    storage: options.Storage = None,
    name: Annotated[str | None, Option(help="The study's name.", show_default="RECIPE")] = None,
) -> None:
    """Train a recipe with many settings. The same command again resumes a stopped sweep."""
    done = handful.sweep(
        recipe,
        data=data,
        out=out,
        trials=trials,
        minutes=minutes,
        space=space,
        sampler=sampler.lower(),
        prune=prune,
        after=after,
        fix=fix or (),
        storage=storage,
        name=name,
        **options.settings(changes, handful.sweep, steps=steps, seed=seed),
    )
    states = [trial.state for trial in done.trials]
    tally = ", ".join(f"{states.count(state)} {state}" for state in dict.fromkeys(states))
    show(f"{counted(len(states), 'trial')}: {tally}.")
    if (best := done.best) is None:
        say("No trial finished.")
        raise Exit(NOTHING_DONE)
    reached = best.figures[done.objective]
    show(f"The best is {best.name}, with validation {done.objective} {reached:.3f}:")
    show_table(
        [
            ("", key, f"{value:.3g}" if isinstance(value, float) else str(value))
            for key, value in best.settings.items()
        ]
    )
    show(f"Choose and export a model with: handful select {out}")


def select(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder of a sweep.")],
    keep: Annotated[
        list[str] | None, Option(metavar="N:METRIC", help="One stage, such as 12:f1. Repeatable.")
    ] = None,
    preset: Annotated[
        str | None, Option(help="'reference' is 12:accuracy, then 4:offset_error.")
    ] = None,
    epoch: Annotated[
        str, Option(help="How to choose each one's step: loss, gap or best.")
    ] = "loss",
    smoothing: Annotated[float, Option(help="The moving average's memory, from 0 to 1.")] = 0.6,
    retrain: Annotated[bool, Option("--retrain", help="Train the finalists again.")] = False,
    steps: Annotated[int | None, Option(help="Updates when retraining.")] = None,
    test: Annotated[
        str | None, Option(help="Labelled data to test encoders on. Drums have their own split.")
    ] = None,
    storage: options.Storage = None,
) -> None:
    """Narrow a sweep down to one model, export it, and write DIR/report.html."""
    chosen = handful.select(
        folder,
        keep=keep or (),
        preset=preset,
        epoch=epoch,
        smoothing=smoothing,
        retrain=retrain,
        steps=steps,
        test=test,
        storage=storage,
    )
    show_table([("stage", "runs left"), *((s.title, str(len(s.kept))) for s in chosen.stages)])
    if chosen.winner is None:
        say(f"No run survived. {chosen.report} says why.")
        raise Exit(SOME_FAILED)
    names = list(dict.fromkeys([chosen.objective, "accuracy"]))
    rows = [
        ["finalist", "step", *(f"{side} {n}" for side in ("validation", "test") for n in names)]
    ]
    for finalist in chosen.finalists:
        sides = (finalist.validation, finalist.test)
        figures = (f"{side[n]:.3f}" if n in side else "-" for side in sides for n in names)
        rows.append([finalist.name, str(finalist.step), *figures])
    show()
    show_table(rows)
    show()
    show(f"The winner is {chosen.winner}. Use it with: {chosen.option} {folder}")
    say(f"Wrote {chosen.report}, and the same decisions in {chosen.decisions}.")
