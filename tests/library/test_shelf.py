import itertools
import shutil

import numpy as np
import pytest
from helpers import write

import handful
from handful.fewshot.methods import METHODS
from handful.library.shelf import Shelf
from handful.library.subspace import Subspace
from handful.library.suggestions import suggest
from handful.reports.projection import flatten_library


def full_shelf(inputs, encoder=None):
    shelf = Shelf(inputs, encoder=encoder)
    assert list(shelf.read())[-1] == len(shelf.items)
    return shelf


def assert_same_answers(shelf, kit):
    expected = kit.classify(shelf.items[: shelf.count])
    for ours, theirs in zip(shelf.predictions(kit), expected, strict=True):
        assert (ours.source, ours.label, ours.error) == (theirs.source, theirs.label, theirs.error)
        assert ours.scores == pytest.approx(theirs.scores, abs=1e-3)
        assert ours.confidence == pytest.approx(theirs.confidence, abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_a_shelf_answers_as_classify_does(examples, samples, method):
    assert_same_answers(full_shelf(samples), handful.teach(examples, method=method))


def test_answers_follow_the_reading_and_each_change_of_the_classifier(kit, samples, tmp_path):
    library = shutil.copytree(samples, tmp_path / "library")
    write(library / "broken.wav", b"")
    shelf = Shelf(library)
    assert len(shelf.verdicts(kit).labels) == 0
    assert list(itertools.islice(shelf.read(), 10))[-1] == 10
    assert_same_answers(shelf, kit)
    assert list(shelf.read()) == list(range(11, 25))
    assert_same_answers(shelf, kit)
    kit.add({"wind": [library / "wind.wav"]})
    assert_same_answers(shelf, kit)
    kit.remove(label="bass")
    assert_same_answers(shelf, kit)


def test_vectors_are_judged_as_their_files_are_classified(kit, samples, tmp_path):
    inputs = [samples, write(tmp_path / "broken.wav", b"")]
    labels = kit.judge(handful.embed(inputs)).labels
    assert [[*kit.classes, None][n] for n in labels] == [p.label for p in kit.classify(inputs)]


def test_the_subspace_keeps_lengths_and_angles_as_examples_come_and_go():
    library = np.random.default_rng(0).normal(size=(200, 60)).astype(np.float32)
    space = Subspace(60)
    for examples in (library[:5], library[[0, 0, 7]], library[:100], library[100:102]):
        short, rows = space.cover(library, examples), space.rows(0, 200)
        assert np.allclose(rows @ short.T, library @ examples.T, atol=1e-3)
        assert np.allclose(np.linalg.norm(rows, axis=1), np.linalg.norm(library, axis=1), atol=1e-3)
    assert short.shape == (2, 3)


def test_similar_agrees_with_the_search_and_refuses_silence(samples):
    shelf = full_shelf(samples)
    found = [(shelf.items[number].name, cosine) for number, cosine in shelf.similar(0, top=5)]
    expected = handful.similar(shelf.items[0].name, samples, top=5)
    assert found == [(m.source, pytest.approx(m.similarity, abs=1e-4)) for m in expected]
    silence = next(n for n, item in enumerate(shelf.items) if "silence" in item.name)
    with pytest.raises(handful.HandfulError, match="it is silent"):
        shelf.similar(silence)


def test_the_queue_asks_about_the_untaught_and_never_twice(examples, samples):
    kit = handful.teach({name: examples / name for name in ("kick", "snare", "hat")})
    shelf = full_shelf([samples, examples / "kick"])
    first = [shelf.items[number].name for number in suggest(kit, shelf, top=3)]
    assert sum("bass-" in name for name in first) == sum("bell-" in name for name in first) == 1
    everything = suggest(kit, shelf, top=99, skip=[0])
    assert len(everything) == len(set(everything)) == 23 - len(["silence", "skipped"])
    assert suggest(kit, shelf, skip=range(len(shelf.items))) == []


def test_the_queue_samples_a_large_library_and_holds_still():
    tunes = [f"1 {1 + n % 12} {1 + n // 12 % 12} {1 + n // 144}" for n in range(700)]
    kit, shelf = handful.load("riffs"), full_shelf(tunes)
    asked, scores = suggest(kit, shelf, top=5), np.sort(shelf.verdicts(kit).scores)
    leads = scores[:, -1] - scores[:, -2]
    assert leads[asked].max() < np.median(leads)
    assert suggest(kit, shelf, top=5) == asked


@pytest.mark.parametrize("count", [0, 1, 3, 4, 1500])
def test_the_map_keeps_clusters_together_at_any_size(count, monkeypatch):
    monkeypatch.setattr("handful.reports.projection._LANDMARKS", 150)
    rng, labels = np.random.default_rng(0), np.arange(count) % 4
    points = flatten_library(rng.normal(size=(4, 80))[labels] + rng.normal(0, 0.4, (count, 80)))
    assert points.shape == (count, 2) and ((points > -1e-6) & (points < 1 + 1e-6)).all()
    if count > 4:
        centres = np.array([points[labels == label].mean(axis=0) for label in range(4)])
        assert (np.square(points[:, None] - centres).sum(axis=2).argmin(axis=1) == labels).all()
