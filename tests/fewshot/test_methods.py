import numpy as np
import pytest
import torch

from handful.arrays import class_means, one_hot, softmax, unit
from handful.fewshot.calibration import CalibratedMethod
from handful.fewshot.methods import METHODS, choose_method, kernel, ridge
from handful.fewshot.methods.shared import tuned_directions


def clusters(count, spread, classes=5, seed=0):
    labels = np.repeat(np.arange(classes), count)
    centres = np.random.default_rng(0).normal(size=(classes, 32))
    return centres[labels] + np.random.default_rng(seed + 1).normal(
        0, spread, (len(labels), 32)
    ), labels


@pytest.mark.parametrize("name", METHODS)
def test_it_separates_clusters(name):
    queries, truth = clusters(20, 1, seed=1)
    assert (METHODS[name].fit(*clusters(5, 1))(queries).argmax(1) == truth).mean() > 0.93


@pytest.mark.parametrize("name", METHODS)
def test_only_transductive_methods_depend_on_the_batch(name):
    score, queries = METHODS[name].fit(*clusters(5, 2)), clusters(20, 2, seed=1)[0]
    assert np.allclose(score(queries)[:30], score(queries[:30])) != METHODS[name].transductive


def test_prototype_is_the_negative_squared_distance():
    score = METHODS["prototype"].fit(np.array([[0.0, 0], [2, 0], [5, 5]]), np.array([0, 0, 1]))
    np.testing.assert_allclose(score(np.array([[1.0, 1]])), [[-1, -32]])


@pytest.mark.parametrize("count", [3, 20])
def test_the_closed_form_equals_leaving_one_out(count):
    features, labels = clusters(count, 2)
    rest, targets = features[1:], one_hot(labels)[1:] - 0.2
    weights = np.linalg.solve(rest.T @ rest + 0.3 * np.eye(32), rest.T @ targets)
    by_example = ridge.solve_by_example(features @ features.T, labels, 0.3)
    by_feature = ridge.solve_by_feature(features.copy(), labels, 0.3 * np.eye(32))
    for _, held_out in (by_example, by_feature):
        np.testing.assert_allclose(held_out()[0], features[0] @ weights)


def test_the_kernel_method_scales_past_its_landmarks(monkeypatch):
    monkeypatch.setattr(kernel, "MAX_LANDMARKS", 60)
    examples, labels = clusters(300, 1)
    queries, truth = clusters(20, 1, seed=1)
    score = kernel.fit(examples[295:], labels[295:])
    assert (score(queries).argmax(1) == truth).mean() > 0.9


def test_tuning_matches_pytorch():
    examples, labels = clusters(5, 2)
    examples, start = unit(examples), class_means(examples, labels)
    weights = torch.tensor(start, requires_grad=True)
    optimizer = torch.optim.Adam([weights], 0.01)
    for _ in range(20):
        optimizer.zero_grad()
        cosines = torch.tensor(examples) @ torch.nn.functional.normalize(weights).T
        torch.nn.functional.cross_entropy(cosines, torch.tensor(labels)).backward()
        optimizer.step()
    ours = tuned_directions(
        start, examples, lambda c: (softmax(c) - one_hot(labels)) / 25, 20, 0.01
    )
    np.testing.assert_allclose(ours, unit(weights.detach().numpy()), atol=1e-6)


@pytest.mark.parametrize("name", ["kernel", "prototype"])
@pytest.mark.parametrize("spread", [1.5, 3])
def test_confidence_tracks_accuracy(name, spread):
    queries, truth = clusters(200, spread, seed=99)
    fitted = (CalibratedMethod(METHODS[name], *clusters(8, spread, seed=n)) for n in range(10))
    shares = np.stack([method.probabilities(queries) for method in fitted])
    assert shares.max(2).mean() == pytest.approx((shares.argmax(2) == truth).mean(), abs=0.08)


def test_names_ignore_case_and_hyphens():
    assert choose_method("BDCSPN") is choose_method("bd_cspn") is METHODS["bd-cspn"]


@pytest.mark.parametrize("large", [20, 500])
def test_neither_large_nor_small_classes_swallow_the_others(large):
    examples, labels = clusters(500, 1.2)
    kept = np.r_[0:large, 500 : 500 + large, 1000:1002, 1500:1502, 2000:2002]
    queries, truth = clusters(100, 1.2, seed=1)
    right = kernel.fit(examples[kept], labels[kept])(queries).argmax(1) == truth
    assert min(right[truth < 2].mean(), right[truth >= 2].mean()) > 0.75
