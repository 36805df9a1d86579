"""How fast melodies are classified and grooves are played, through the API and the command."""

import shutil
import statistics
import time
from pathlib import Path

from accompaniments import write_songs
from common import api_rate, heading, parser, row, scratch, timed

import handful
from handful.media.midi_writing import midi_bytes
from handful.media.notation import read_score
from handful.media.walk import gather

TUNE = "M:6/8\nL:1/8\nK:D\n|:DFA dAF|GBd gdB|ecA ABc|d2A FED:|\n|:fdf ece|dBd cAc|BGB AFA|GEC D3:|"


def melodies(data, folder):
    scores = [read_score(item.file()) for item in gather(data / "melodies" / "corpus.zip")]
    for name, notes in (("64-note tunes", slice(64)), ("whole melodies", slice(None))):
        (folder / name).mkdir()
        for n, score in enumerate(scores * 2):
            (folder / name / f"{n}.mid").write_bytes(midi_bytes(score.only(notes)))
    (folder / "an ABC book.abc").write_text("".join(f"X:{n}\n{TUNE}\n\n" for n in range(5000)))
    sets = ["64-note tunes", "whole melodies", "an ABC book.abc"]
    if shutil.which("mma"):
        sets.append(write_songs(folder / "32-bar songs").name)
    kit = folder / "kit.handful"
    handful.teach(data / "melodies" / "styles").save(kit)
    heading("per second, cold cache", "count", "API", "command")
    for name in sets:
        rate = api_rate(kit, folder / name, folder / f"{name} 1")
        line = ("-m", "handful", "classify", kit, folder / name)
        seconds, _, output = timed(*line, cache=folder / f"{name} 2")
        count = output.count("\n") - 1
        row(Path(name).stem, f"{count:,}", f"{rate:,.0f}", f"{count / seconds:,.0f}")


def grooves(folder):
    handful.groove("x.xxX.x.x.x.X.xx" * 4, fill=True).save(folder / "like.mid")
    heading("groove", "API, ms", "command, s", "peak MB")
    for name, bars, options in (
        ("two bars", 2, {}),
        ("two bars, with an example", 2, {"like": folder / "like.mid"}),
        ("two bars, with a style", 2, {"style": "funk"}),
        ("1,000 bars", 1000, {}),
    ):
        taps, times = folder / "taps.mid", []
        handful.groove("x.xxX.x.x.x.X.xx" * bars).save(taps)
        for _ in range(3 if bars > 2 else 50):
            started = time.perf_counter()
            handful.groove(taps, **options).midi()
            times.append(time.perf_counter() - started)
        flags = [f"--{key}={value}" for key, value in options.items()]
        seconds, peak, _ = min(
            timed("-m", "handful", "groove", taps, "-o", folder / "o.mid", *flags) for _ in range(3)
        )
        row(name, f"{1000 * statistics.median(times):,.1f}", f"{seconds:.2f}", round(peak))


if __name__ == "__main__":
    with scratch() as temporary:
        grooves(Path(temporary))
        melodies(parser(__doc__).parse_args().data, Path(temporary))
