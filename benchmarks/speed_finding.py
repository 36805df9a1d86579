"""Speed and memory of finding, beside librosa's onsets and MFCCs."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
import takes
from accuracy_finding import hit_marks, region_marks
from common import heading, parser, row, scratch, timed

import handful

RATE = 44_100
# It holds the whole recording and its spectra in memory.
LONGEST_FOR_PEER = 1200

# The features of the accuracy baseline, timed warm and without imports.
PEER = """
import sys, time, librosa
def search(seconds):
    samples, rate = librosa.load(sys.argv[1], sr=32000, duration=seconds)
    librosa.onset.onset_detect(y=samples, sr=rate, hop_length=256)
    librosa.feature.mfcc(y=samples, sr=rate, hop_length=256)
search(2)
started = time.perf_counter()
search(None)
print(time.perf_counter() - started)
"""
API = """
import sys, time, handful
kit = handful.load(sys.argv[1])
started = time.perf_counter()
kit.find(sys.argv[2])
print(time.perf_counter() - started)
"""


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
    wall, megabytes, _ = timed("-m", "handful", "find", kit, recording, "-o", events)
    count = len(events.read_text().splitlines()) - 1
    api, peer = float(timed("-c", API, kit, recording)[2]), "-"
    if seconds <= LONGEST_FOR_PEER:
        _, peer_megabytes, spent = timed("-c", PEER, recording)
        peer = f"{float(spent):.2f} ({peer_megabytes:,.0f})"
    command = f"{wall:.2f} ({megabytes:.0f})"
    row(name, f"{count:,}", peer, f"{api:.2f}", command, f"{seconds / wall:,.0f}x")
    recording.unlink()


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--hours", type=float, default=10, help="of the long recordings")
    options = arguments.parse_args()
    drums = max(takes.recorded(options.data / "recordings" / "drums"), key=lambda t: len(t.events))
    (scape,) = takes.everyday_soundscapes(options.data, 1, 0)
    hits, regions = (drums, hit_marks(drums)), (scape, region_marks(scape))
    hours, long = f"{options.hours:g} hours", 3600 * options.hours

    heading("seconds (peak MB)", "events", "peer", "API", "command", "real time")
    with scratch() as name:
        folder = Path(name)
        measure("Drums, 30 s, stereo WAV", *hits, folder / "a.wav", 30)
        measure("Drums, 20 minutes, stereo MP3", *hits, folder / "a.mp3", 1200)
        measure("Soundscape, 20 minutes, stereo FLAC", *regions, folder / "a.flac", 1200)
        measure(f"Drums, {hours}, mono WAV", *hits, folder / "a.wav", long, 1)
        measure(f"Soundscape, {hours}, mono WAV", *regions, folder / "a.wav", long, 1)


if __name__ == "__main__":
    main()
