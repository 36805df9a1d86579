import json

import numpy as np
import pytest
from helpers import write
from hypothesis import given, strategies

import handful
from handful import HandfulError
from handful.fewshot.episodes import EpisodeDrawer
from handful.fewshot.results import Estimate

LABELS = [label for label in "abcd" for _ in range(24)]


@given(strategies.integers(0, 1000), strategies.integers(2, 4), strategies.booleans())
def test_the_sides_of_an_episode_share_nothing(seed, way, grouped):
    groups = np.random.default_rng(seed).integers(12, size=96) if grouped else np.arange(96)
    drawer = EpisodeDrawer(LABELS, way=way, shot=3, seed=seed, groups=groups if grouped else None)
    episode = drawer.draw(0)
    assert not set(groups[episode.support]) & set(groups[episode.query])
    assert np.bincount(episode.support_targets).tolist() == [3] * way
    assert [LABELS[n] for n in episode.query] == [episode.classes[n] for n in episode.query_targets]
    assert np.array_equal(episode.query, drawer.draw(0).query)


def test_the_interval_is_students():
    assert Estimate.of(np.arange(10.0)).interval == pytest.approx(2.262 * 0.9574, rel=2e-3)
    assert Estimate.of(np.ones(1)).interval is None


def noise(samples, rate):
    return np.random.default_rng(abs(int(samples[:900].sum() * 1e6))).normal(size=8)


def test_encoders_and_methods_are_compared_on_the_same_episodes(examples):
    options = {"shot": 2, "episodes": 20, "encoder": [None, noise], "method": ["kernel", "tim"]}
    evaluation = handful.evaluate(examples, **options)
    best, _, chance, _ = evaluation.results
    assert best.accuracy > 0.95 > 0.5 > chance.accuracy
    assert chance.difference.mean == pytest.approx(chance.accuracy - best.accuracy)
    assert np.sum(chance.confusion, axis=1).tolist() == [60] * 5
    assert np.mean(list(chance.per_class.values())) == pytest.approx(chance.accuracy)
    assert handful.evaluate(examples, **options).as_dict() == evaluation.as_dict()
    assert handful.evaluate(examples, seed=1, **options).results[2] != chance


def test_small_classes_and_broken_files_are_named(examples, tmp_path):
    broken = write(tmp_path / "broken.wav", b"")
    data = {
        "kick": [examples / "kick", broken],
        "hat": examples / "hat",
        "bell": examples / "bell/bell-1.wav",
    }
    evaluation = handful.evaluate(data, shot=2)
    assert (list(evaluation.left_out), list(evaluation.skipped)) == (["bell"], [str(broken)])
    with pytest.raises(HandfulError, match="'bell' has 1 of the 3"):
        handful.evaluate(data, shot=2, way=3)


def test_exported_episodes_keep_groups_apart(examples, tmp_path):
    evaluation = handful.evaluate(examples, shot=2, episodes=5, group=r"-(\d)\.")
    evaluation.export_episodes(tmp_path / "episodes.jsonl")
    episodes = [json.loads(line) for line in (tmp_path / "episodes.jsonl").read_text().splitlines()]
    assert len(episodes) == 5
    for episode in episodes:
        support, query = ({x["source"][-5] for x in episode[side]} for side in ("support", "query"))
        assert (len(support), len(query), support & query) == (2, 3, set())


@pytest.mark.parametrize(
    "options",
    [{"way": 1}, {"shot": 0}, {"episodes": 0}, {"seed": -1}, {"group": "("}, {"group": "zzz"}],
)
def test_impossible_options_are_refused(examples, options):
    with pytest.raises(HandfulError, match=next(iter(options))):
        handful.evaluate(examples, **{"shot": 2} | options)
