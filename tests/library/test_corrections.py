import numpy as np

from handful.fewshot.finding.events import Event
from handful.library.corrections import Corrections
from handful.media.marks import Mark

FOUND = [Event(second, second + 0.2, "kick", 0.8, -10.0) for second in range(1, 8)]
NOISE = (np.random.default_rng(0).normal(0, 0.1, 80_000), 8000)


def test_marks_and_rejections_overrule_what_was_found():
    marks = [
        Mark(1.03, 1.03, "kick"),
        Mark(2, 2, "hat"),
        Mark(2.5, 2.5, "kick"),
        Mark(3.9, 4.5, "kick"),
    ]
    events = Corrections(marks, [Mark(3.02, 3.2, "kick"), Mark(5, 5.2, "hat")]).applied(FOUND)
    assert [(e.start, e.label, e.confidence) for e in events[:6]] == [
        (1, "kick", 1),
        (2, "kick", 0.8),
        (2, "hat", 1),
        (2.5, "kick", 1),
        (3.9, "kick", 1),
        (5, "kick", 0.8),
    ]
    assert events[3].loudness == -10


def test_events_before_a_late_correction_are_taught_and_not_made_background():
    def taught(*rejected):
        corrections = Corrections([Mark(1, 1, "kick"), Mark(3.5, 3.5, "kick")], rejected)
        return [example.mark.start for example in corrections.examples(NOISE, FOUND)]

    assert taught() == [1, 2, 3, 3.5]
    assert taught(Mark(5, 5.2, "kick")) == [1, 2, 3, 3.5, 4, 6]
    assert Corrections([]).examples(NOISE, FOUND) == []
