"""The TensorFlow.js demonstration's experiment, beside the default encoder."""

import json
import logging
from pathlib import Path

import numpy as np
import torch
from common import heading, parser, row, scratch

import handful
from handful.training.recipes.melody_dense import DenseLearner, DenseSettings
from handful.training.trainer import fit

TEST_TUNE = "1 3 5 1 6 5 3 1"
SEEDS = 5


def answer(classes, tune, folder, **changes):
    """The network's probabilities for a tune, after one pass over the classes' melodies."""
    folder.mkdir()
    (folder / "tunes.json").write_text(json.dumps(classes))
    steps = sum(map(len, classes.values()))
    settings = DenseSettings(steps=steps, validation_share=0, test_tune=tune, **changes)
    torch.manual_seed(settings.seed)
    learner = DenseLearner(settings, str(folder / "tunes.json"), folder)
    fit(learner, folder)
    return learner.verdict(folder)["answer"]


def left_out(classes):
    for label, tunes in classes.items():
        for n, tune in enumerate(tunes):
            yield label, " ".join(map(str, tune)), classes | {label: tunes[:n] + tunes[n + 1 :]}


def listed(scores):
    return ", ".join(f"{label} {share:.2f}" for label, share in scores.items())


if __name__ == "__main__":
    melodies = parser(__doc__).parse_args().data / "melodies"
    logging.disable(logging.WARNING)
    demonstration = json.loads((melodies / "demonstration.json").read_text())
    heading("encoder", "leave-one-out %", "test tune", "styles, 5-shot %")
    for pooled in (False, True):
        with scratch() as name:
            folder, right = Path(name), []
            for seed in range(SEEDS):
                for n, (label, tune, rest) in enumerate(left_out(demonstration)):
                    scores = answer(
                        rest, tune, folder / f"{seed}-{n}", seed=seed, pitch_classes=pooled
                    )
                    right.append(max(scores, key=scores.get) == label)
            options = {"validation_share": 0, "pitch_classes": pooled}
            run = handful.train(
                "melody-dense", data=melodies / "demonstration.json", out=folder / "run", **options
            )
            styles = handful.evaluate(melodies / "styles", encoder=run).accuracy
        title = "`melody-dense`" + pooled * ", with pitch classes"
        row(
            title,
            f"{100 * np.mean(right):.0f}",
            listed(run.verdict["answer"]),
            f"{100 * styles:.1f}",
        )
    kit, styles = handful.teach(demonstration), handful.evaluate(melodies / "styles").accuracy
    row(
        "the default",
        f"{100 * kit.review().accuracy:.0f}",
        listed(kit.classify(TEST_TUNE)[0].scores),
        f"{100 * styles:.1f}",
    )
