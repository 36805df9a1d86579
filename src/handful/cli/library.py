"""Commands that run over a library of sounds, melodies or images."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import handful
from handful.cli import options
from handful.cli.output import Format, Rows, check_output, counted, finish, say, show, show_table
from handful.errors import HandfulError

if TYPE_CHECKING:
    from handful.library.journal import Action

_EXPLAINED_AT_ONCE = 256


def classify(
    kit: options.Kit,
    paths: options.Paths,
    form: options.RowFormat = Format.table,
    report: options.Report = None,
    always_label: options.AlwaysLabel = False,
    explain: Annotated[
        bool, Option("--explain", help="Give the nearest example, and a melody's telling traits.")
    ] = False,
) -> None:
    """Label sounds, melodies or images, with a confidence, or with 'none of these'."""
    from handful.fewshot.classifier import NONE_OF_THESE

    check_output(report, options.PAGE_SUFFIXES)
    classifier = handful.load(kit, lazy=True)
    items = options.found_items(paths, classifier.kind)
    width = min(30, max(map(len, [NONE_OF_THESE, *classifier.classes])))
    columns = handful.Prediction.columns(classifier.classes) + ["nearest", "traits"] * explain
    explain |= form is Format.table and classifier.kind == "melody" and len(items) == 1
    rows = Rows(form, columns, f"{'label':{width}}  sure  source")
    kept, failed = [], 0
    predictions = classifier.stream(items, always_label=always_label)
    pairs = _explained(classifier, predictions) if explain else zip(predictions, repeat(None))
    for p, why in pairs:
        line = f"{p.label or NONE_OF_THESE:{width}}  {p.confidence:4.0%}  {p.source}"
        record = p.record()
        if explain:
            traits = [trait.text for trait in why.traits] if why else []
            record["nearest"] = why and why.nearest
            record["traits"] = "; ".join(traits) if form is Format.csv else traits
        rows.write(record, None if p.error else line)
        for reason in why.lines() if why and form is Format.table else []:
            show(f"{'':{width + 8}}{reason}")
        if p.error:
            say(f"{p.source}: {p.error}")
            failed += 1
        if report:
            # The page shows a runner-up at most, and a library's full scores are large.
            kept.append(p.with_top_scores(2))
    if report:
        handful.report_predictions(kept, report, classifier=classifier)
        say(f"Wrote {report}. It holds previews of the inputs.")
    finish(len(items) - failed, failed)


def _explained(
    classifier: "handful.Classifier", predictions: Iterator["handful.Prediction"]
) -> Iterator[tuple["handful.Prediction", "handful.Explanation | None"]]:
    """A batch at a time, whose vectors the cache has just been given."""
    while batch := list(islice(predictions, _EXPLAINED_AT_ONCE)):
        reasons = iter(classifier.explain([p.item for p in batch if p.item and p.label]))
        yield from ((p, next(reasons) if p.label else None) for p in batch)


def sort(
    into: Annotated[Path, Option(help="The folder that gets one folder per class.")],
    kit: Annotated[Path | None, Argument(metavar="KIT", help="A .handful file.")] = None,
    paths: Annotated[
        list[str] | None, Argument(metavar="PATH...", help="Files or folders.")
    ] = None,
    link: Annotated[bool, Option("--link", help="Make symbolic links, not copies.")] = False,
    move: Annotated[bool, Option("--move", help="Move the files, not copies.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", "-n", help="Only show the plan.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the latest sort.")] = False,
    always_label: options.AlwaysLabel = False,
) -> None:
    """Copy files into class folders. It never overwrites, and is safe to stop and run again."""
    from handful.library.sorting import sorting

    if (link and move) or (undo and dry_run):
        raise HandfulError(f"{'--undo and --dry-run' if undo else '--link and --move'} conflict")
    if undo:
        return _undo(into)
    if kit is None or not paths:
        raise HandfulError("give a classifier and the files: handful sort KIT PATH... --into DIR")
    action: Action = "link" if link else "move" if move else "copy"
    sizes, old, failed = Counter[str](), 0, 0
    for placed in sorting(handful.load(kit, lazy=True), paths, into, action, dry_run, always_label):
        if placed.target is None:
            say(f"{placed.source}: {placed.error}")
            failed += 1
            continue
        sizes[placed.target.parent.name] += 1
        old += not placed.new
        if dry_run and placed.new:
            show(f"{placed.source} -> {placed.target}")
    if not sizes and not failed:
        raise HandfulError(f"found nothing to sort in {', '.join(paths[:3])}")
    show_table([("folder", "files"), *((name, f"{n:,}") for name, n in sizes.most_common())])
    verb = {"copy": "Copied", "link": "Linked", "move": "Moved"}[action]
    summary = f"{f'Would {action}' if dry_run else verb} {counted(sizes.total() - old, 'file')}"
    say(f"{summary} into {into}" + (f"; {old:,} there already." if old else "."))
    if sizes.total() > old and not dry_run:
        say("To take it back, repeat the command with --undo.")
    return finish(sizes.total(), failed)


def _undo(folder: Path) -> None:
    undone = handful.undo_sort(folder)
    for name, why in undone.kept.items():
        say(f"Kept {name}: {why}")
    show(f"Took back {counted(undone.count, 'file')}.")
    finish(undone.count, len(undone.kept))


def similar(
    file: Annotated[str, Argument(help="The sound, melody or image to search by.")],
    paths: options.Paths,
    top: Annotated[int, Option(help="How many to list.")] = 20,
    form: options.RowFormat = Format.table,
    encoder: options.Encoder = None,
) -> None:
    """List the files that are most like one example."""
    matches = handful.similar(file, paths, top=top, encoder=encoder)
    rows = Rows(form, ["source", "similarity"], "similarity  source")
    for match in matches:
        rows.write(asdict(match), f"{match.similarity:10.3f}  {match.source}")
    for source, why in matches.skipped.items():
        say(f"{source}: {why}")
    finish(len(matches), len(matches.skipped))


def embed(
    paths: options.Paths,
    out: Annotated[Path, Option("--output", "-o", help="Where to save.")] = Path("vectors.npz"),
    encoder: options.Encoder = None,
) -> None:
    """Save one vector per input, as `vectors` and `sources` in a NumPy .npz file."""
    from handful.encoders.choose import kind_wanted

    check_output(out, (".npz",))
    items = options.found_items(paths, kind_wanted(encoder))
    written = handful.save_vectors(items, out, encoder=encoder)
    say(f"Wrote {counted(written, 'vector')} to {out}.")
    finish(written, len(items) - written)
