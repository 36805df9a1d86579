"""Speed and memory of `handful find`, from start-up to the saved events."""

import resource
from pathlib import Path

import numpy as np
import soundfile
import soxr
import takes
from accuracy_finding import hit_marks, region_marks
from common import heading, parser, row, scratch, timed

import handful

RATE = 44_100


def write_repeated(path, take, seconds, channels):
    samples = np.tile(soxr.resample(take.samples, takes.RATE, RATE)[:, None], channels)
    with soundfile.SoundFile(path, "w", RATE, channels) as file:
        while (left := round(seconds * RATE) - file.frames) > 0:
            for block in np.array_split(samples[:left].clip(-1, 1), 50):
                file.write(block)


def measure(name, take, marks, recording, seconds, channels=2):
    kit, events = recording.with_name("kit.handful"), recording.with_name("events.csv")
    handful.teach((take.samples, takes.RATE), labels=marks).save(kit)
    write_repeated(recording, take, seconds, channels)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    # A process counts its parent's peak memory as its own, so a small one starts the command.
    line = ("-m", "handful", "find", kit, recording, "-o", events)
    starter = "import sys, common; print(*common.timed(*sys.argv[1:])[:2])"
    prefix = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); "
    wall, megabytes = map(float, timed("-c", prefix + starter, *line)[2].split())
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    count = len(events.read_text().splitlines()) - 1
    speeds = (f"{seconds / spent:,.0f}x" for spent in (wall, cpu))
    row(name, f"{count:,}", f"{wall:.1f}", *speeds, f"{megabytes:.0f}")
    recording.unlink()


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--hours", type=float, default=10, help="of the long recordings")
    options = arguments.parse_args()
    drums = max(takes.recorded(options.data / "recordings" / "drums"), key=lambda t: len(t.events))
    (scape,) = takes.everyday_soundscapes(options.data, 1, 0)
    hits, regions = (drums, hit_marks(drums)), (scape, region_marks(scape))
    hours, long = f"{options.hours:g} hours", 3600 * options.hours

    heading("Recording", "Events", "Seconds", "Real time", "Per second of CPU", "Peak MB")
    with scratch() as name:
        folder = Path(name)
        measure("Drums, 30 s, stereo WAV", *hits, folder / "a.wav", 30)
        measure("Drums, 20 minutes, stereo MP3", *hits, folder / "a.mp3", 1200)
        measure("Soundscape, 20 minutes, stereo FLAC", *regions, folder / "a.flac", 1200)
        measure(f"Drums, {hours}, mono WAV", *hits, folder / "a.wav", long, 1)
        measure(f"Soundscape, {hours}, mono WAV", *regions, folder / "a.wav", long, 1)


if __name__ == "__main__":
    main()
