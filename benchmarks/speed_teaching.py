"""Teaching at ten times the usual size: many classes, and many examples in a class."""

from pathlib import Path

import numpy as np
from common import SOUND_SETS, heading, parser, row, scratch, timed
from speed_sounds import PEER_IMPORTS

from handful.media.audio import read_audio
from handful.media.encode import encode_audio

RATE = 22_050

# Both are timed warm, without their imports, from the files to the class of one more.
PEER = f"""
{PEER_IMPORTS}
import sys, time, pathlib, librosa, numpy, torch
backbone = Backbone(16000).eval()
@torch.inference_mode()
def vectors(files):
    seconds = [librosa.util.fix_length(load(file, sr=16000)[0], size=16000) for file in files]
    batches = torch.from_numpy(numpy.stack(seconds))[:, None].split(16)
    return torch.cat([backbone(batch) for batch in batches])
vectors([sys.argv[2]] * 16)
started = time.perf_counter()
classes = [vectors(sorted(own.iterdir())).mean(0) for own in pathlib.Path(sys.argv[1]).iterdir()]
torch.cdist(vectors([sys.argv[2]]), torch.stack(classes)).argmin()
print(time.perf_counter() - started)
"""
API = """
import sys, time, handful
handful.teach, handful.embed([sys.argv[2]] * 16)
started = time.perf_counter()
handful.teach(sys.argv[1]).classify(sys.argv[2])
print(time.perf_counter() - started)
"""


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
    commands = ("teach", "classify one file", "add one file", "evaluate")
    heading("seconds (peak MB)", "peer", "API", *commands)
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
            results = [timed("-m", "handful", *line, cache=work / line[0]) for line in lines]
            for script in (API, PEER):
                _, megabytes, seconds = timed("-c", script, folder, chosen[0], cache=work / "api")
                results.insert(0, (float(seconds), megabytes, ""))
        row(f"{classes} classes of {each:,}", *(f"{s:.2f} ({mb:,.0f})" for s, mb, _ in results))
