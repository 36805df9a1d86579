"""Teaching at ten times the usual size: many classes, and many examples in a class."""

from pathlib import Path

import numpy as np
from common import SOUND_SETS, heading, parser, row, scratch, timed

from handful.media.audio import read_audio
from handful.media.encode import encode_audio

RATE = 22_050


def write_classes(folder, sounds, classes, each):
    """Each class is one real sound, at many speeds."""
    rng = np.random.default_rng(0)
    for label, sound in enumerate(sounds[:classes]):
        (folder / str(label)).mkdir(parents=True)
        for n, speed in enumerate(rng.uniform(0.9, 1.1, each)):
            samples = np.interp(np.arange(0, len(sound), speed), np.arange(len(sound)), sound)
            (folder / str(label) / f"{n}.wav").write_bytes(encode_audio(samples, RATE))
    return folder


if __name__ == "__main__":
    data = parser(__doc__).parse_args().data / "sounds"
    files = [file for name in SOUND_SETS for file in sorted((data / name).glob("*/*"))]
    chosen = np.random.default_rng(0).permutation(files)[:200]
    sources = [read_audio(file, RATE)[:RATE] for file in chosen]
    heading("seconds (peak MB)", "teach", "classify one file", "add one file", "evaluate")
    for classes, each in ((5, 6), (200, 6), (5, 1000), (200, 50)):
        with scratch() as name:
            work = Path(name)
            folder, kit = write_classes(work / "e", sources, classes, each), work / "kit.handful"
            lines = [
                ("teach", folder, "-o", kit),
                ("classify", kit, chosen[0]),
                ("add", kit, "--class", "0", chosen[0]),
                ("evaluate", folder),
            ]
            results = [timed("-m", "handful", *line, cache=work / "cache") for line in lines]
        row(f"{classes} classes of {each:,}", *(f"{s:.1f} ({mb:,.0f})" for s, mb, _ in results))
