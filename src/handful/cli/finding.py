"""The command that finds taught sounds in recordings."""

import enum
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import handful
from handful import progress
from handful.cli import options
from handful.cli.output import Format, Rows, check_output, counted, finish, say
from handful.errors import HandfulError, UnreadableError
from handful.files import check_not_input

if TYPE_CHECKING:
    from handful.fewshot.finding.events import Event, Events
    from handful.media.items import Item

_NAME = "{name}"


class EventFormat(enum.StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"
    labels = "labels"


def find(
    kit: options.Kit,
    paths: Annotated[
        list[str], Argument(metavar="RECORDING...", help="Audio files, folders or zip files.")
    ],
    out: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="Save as Audacity labels (.txt), .csv, .jsonl or .mid. "
            "With {name} in it, each recording gets a file of its own.",
        ),
    ] = None,
    form: Annotated[
        EventFormat | None,
        Option("--format", case_sensitive=False, help="How to print. Without -o, as a table."),
    ] = None,
    sensitivity: Annotated[
        float, Option(help="From 0 to 1. Higher finds more events, and more false ones.")
    ] = 0.5,
    note: Annotated[
        list[str] | None,
        Option(metavar="CLASS=NOTE", help="A class's MIDI note: boom=36, or boom=kick."),
    ] = None,
    bpm: Annotated[float | None, Option(help="The tempo that the MIDI file states.")] = None,
    clips: Annotated[
        Path | None, Option(help="Also write one WAV per event here, in a folder per class.")
    ] = None,
    report: options.Report = None,
) -> None:
    """Find a classifier's sounds in long recordings, or turn beatboxing into MIDI."""
    from handful.fewshot.finding.events import Events, least_confidence

    least_confidence(sensitivity)
    check_output(report, options.PAGE_SUFFIXES)
    if clips and clips.exists() and not clips.is_dir():
        raise HandfulError(f"{clips} is not a folder")
    classifier, items = handful.load(kit, lazy=True), options.found_items(paths, "sound")
    notes = _notes(note or [], classifier.classes, out, bpm)
    targets = _targets(out, items) if out else {}
    for target in {*targets.values(), *([report] if report else [])}:
        _check_is_no_input(target, kit, items, classifier)
    streams = [classifier.stream_events(item, sensitivity=sensitivity) for item in items]

    show = _printer(form or (None if out else EventFormat.table), classifier.classes, len(items))
    events, sizes = Events(), Counter[str]()
    for item, stream in zip(items, streams, strict=True):
        own = []
        try:
            for event in stream:
                show(event)
                own.append(event)
        except UnreadableError as error:
            say(f"{item.name}: {error}")
            events.skipped[item.name] = str(error)
            continue
        sizes.update(event.label for event in own)
        events.recordings.append(item)
        events += own if out or clips or report else []
    if events.recordings:
        listed = ", ".join(f"{sizes[label]:,} {label}" for label in classifier.classes)
        say(f"Found {counted(sizes.total(), 'event')}: {listed}.")
        _save(events, targets, notes, bpm)
        _illustrate(events, clips, report, classifier)
    finish(len(events.recordings), len(items) - len(events.recordings))


def _notes(
    pairs: list[str], classes: list[str], out: Path | None, bpm: float | None
) -> dict[str, int]:
    from handful.library.event_files import MIDI_SUFFIXES, check_format
    from handful.media.drum_notes import drum_notes

    if not out or check_format(out, bpm) not in MIDI_SUFFIXES:
        if pairs or bpm is not None:
            raise HandfulError("--note and --bpm are for MIDI: add -o events.mid")
        return {}
    chosen = {}
    for pair in pairs:
        label, _, chosen[label] = pair.rpartition("=")
        if label.casefold() not in map(str.casefold, classes):
            raise HandfulError(
                f"--note takes CLASS=NOTE, not {pair!r}. The classes are: {', '.join(classes)}."
            )
    return drum_notes(classes, chosen)


def _targets(out: Path, items: "list[Item]") -> "dict[Item, Path]":
    from handful.library.event_files import ONE_RECORDING_SUFFIXES

    targets = {item: Path(str(out).replace(_NAME, PurePath(item.name).stem)) for item in items}
    if _NAME in str(out):
        [(path, count)] = Counter(str(path).casefold() for path in targets.values()).most_common(1)
        if count > 1:
            raise HandfulError(f"{count} recordings of one name would share {path}")
    elif len(items) > 1 and out.suffix.lower() in ONE_RECORDING_SUFFIXES:
        raise HandfulError(
            f"a {out.suffix} file holds the events of one recording, and there are {len(items)}. "
            f"Use -o '{out.with_stem(_NAME)}' for a file each, or a .csv for all."
        )
    return targets


def _check_is_no_input(
    target: Path, kit: Path, items: "list[Item]", classifier: "handful.Classifier"
) -> None:
    from handful.media.passages import holds_marks_of

    check_output(target, (target.suffix.lower(),))
    if not target.exists():
        return
    check_not_input(target, [kit, *(item.path for item in items if item.path)])
    if holds_marks_of(target, classifier.examples):
        raise HandfulError(f"{target} holds the marks that {kit} learnt from. Choose another name.")


def _printer(form: EventFormat | None, classes: list[str], count: int) -> "Callable[[Event], None]":
    from handful.library.event_files import FIELDS, label_line, record

    if form is None:
        return lambda event: None
    if form is EventFormat.labels:
        if count > 1:
            raise HandfulError("labels belong to one recording. Use -o '{name}.txt' for several.")
        return lambda event: progress.write(label_line(event), sys.stdout)
    width = min(30, max(map(len, ["label", *classes])))

    def line(start: str, end: str, label: str, sure: str, source: str) -> str:
        return f"{start:>9}  {end:>9}  {label:{width}}  {sure:>4}" + f"  {source}" * (count > 1)

    rows = Rows(Format(form), FIELDS, line("start", "end", "label", "sure", "source"))
    return lambda e: rows.write(
        record(e), line(f"{e.start:.3f}", f"{e.end:.3f}", e.label, f"{e.confidence:.0%}", e.source)
    )


def _save(
    events: "Events", targets: "dict[Item, Path]", notes: dict[str, int], bpm: float | None
) -> None:
    from handful.fewshot.finding.events import by_recording
    from handful.library.event_files import save_events

    files: dict[Path, list[Event]] = {}
    for item, own in by_recording(events).items() if targets else ():
        files.setdefault(targets[item], []).extend(own)
    for path, own in files.items():
        save_events(own, path, notes=notes, bpm=bpm)
        say(f"Wrote {path}.")


def _illustrate(
    events: "Events", clips: Path | None, report: Path | None, classifier: "handful.Classifier"
) -> None:
    if clips:
        from handful.library.event_files import save_clips

        say(f"Wrote {counted(len(save_clips(events, clips)), 'clip')} to {clips}.")
    if report:
        from handful.reports.events import report_events

        report_events(events, report, classifier=classifier)
        say(f"Wrote {report}. It holds audio of the recordings.")
