"""F of `find` at its defaults, on real takes, rendered takes and soundscapes.

Drums and beatbox: marks run from the start until kick, snare and hat each have five, and the rest
is scored within 50 ms. Soundscapes: five regions of each class, and events that overlap by 30%.
"""

import logging
from pathlib import Path

import librosa
import mir_eval
import numpy as np
import takes
from common import heading, parser, row
from takes import RATE

import handful

TOLERANCE = 0.05
SHOTS = 5


def hit_marks(take):
    """A class with under 15 events, or whose fifth comes after 60% of the take, is left out."""
    fifths = {}
    for label in ("kick", "snare", "hat"):
        times = [start for start, _, own in take.events if own == label]
        if len(times) >= 15 and times[SHOTS - 1] <= 0.6 * len(take.samples) / RATE:
            fifths[label] = times[SHOTS - 1]
    return [e for e in take.events if e[2] in fifths and e[0] <= max(fifths.values())]


def region_marks(take):
    sought = [event for event in take.events if event[2] != "other"]
    labels = {label for *_, label in sought}
    last = max([end for _, end, own in sought if own == label][SHOTS - 1] for label in labels)
    return [event for event in sought if event[0] < last]


def from_marks(take, marks):
    return found(handful.teach((take.samples, RATE), labels=marks), take)


def from_clips(take, marks):
    clips = {}
    for start, end, label in marks:
        end = end if end > start else start + takes.LONE_SECONDS - TOLERANCE
        clips.setdefault(label, []).append(
            (take.samples[int((start - 0.01) * RATE) : int(end * RATE)], RATE)
        )
    return found(handful.teach(clips), take)


def found(kit, take):
    return [(event.start, event.end, event.label) for event in kit.find((take.samples, RATE))]


def mfccs(take, hop):
    return librosa.feature.mfcc(y=take.samples, sr=RATE, hop_length=hop).T


def nearest_onset(take, marks):
    """The baseline: librosa's onsets, each labelled as the nearest earlier onset is by MFCCs."""
    frames = librosa.onset.onset_detect(y=take.samples, sr=RATE, hop_length=256)
    times, features = frames * 256 / RATE, mfccs(take, 256)
    rows = np.array([features[frame : frame + 6].mean(axis=0) for frame in frames])
    known = np.flatnonzero(times <= marks[-1][0] + TOLERANCE)
    nearest = np.square(rows[:, None] - rows[known]).sum(axis=2).argmin(axis=1)
    return [
        (time, time, label)
        for time, twin in zip(times, times[known[nearest]], strict=True)
        for label in {own for start, _, own in marks if abs(start - twin) <= TOLERANCE}
    ]


def nearest_frame(take, marks):
    """The baseline: each tenth of a second votes as its five nearest marked frames do by MFCCs."""
    rows = mfccs(take, RATE // 10)
    times = np.arange(len(rows)) / 10
    known = times <= max(end for _, end, _ in marks)
    nearest = np.square(rows[:, None] - rows[known]).sum(axis=2).argsort(axis=1)[:, :5]
    for label in {label for *_, label in marks}:
        inside = np.any([(a <= times) & (times <= b) for a, b, own in marks if own == label], 0)
        votes = np.convolve(inside[nearest].mean(axis=1), np.ones(5) / 5, "same") > 0.5
        for first, last in np.flatnonzero(np.diff(votes, prepend=0, append=0)).reshape(-1, 2):
            yield first / 10, last / 10, label


def matched_starts(truth, guesses):
    return len(mir_eval.util.match_events(truth[:, 0], guesses[:, 0], TOLERANCE))


def matched_regions(truth, guesses):
    starts, ends = (np.meshgrid(truth[:, side], guesses[:, side]) for side in (0, 1))
    shared = np.minimum(*ends) - np.maximum(*starts)
    close = shared >= 0.3 * (np.maximum(*ends) - np.minimum(*starts))
    return min(close.any(axis=0).sum(), close.any(axis=1).sum())


def counts(take, system, regions):
    """Right, found and true events after the last mark."""
    marks = region_marks(take) if regions else hit_marks(take)
    if not marks:
        return np.zeros(3)
    after, total = max(end for _, end, _ in marks) + TOLERANCE, np.zeros(3)
    answers = list(system(take, marks))
    for label in {label for *_, label in marks}:
        truth, guesses = (
            np.array([e[:2] for e in events if e[2] == label and e[0] > after]).reshape(-1, 2)
            for events in (take.events, answers)
        )
        right = (matched_regions if regions else matched_starts)(truth, guesses)
        total += right, len(guesses), len(truth)
    return total


def measure(name, recordings, system=from_marks, regions=False):
    recordings, baseline = list(recordings), nearest_frame if regions else nearest_onset
    ours, theirs = (sum(counts(t, s, regions) for t in recordings) for s in (system, baseline))
    scores = [2 * right / (given + true) for right, given, true in (theirs, ours)]
    figures = (f"{value:.3f}" for value in (*scores, ours[0] / ours[1], ours[0] / ours[2]))
    row(name, len(recordings), f"{ours[2]:,.0f}", *figures)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--soundfonts", type=Path, default=Path("/usr/share/sounds/sf2"))
    arguments.add_argument("--seed", type=int, default=0)
    options = arguments.parse_args()
    data, fonts, seed = options.data, options.soundfonts, options.seed
    logging.disable(logging.WARNING)

    heading("Takes", "Number", "Events", "Baseline F", "F", "Precision", "Recall")
    measure("`recordings/drums`", takes.recorded(data / "recordings" / "drums"))
    measure("`recordings/beatbox`", takes.recorded(data / "recordings" / "beatbox"))
    measure("Rendered drums", takes.rendered(data, fonts, 24, seed))
    measure("Rendered songs", takes.rendered(data, fonts, 24, seed, with_band=True))
    checked = list(takes.rendered(data, fonts, 24, seed, sound_check=True))
    measure("Rendered drums, from lone hits", checked)
    measure("Rendered drums, from separate clips", checked, from_clips)
    measure("Mouth sounds and body percussion", takes.one_at_a_time(data, 20, seed))
    scapes = list(takes.everyday_soundscapes(data, 12, seed))
    measure("Soundscapes of `sounds/everyday`", scapes, regions=True)
    measure("The same, from separate clips", scapes, from_clips, regions=True)
    measure("Synthetic soundscapes", takes.synthetic_soundscapes(12, seed), regions=True)


if __name__ == "__main__":
    main()
