"""The demonstration: the same commands that users run, on sounds that it makes."""

from pathlib import Path
from typing import Annotated

from typer import Option

from handful.cli import drumming, finding, library, teaching
from handful.cli.output import show

_RIFF, _TAPS = "E3 E3 F3 E3 Bb3 E3 G3 F3", "x...X...x.x.X..." * 2


def demo(
    out: Annotated[Path, Option("--out", "-o", help="Where to work.")] = Path("handful-demo"),
) -> None:
    """Sort a synthesised library, find the drums in a take, judge a riff and play a groove."""
    from handful.media.demo_library import write_demo_library
    from handful.media.demo_take import write_demo_take

    examples, samples = write_demo_library(out)
    take, marks = out / "take.wav", out / "marks.txt"
    write_demo_take(samples, take)
    kit, drums, found = out / "kit.handful", out / "drums.handful", out / "take.mid"
    beat, pages = out / "groove.mid", [out / f"{n}.html" for n in ("report", "take", "groove")]
    show(f"$ handful teach {examples} -o {kit}")
    teaching.teach(str(examples), kit)
    _announce(f"classify {kit} {samples} --report {pages[0]}")
    library.classify(kit, [str(samples)], report=pages[0])
    _announce(f"teach {take} --labels {marks} -o {drums}")
    teaching.teach(str(take), drums, labels=marks)
    _announce(f"find {drums} {take} -o {found} --report {pages[1]}")
    finding.find(drums, [str(take)], found, report=pages[1])
    _announce(f'classify riffs "{_RIFF}"')
    library.classify(Path("riffs"), [_RIFF])
    _announce(f"groove {_TAPS} --fill -o {beat} --report {pages[2]}")
    drumming.groove(_TAPS, beat, fill=True, report=pages[2])
    show()
    for page in pages:
        show(f"Listen to the results: {page.resolve().as_uri()}")


def _announce(line: str) -> None:
    show()
    show(f"$ handful {line}")
