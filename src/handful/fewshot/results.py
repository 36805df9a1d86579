"""What an evaluation found, as figures, a table, JSON and its episodes."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from handful.arrays import Floats, Ints
from handful.fewshot.episodes import Episode
from handful.files import PathLike, write_text
from handful.media.collection import Example


@dataclass(frozen=True)
class Estimate:
    """A mean over episodes, and half the width of its 95% interval (None from one episode)."""

    mean: float
    interval: float | None

    @classmethod
    def of(cls, values: Floats) -> "Estimate":
        if (freedom := len(values) - 1) == 0:
            return cls(float(values[0]), None)
        # Student's t: exact for the first few, then a series that is within 0.5%.
        series = 1.96 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3
        quantile = {1: 12.706, 2: 4.303, 3: 3.182}.get(freedom, series)
        return cls(float(values.mean()), float(quantile * values.std(ddof=1) / len(values) ** 0.5))

    def points(self, sign: str = "") -> str:
        spread = "" if self.interval is None else f" ± {100 * self.interval:.1f}"
        return f"{100 * self.mean:{sign}.1f}{spread}"


@dataclass(frozen=True)
class Result:
    """One encoder with one method. `difference` is from the first result, paired by episode."""

    encoder: str
    method: str
    accuracy: float
    interval: float | None
    difference: Estimate | None
    per_class: dict[str, float]
    confusion: list[list[int]]
    """Queries counted by true class (rows) and answer (columns)."""


@dataclass(frozen=True)
class Evaluation:
    way: int
    shot: int
    queries: int
    seed: int
    classes: list[str]
    results: list[Result]
    left_out: dict[str, str]
    """Classes too small for an episode, each with the reason."""
    skipped: dict[str, str]
    """Files that could not be used, each with the cause."""
    episodes: list[Episode] = field(repr=False)
    examples: list[Example] = field(repr=False)
    vectors: dict[str, Floats] = field(repr=False)

    @property
    def accuracy(self) -> float:
        """Of the first result."""
        return self.results[0].accuracy

    @property
    def interval(self) -> float | None:
        return self.results[0].interval

    @property
    def protocol(self) -> str:
        return (
            f"{self.way}-way {self.shot}-shot, up to {self.queries} queries per class, "
            f"{len(self.episodes)} episodes, seed {self.seed}. Intervals are 95%."
        )

    def table(self) -> list[list[str]]:
        """A heading, then one row of text per result."""
        rows = [["encoder", "method", "accuracy %", "against the first, paired"]]
        for result in self.results:
            accuracy = Estimate(result.accuracy, result.interval).points()
            difference = result.difference.points("+") if result.difference else ""
            rows.append([result.encoder, result.method, accuracy, difference])
        return [row[: 4 if len(self.results) > 1 else 3] for row in rows]

    def as_dict(self) -> dict[str, Any]:
        """What `--format json` prints: the first result at the top, and all under `results`."""
        results = [asdict(result) for result in self.results]
        names = ("way", "shot", "queries", "seed", "classes", "left_out", "skipped")
        settings = {name: getattr(self, name) for name in names}
        return {**results[0], **settings, "episodes": len(self.episodes), "results": results}

    def export_episodes(self, path: PathLike) -> None:
        """JSON Lines: per episode, the `source` and `label` of its `support` and its `query`."""

        def listed(positions: Ints) -> list[dict[str, str]]:
            examples = (self.examples[position] for position in positions)
            return [{"source": example.source, "label": example.label} for example in examples]

        records = ({"support": listed(e.support), "query": listed(e.query)} for e in self.episodes)
        write_text(path, "".join(json.dumps(record) + "\n" for record in records))
