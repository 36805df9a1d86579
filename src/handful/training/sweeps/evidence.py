"""What a selection's page shows besides its decisions. It all comes from validation data."""

import warnings
from typing import Any

import numpy as np
import optuna
import torch

from handful.arrays import Floats
from handful.grooves.dataset import WINDOW_BEATS, Window
from handful.grooves.grid import HIT, OFFSET, VELOCITY, tapped
from handful.grooves.hits import STEP, Hit
from handful.grooves.kit import SCORED_VOICES
from handful.grooves.metrics import groove_figures, has_triplets, velocity_map
from handful.grooves.playback import synthesis
from handful.reports.groove import ROWS, playable
from handful.training.recipes.drumming import DrumLearner
from handful.training.sweeps.study import Plan
from handful.training.sweeps.sweeping import Sweep

_FEWEST_FOR_IMPORTANCE = 6
_HEARD_STYLES = 4


def importances(done: Sweep, plan: Plan) -> dict[str, float]:
    """By PED-ANOVA (Watanabe et al., 2023), with pruned runs at the best that they reached."""
    space, study = (
        plan.space.distributions(plan.learner_type.settings_type),
        optuna.create_study(direction="maximize"),
    )
    for trial in done.trials:
        if trial.figures and trial.settings.keys() == space.keys():
            value = trial.figures[done.objective]
            study.add_trial(
                optuna.create_trial(params=trial.settings, distributions=space, value=value)
            )
    if len(study.trials) < _FEWEST_FOR_IMPORTANCE:
        return {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.25)
        shares = optuna.importance.get_param_importances(study, evaluator=evaluator)
    return {name: float(share) for name, share in shares.items()}


@torch.no_grad()
def drum_evidence(learners: dict[str, DrumLearner]) -> dict[str, Any] | None:
    """The winner comes first."""
    if not learners:
        return None
    first = next(iter(learners.values()))
    windows, truth = first.validated, first.drums.grids("validation")
    played = {name: learner.played("validation") for name, learner in learners.items()}
    styles = np.array([window.performance.style or "no style" for window in windows])
    names, sizes = np.unique(styles, return_counts=True)
    commonest = names[np.argsort(-sizes, kind="stable")].tolist()
    triplets = has_triplets(truth)
    groups = {"triplet patterns": triplets, "straight patterns": ~triplets}
    groups = {k: v for k, v in groups.items() if v.any()} | {s: styles == s for s in commonest}
    table = [
        [
            group,
            int(among.sum()),
            *(groove_figures(g[among], truth[among])["f1"] for g in played.values()),
        ]
        for group, among in groups.items()
    ]
    middles = [np.flatnonzero(styles == style) for style in commonest[:_HEARD_STYLES]]
    winner = next(iter(played.values()))
    return {
        "voices": SCORED_VOICES,
        "rows": ROWS,
        "maps": [
            [k, velocity_map(g).round(3).tolist()]
            for k, g in [("ground truth", truth), *played.items()]
        ],
        "groups": table,
        "examples": [
            _example(windows[n], truth[n], winner[n])
            for n in (int(m[len(m) // 2]) for m in middles)
        ],
    }


def _example(window: Window, truth: Floats, played: Floats) -> dict[str, Any]:
    pace = 60 / window.performance.bar.bpm

    def sounding(grid: Floats, drums: tuple[str, ...]) -> dict[str, Any]:
        hits = []
        for step, voice in np.argwhere(grid[..., HIT] > 0.5).tolist():
            cell = grid[step, voice].tolist()
            beat = max((step + cell[OFFSET]) * STEP, 0)
            hits.append(Hit(beat * pace, beat, drums[voice], round(127 * cell[VELOCITY])))
        return playable(sorted(hits), WINDOW_BEATS * pace, synthesis.sound)

    return {
        "title": f"{window.performance.style} at {60 / pace:.0f} bpm".strip(),
        "beats": [pace * beat for beat in range(int(WINDOW_BEATS) + 1)],
        "taps": sounding(tapped(truth)[:, None], ("tap",)),
        "truth": sounding(truth, SCORED_VOICES),
        "output": sounding(played, SCORED_VOICES),
    }
