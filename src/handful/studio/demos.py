"""Projects to try at once: the sounds of `handful demo`, and the built-in riffs."""

from handful.library.draft import Draft
from handful.media.collection import RIFFS_FILE, read_collection
from handful.media.demo_library import write_demo_library
from handful.media.demo_take import DRUMS, write_demo_take
from handful.studio.drumming import Pattern
from handful.studio.finding import Markup
from handful.studio.project import Project

_TAPS: list[tuple[float, float]] = [(0, 120), (0.75, 80), (1, 110), (2, 100), (2.5, 90), (3, 115)]


def furnish_with_sounds(project: Project) -> None:
    examples, samples = write_demo_library(project.folder / "demo")
    project.teaching.start_from(Draft.empty("sound").with_examples(read_collection(examples))[0])
    project.update(library=str(samples))
    project.drumming.set_pattern(Pattern(taps=_TAPS + [(4 + beat, v) for beat, v in _TAPS]))

    take = samples.with_name("beat.wav")
    marks = write_demo_take(samples, take)
    project.finding.open_recording(take, take.name)
    project.finding.set_markup(Markup(classes=[*DRUMS.values()], marks=marks))


def furnish_with_riffs(project: Project) -> None:
    project.teaching.start_from(Draft.empty("melody").with_examples(read_collection(RIFFS_FILE))[0])
