"""Choosing among a run's saved steps, from its smoothed curves."""

from collections.abc import Collection, Sequence

from handful.training.sweeps.funnel import degeneracy
from handful.training.trainer import History

RULES = {
    "loss": "the lowest held-out loss",
    "gap": "the smallest gap between held-out and training loss, once it has learned",
    "best": "the best validation figure",
}

# A run has learned once it has come this far from its first figure to its best.
_LEARNED = 0.9


def smoothed(values: Sequence[float], memory: float) -> list[float]:
    """An exponential moving average, corrected for its start as TensorBoard's is."""
    averages, total, weight = [], 0.0, 0.0
    for value in values:
        total, weight = memory * total + value, memory * weight + 1
        averages.append(total / weight)
    return averages


def curves(history: History, objective: str, memory: float) -> dict[str, list[float]]:
    trained = history[1:]
    names = [name for name in (objective, "loss", "train_loss") if name in trained[0]]
    lines = {name: smoothed([figures[name] for figures in trained], memory) for name in names}
    if "loss" in lines:
        lines["gap"] = [a - b for a, b in zip(lines["loss"], lines["train_loss"], strict=True)]
    return lines


def choose_step(
    history: History, saved: Collection[int], objective: str, rule: str, memory: float
) -> tuple[dict[str, float], str] | None:
    """The step's figures, and the rule that chose it. None if no saved step is sound."""
    trained, lines = history[1:], curves(history, objective, memory)
    sound = [n for n, past in enumerate(trained) if past["step"] in saved and not degeneracy(past)]
    if not sound:
        return None
    # Some recipes have no loss on classes that they never saw.
    rule = rule if "loss" in lines else "best"
    scores = lines[objective]
    if rule == "gap":
        best = max(scores[n] for n in sound)
        enough = best - (1 - _LEARNED) * abs(best - min(history[0][objective], scores[0]))
        chosen = min((n for n in sound if scores[n] >= enough), key=lambda n: abs(lines["gap"][n]))
    else:
        chosen = min(sound, key=lambda n: lines["loss"][n] if rule == "loss" else -scores[n])
    return trained[chosen], RULES[rule]
