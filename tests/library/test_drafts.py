import numpy as np
import pytest
from helpers import RATE, encoded, samples_of, tone

import handful
from handful.library.draft import Draft
from handful.library.takes import split_take
from handful.media.collection import read_collection
from handful.media.demo_take import write_demo_take
from handful.media.items import Item


def test_a_draft_grows_into_the_classifier_that_teach_makes(examples, kit_file, tmp_path):
    draft = Draft.empty("sound").with_classes(["empty"])
    for folder in sorted(examples.iterdir()):
        assert (draft.classifier is None) == (len(draft.examples) < 10)
        draft, skipped = draft.with_examples(read_collection({folder.name: folder}))
        draft.save(tmp_path / "kit.handful")
        assert (skipped, Draft.load(tmp_path / "kit.handful").classes) == ({}, draft.classes[1:])
    assert draft.classifier.review() == handful.load(kit_file).review()
    assert handful.load(tmp_path / "kit.handful").classes == list(draft.classes[1:])


def test_changes_leave_the_earlier_draft_as_it_was(kit_file):
    draft = Draft.load(kit_file)
    changed = draft.renamed("bell", "chime").without_class("hat").moved(draft.examples[:1], "new")
    assert changed.classes == ("bass", "chime", "kick", "snare", "new")
    assert (len(changed.vectors), changed.examples[0].label) == (20, "new")
    assert (len(draft.examples), draft.classes[1]) == (25, "bell")
    with pytest.raises(handful.HandfulError, match="already a class"):
        draft.renamed("bell", "kick")


def test_marks_follow_their_examples_into_another_class(samples, tmp_path):
    take, file = tmp_path / "take.wav", tmp_path / "kit.handful"
    kit = handful.teach(take, labels=write_demo_take(samples, take))
    kit.remove(kit.examples[-1])
    kit.save(file)
    draft = Draft.load(file)
    for label in draft.classes:
        draft = draft.renamed(label, label.upper())
    draft.save(file)
    found = [(e.start, e.label.upper(), e.confidence) for e in kit.find(take)]
    assert [(e.start, e.label, e.confidence) for e in handful.load(file).find(take)] == found
    draft.moved(draft.examples[:1], "odd").save(file)
    first, second = handful.load(file).examples[:2]
    assert (first.mark.label, first.recording) == ("odd", second.recording)


def test_a_take_is_cut_at_its_pauses(samples):
    hit = np.pad(samples_of(samples / "snare-6.wav")[: RATE // 3], (RATE // 2, 0))
    noisy = np.tile(hit, 4) + np.random.default_rng(0).normal(0, 0.002, 4 * len(hit))
    noisy[2000:2020] += 0.1  # The click of the button.
    take = Item("take", encoded(noisy), "sound")
    assert [0.15 < len(samples_of(clip)) / RATE < 0.5 for clip in split_take(take)] == [True] * 4
    assert len(split_take(take, at_pauses=False)) == 1
    assert len(split_take(Item("hum", encoded(tone(seconds=2)), "sound"))) == 1
    with pytest.raises(handful.HandfulError, match="muted"):
        split_take(Item("muted", encoded(np.zeros(RATE)), "sound"))
