"""A drummer's figures on a split of drum data, from the MIDI that it writes."""

from dataclasses import dataclass

import numpy as np

from handful.arrays import Floats
from handful.files import PathLike
from handful.grooves.dataset import DrumData, Window
from handful.grooves.drummer import groove
from handful.grooves.grid import HIT, on_grid, tapped
from handful.grooves.hits import STEP, Hits
from handful.grooves.metrics import groove_figures, voice_f1
from handful.grooves.models import choose_model
from handful.grooves.pitch_map import written_pitches
from handful.media.notation import read_score
from handful.media.score import Part, Score, Tempo
from handful.progress import track

SHOWN_FIGURES = ("accuracy", "precision", "recall", "f1", "velocity_error", "offset_error")


@dataclass(frozen=True)
class GrooveEvaluation:
    """`systems` and `voices` have the figures and the F1 per voice of each system, by name.

    The systems are "model" and "silence" and, given two other bars of each performance,
    "model with example" and "copying the example".
    """

    model: str
    split: str
    windows: int
    systems: dict[str, dict[str, float]]
    voices: dict[str, dict[str, float]]
    skipped: dict[str, str]


def evaluate_groove(
    data: PathLike, *, model: PathLike | None = None, split: str = "test", seed: int = 0
) -> GrooveEvaluation:
    """Scores two-bar windows on the sixteenth grid, at temperature 0. `seed` draws the examples.

    Example:
        scores = handful.evaluate_groove("groove-v1.0.0-midionly.zip")
        print(scores.systems["model"]["f1"], scores.systems["silence"]["accuracy"])
    """
    drummer, drums, rng = choose_model(model), DrumData(data), np.random.default_rng(seed)
    windows = drums.windows(split)
    truth = np.stack([on_grid(window.hits) for window in windows])
    played = [written_grid(w, model=model) for w in track(windows, len(windows), "Drumming")]
    compared = {"model": (np.stack(played), truth), "silence": (0 * truth, truth)}
    examples = {n: bars for n, w in enumerate(windows) if len(bars := w.other_bars(rng))}
    if drummer.imitates and examples:
        its_truth = truth[list(examples)]
        played = [
            written_grid(windows[n], model=model, like=as_score(bars, windows[n]))
            for n, bars in track(examples.items(), len(examples), "Imitating")
        ]
        copied = np.stack(list(map(on_grid, examples.values())))
        copied *= tapped(its_truth)[..., HIT, None, None]
        compared["model with example"] = (np.stack(played), its_truth)
        compared["copying the example"] = (copied, its_truth)
    figures = {name: groove_figures(*pair) for name, pair in compared.items()}
    return GrooveEvaluation(
        drummer.name,
        split,
        len(windows),
        {name: {figure: its[figure] for figure in SHOWN_FIGURES} for name, its in figures.items()},
        {name: voice_f1(*pair) for name, pair in compared.items()},
        drums.skipped,
    )


def written_grid(window: Window, *, model: PathLike | None, like: Score | None = None) -> Floats:
    made = groove(as_score(window.taps, window), like=like, temperature=0, model=model)
    return on_grid(Hits.of_drums(read_score(made.midi())))


def as_score(hits: Hits, window: Window) -> Score:
    """As a MIDI file would hold them, where nothing can come before the start."""
    beats = hits.beats.clip(0)
    columns = [
        beats,
        0 * beats + STEP,
        written_pitches(None)[hits.voices],
        np.rint(127 * hits.velocities),
    ]
    notes = np.stack([*columns, 0 * beats], axis=1)
    return Score.of(notes, [Part(drums=True)], [Tempo(0, window.performance.bar.bpm)])
