"""Projects to try at once: the sounds of `handful demo`, and the built-in riffs."""

import numpy as np

from handful.library.draft import Draft
from handful.media.audio import read_audio
from handful.media.collection import RIFFS_FILE, read_collection
from handful.media.demo_library import write_demo_library
from handful.media.encode import encode_audio
from handful.media.marks import Mark
from handful.media.spectra import RATE
from handful.studio.drumming import Pattern
from handful.studio.finding import Markup
from handful.studio.project import Project

_BARS = ("khshkksh", "khshhksh", "khskhksh", "khshkhss") * 2
_DRUMS = {"k": "kick", "s": "snare", "h": "hat"}
_STEP_SECONDS, _MARKED_STEPS = 0.3, 12
_TAPS: list[tuple[float, float]] = [(0, 120), (0.75, 80), (1, 110), (2, 100), (2.5, 90), (3, 115)]


def furnish_with_sounds(project: Project) -> None:
    examples, samples = write_demo_library(project.folder / "demo")
    project.teaching.start_from(Draft.empty("sound").with_examples(read_collection(examples))[0])
    project.update(library=str(samples))
    project.drumming.set_pattern(Pattern(taps=_TAPS + [(4 + beat, v) for beat, v in _TAPS]))

    rng, steps = np.random.default_rng(0), [_DRUMS[step] for step in "".join(_BARS)]
    beat, marks = np.zeros(round((len(steps) * _STEP_SECONDS + 2) * RATE)), []
    for number, drum in enumerate(steps):
        files = sorted(samples.glob(f"{drum}-*"))
        hit = read_audio(files[rng.integers(len(files))], RATE)[:RATE]
        second = round(0.5 + number * _STEP_SECONDS + rng.normal(0, 0.008), 3)
        beat[round(second * RATE) :][: len(hit)] += rng.uniform(0.4, 0.8) * hit
        marks.append(Mark(second, second, drum))
    (file := samples.with_name("beat.wav")).write_bytes(encode_audio(beat, RATE))
    project.finding.open_recording(file, file.name)
    project.finding.set_markup(Markup(classes=[*_DRUMS.values()], marks=marks[:_MARKED_STEPS]))


def furnish_with_riffs(project: Project) -> None:
    project.teaching.start_from(Draft.empty("melody").with_examples(read_collection(RIFFS_FILE))[0])
