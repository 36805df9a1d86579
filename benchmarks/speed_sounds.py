"""Files per second from disk to labels, beside librosa.load and music-fsl's backbone."""

import os
import statistics
from pathlib import Path

import soundfile
from common import SOUND_SETS, api_rate, heading, parser, row, scratch, timed

PEER_IMPORTS = "from librosa import load; from music_fsl.backbone import Backbone"

# The peer is timed warm, without its imports, at whichever batch size suits it best.
PEER = f"""
{PEER_IMPORTS}
import sys, time, pathlib, librosa, numpy, torch
files = sorted(pathlib.Path(sys.argv[1]).rglob("*.*"))[:1500]
backbone = Backbone(16000).eval()
def second(file):
    return librosa.util.fix_length(load(file, sr=16000)[0], size=16000)
def rate(files, size):
    started = time.perf_counter()
    with torch.inference_mode():
        for start in range(0, len(files), size):
            batch = numpy.stack([second(file) for file in files[start : start + size]])
            backbone(torch.from_numpy(batch)[:, None])
    return len(files) / (time.perf_counter() - started)
rate(files[:32], 16)
print(max(rate(files, size) for size in (1, 16)))
"""


# The limit that decoding sets: one core's rate at that alone, times the cores.
DECODING = """
import sys, time, pathlib
from handful.media.audio import read_audio
from handful.parallel import keep_freed_memory, worker_count
files = sorted(pathlib.Path(sys.argv[1]).rglob("*.*"))[:1500]
keep_freed_memory()
started = time.perf_counter()
for file in files:
    read_audio(file, 16000)
print(worker_count() * len(files) / (time.perf_counter() - started))
"""


def library(folder, sources, suffix, count):
    """The sources in one format, repeated by hard links up to `count` files."""
    folder.mkdir()
    for number in range(count):
        path = folder / f"{number // 1000}" / f"{number}{suffix}"
        path.parent.mkdir(exist_ok=True)
        if number < len(sources):
            soundfile.write(path, *soundfile.read(sources[number]))
        else:
            first = number % len(sources)
            os.link(folder / f"{first // 1000}" / f"{first}{suffix}", path)
    return folder


def throughput(work, kit, sounds, count):
    everything = [file for name in SOUND_SETS for file in sorted((sounds / name).glob("*/*"))]
    short = [file for file in everything if file.parts[-3] in ("drums", "mridangam")]
    heading("files/s", "peer", "API", "command", "API, cached", "command, cached", "decoding limit")
    for name, sources in (("one-shots", short), ("all five sets", everything)):
        for suffix in (".wav", ".mp3"):
            folder = library(work / f"{name}{suffix}", sources, suffix, count)
            peer = float(timed("-c", PEER, folder)[2])
            api, cli = [], []
            for _ in ("cold", "cached"):
                api.append(api_rate(kit, folder, f"{folder}-api"))
                line = ("-m", "handful", "classify", kit, folder, "--format", "csv")
                cli.append(count / timed(*line, cache=f"{folder}-cli")[0])
            rates = [f"{r:,.0f} ({r / peer:.1f}x)" for r in (api[0], cli[0], api[1], cli[1])]
            decoding = float(timed("-c", DECODING, folder)[2])
            row(f"{name}, {suffix[1:].upper()}", f"{peer:,.0f}", *rates, f"{decoding:,.0f}")
    return short


def latency(work, kit, file):
    ours = [
        timed("-m", "handful", "classify", kit, file, cache=work / f"c{n}")[0] for n in range(7)
    ]
    peer = [timed("-c", PEER_IMPORTS)[0] for _ in range(7)]
    heading("seconds", "one file answered", "the peer's imports")
    row("median of 7", f"{statistics.median(ours):.2f}", f"{statistics.median(peer):.2f}")


def scale(work, kit, sources, count):
    folder, cache = library(work / "large", sources, ".wav", count), work / "large-cache"
    heading(f"{count:,} one-shots", "seconds", "peak MB")
    commands = {
        "sort --link, cold cache": ("sort", kit, folder, "--into", work / "sorted", "--link"),
        "sort --undo": ("sort", "--undo", "--into", work / "sorted"),
        "classify, cached": ("classify", kit, folder),
        "classify --report, cached": ("classify", kit, folder, "--report", work / "page.html"),
        "similar, cached": ("similar", sources[0], folder),
        "embed, cached": ("embed", folder, "-o", work / "vectors.npz"),
    }
    for name, line in commands.items():
        seconds, megabytes, _ = timed("-m", "handful", *line, cache=cache)
        row(name, f"{seconds:.1f}", f"{megabytes:.0f}")


def main():
    options = parser(__doc__)
    options.add_argument("--files", type=int, default=4000)
    options.add_argument("--large", type=int, default=100_000, help="0 skips the large library")
    given = options.parse_args()
    sounds = given.data / "sounds"
    with scratch() as folder:
        work = Path(folder)
        kit, table = work / "kit.handful", work / "examples.csv"
        classes = sorted(path for path in (sounds / "drums").iterdir() if path.is_dir())
        lines = [f"{file.resolve()},{c.name}" for c in classes for file in sorted(c.iterdir())[:5]]
        table.write_text("\n".join(lines))
        timed("-m", "handful", "teach", table, "-o", kit)
        short = throughput(work, kit, sounds, given.files)
        latency(work, kit, work / "one-shots.wav/0/0.wav")
        if given.large:
            scale(work, kit, short, given.large)


if __name__ == "__main__":
    main()
