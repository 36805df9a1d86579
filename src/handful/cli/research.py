"""Commands that measure and train encoders."""

import enum
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import handful
from handful.cli import options
from handful.cli.output import check_output, counted, finish, say, show, show_table
from handful.errors import HandfulError

if TYPE_CHECKING:
    from handful.fewshot.results import Evaluation

_WIDEST_MATRIX = 24


class Summary(enum.StrEnum):
    table = "table"
    json = "json"


def evaluate(
    data: options.Labelled,
    way: Annotated[int | None, Option(help="Classes per episode.", show_default="all")] = None,
    shot: Annotated[int, Option(help="Examples per class.")] = 5,
    queries: Annotated[int, Option(help="Queries per class, at most.")] = 15,
    episodes: Annotated[int, Option(help="How many to draw.")] = 100,
    seed: Annotated[int, Option(help="The same seed draws the same episodes.")] = 0,
    encoder: Annotated[
        list[str] | None, Option(help=f"{options.ENCODER_HELP} Repeat it to compare.")
    ] = None,
    method: Annotated[
        list[str] | None, Option(help=f"{options.METHOD_HELP} Repeat it, or say 'all', to compare.")
    ] = None,
    group: Annotated[
        str | None,
        Option(help="A regular expression. Files whose names match alike stay on one side."),
    ] = None,
    depth: options.Depth = None,
    export: Annotated[Path | None, Option(help="Write the episodes here, as JSON Lines.")] = None,
    form: Annotated[Summary, Option("--format", help="How to print.")] = Summary.table,
    report: options.Report = None,
    model: options.Model = None,
    split: Annotated[str, Option(help="With --model: train, validation or test.")] = "test",
) -> None:
    """Measure few-shot accuracy over seeded episodes or, with --model, a drummer."""
    from handful.fewshot.methods import METHODS

    if model is not None:
        if report or export or encoder or method:
            raise HandfulError("--model takes only --split, --seed and --format")
        return _evaluate_drummer(data, model, split, seed, form)
    check_output(report, options.PAGE_SUFFIXES)
    check_output(export, (".jsonl", ".json"))
    names = [name.strip() for given in method or [] for name in given.split(",")]
    evaluation = handful.evaluate(
        data,
        way=way,
        shot=shot,
        queries=queries,
        episodes=episodes,
        seed=seed,
        encoder=encoder,
        method=list(METHODS) if names == ["all"] else names,
        group=group,
        depth=depth,
    )
    if form is Summary.json:
        show(json.dumps(evaluation.as_dict()))
    else:
        _show_evaluation(evaluation)
    if export:
        evaluation.export_episodes(export)
    if report:
        handful.report_evaluation(evaluation, report)
        say(f"Wrote {report}. It holds previews of the inputs.")
    return finish(len(evaluation.examples), len(evaluation.skipped))


def _evaluate_drummer(data: str, model: str, split: str, seed: int, form: Summary) -> None:
    scores = handful.evaluate_groove(data, model=model, split=split, seed=seed)
    if form is Summary.json:
        show(json.dumps(scores.systems["model"] | asdict(scores)))
    else:
        show(f"{scores.model} on {counted(scores.windows, 'window')} of the {split} split:")
        for title, table in (("system", scores.systems), ("F1 by voice", scores.voices)):
            heading = [name.replace("accuracy", "hit accuracy") for name in table["model"]]
            rows = [[name, *(f"{x:.3f}" for x in row.values())] for name, row in table.items()]
            show()
            show_table([[title, *(name.replace("_", " ") for name in heading)], *rows])
    finish(scores.windows, len(scores.skipped))


def _show_evaluation(evaluation: "Evaluation") -> None:
    show(evaluation.protocol)
    show()
    show_table(evaluation.table())
    first, classes = evaluation.results[0], evaluation.classes
    matrix = len(classes) <= _WIDEST_MATRIX
    show()
    show(f"By class, for {first.encoder} with {first.method}" + matrix * ", and the answers given:")
    rows = [["", "class", "accuracy", *(str(n + 1) for n in range(len(classes) * matrix))]]
    for number, (label, counts) in enumerate(zip(classes, first.confusion, strict=True), 1):
        accuracy = f"{first.per_class[label]:.1%}" if label in first.per_class else "-"
        rows.append([str(number), label, accuracy, *(str(n or ".") for n in counts * matrix)])
    show_table(rows)


def train(
    recipe: Annotated[str, Argument(help=options.RECIPE_HELP)],
    data: Annotated[str, Option(help=options.DATA_HELP)],
    out: Annotated[Path, Option("--out", "-o", help="The run's folder.")],
    steps: Annotated[int | None, Option(help="How many updates.")] = None,
    seed: Annotated[int | None, Option(help="Fixes the start and the batches.")] = None,
    config: Annotated[Path | None, Option(help="A TOML or JSON file of settings.")] = None,
    changes: options.Changes = None,
    devices: Annotated[int | None, Option(help="How many GPUs or CPU processes.")] = None,
    profile: Annotated[bool, Option("--profile", help="Record where the time goes.")] = False,
) -> None:
    """Train an encoder or a drummer. The same command again resumes a run that was stopped."""
    settings = options.settings(
        changes, handful.train, steps=steps, seed=seed, devices=devices, profile=profile or None
    )
    run = handful.train(recipe, data=data, out=out, config=config, **settings)
    from handful.training.run import is_first_process

    if is_first_process():
        name, form = run.objective, ".1%" if run.objective == "accuracy" else ".3f"
        show(
            f"Validation {name.replace('f1', 'F1')}: {run.history[0][name]:{form}} before "
            f"training, and at best {run.figures[name]:{form}}, "
            f"after {counted(run.best_step, 'step')}."
        )
        if "message" in run.verdict:
            show(run.verdict["message"])
        show(f"Use it with: {run.option} {out}")
        finish(1, len(run.skipped))
