"""The command that turns taps into drums."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import handful
from handful.cli import options
from handful.cli.output import check_output, counted, say
from handful.errors import HandfulError

_SPARSE_TAPS_PER_BEAT = 1.3


def groove(
    taps: Annotated[str, Argument(help="A MIDI file, a recording, or text such as x..x..X.")],
    out: Annotated[Path, Option("--output", "-o", help="The MIDI file.")] = Path("groove.mid"),
    like: Annotated[Path | None, Option(help="Drum MIDI whose manner to play in.")] = None,
    style: Annotated[str | None, Option(help="rock, funk, jazz, hiphop, latin and others.")] = None,
    temperature: Annotated[
        float | None, Option(help="0 is the likeliest pattern; 1 is varied.", show_default="0.8")
    ] = None,
    seed: Annotated[int, Option(help="Another seed plays another way.")] = 0,
    variations: Annotated[int, Option(help="Write this many, as NAME-1.mid and so on.")] = 1,
    fill: Annotated[bool, Option("--fill", help="Also play between the taps.")] = False,
    tighten: Annotated[float, Option(help="From 0, as tapped, to 1, on the grid.")] = 0,
    bpm: Annotated[float | None, Option(help="Quarter notes per minute.")] = None,
    meter: Annotated[str | None, Option(help="Such as 3/4 or 6/8.")] = None,
    per_beat: Annotated[int, Option(help="Typed steps per quarter note; 3 for triplets.")] = 4,
    trim: Annotated[bool, Option("--trim", help="Drop a recording's opening silence.")] = False,
    note: Annotated[
        list[str] | None, Option(metavar="DRUM=NOTE", help="Write a drum as another note.")
    ] = None,
    audio: Annotated[Path | None, Option(help="Also render a .wav or .mp3 file.")] = None,
    kit: Annotated[Path | None, Option(help="A soundfont, or a folder of samples.")] = None,
    report: options.Report = None,
    model: options.Model = None,
) -> None:
    """Turn a tapped rhythm into a drum performance."""
    from handful.grooves.drummer import DEFAULT_TEMPERATURE

    made = handful.groove(
        taps,
        like=like,
        style=style,
        temperature=DEFAULT_TEMPERATURE if temperature is None else temperature,
        seed=seed,
        fill=fill,
        tighten=tighten,
        bpm=bpm,
        meter=meter,
        per_beat=per_beat,
        trim=trim,
        model=model,
    )
    takes = made.variations(variations)
    midis, sounds = _numbered(out, variations), _numbered(audio, variations)
    _check_outputs(made, midis, sounds, report)
    pitches = options.pairs(note, "--note")
    made.midi(pitches)  # A wrong name is refused before anything is written.
    for take, sound in zip(takes, sounds, strict=False):
        take.save_audio(sound, kit=kit)
    if report:
        handful.report_groove(takes, report, kit=kit)
    for take, midi in zip(takes, midis, strict=True):
        take.save(midi, pitches=pitches)
    files = ", ".join(str(path) for path in [*midis, *sounds, report] if path)
    played = f"{counted(len(made.hits), 'hit')} from {counted(len(made.taps), 'tap')}"
    say(f"Wrote {files}: {played}, at {made.bpm:.0f} bpm.")
    if not fill and len(made.taps) < _SPARSE_TAPS_PER_BEAT * len(made.beat_times):
        say("With --fill, the drummer also plays between your taps.")


def _numbered(path: Path | None, count: int) -> list[Path]:
    if path is None or count == 1:
        return [path] if path else []
    return [path.with_name(f"{path.stem}-{n}{path.suffix}") for n in range(1, count + 1)]


def _check_outputs(
    made: "handful.Groove", midis: list[Path], sounds: list[Path], report: Path | None
) -> None:
    pages = [report] if report else []
    kinds = ((midis, (".mid", ".midi")), (sounds, (".wav", ".mp3")), (pages, options.PAGE_SUFFIXES))
    for paths, suffixes in kinds:
        for path in paths:
            made.check_output(path)
            check_output(path, suffixes)
            if path.suffix.lower() not in suffixes:
                raise HandfulError(f"{path} should end in {' or '.join(suffixes)}")
