"""What the recipes for labelled data share: a split by class, and few-shot validation."""

import functools
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor

from handful.arrays import Floats
from handful.fewshot.episodes import Episode, EpisodeDrawer
from handful.fewshot.evaluation import score_episodes
from handful.fewshot.methods import choose_method
from handful.media.collection import Example
from handful.training.datasets import LabelledData
from handful.training.learner import Learner
from handful.training.settings import Settings
from handful.training.splits import check_disjoint, choose_classes

_MOST_VALIDATED = 2000
_FORWARD_BATCH = 32
_LOSS_EPISODES = 30


class HeldOutSettings(Settings):
    train_classes: list[str] | None = None
    validation_classes: list[str] | None = None
    validation_share: float = Field(0.35, gt=0, lt=1)
    validation_episodes: PositiveInt = 100
    way: int = Field(5, ge=2)
    shot: PositiveInt = 5
    queries: PositiveInt = 20


class HeldOutLearner(Learner):
    """Validates on episodes from classes that training never sees."""

    settings: HeldOutSettings

    def split(
        self,
        examples: list[Example],
        load: Callable[[list[Example]], LabelledData],
        usual: tuple[list[str] | None, list[str] | None] = (None, None),
    ) -> None:
        """`usual` are the training and validation classes, if the settings name none."""
        settings = self.settings
        named = (settings.train_classes, settings.validation_classes)
        named = usual if named == (None, None) else named
        labels = [example.label for example in examples]
        sides = choose_classes(
            labels, *named, settings.validation_share, settings.seed, settings.shot + 1
        )
        check_disjoint(examples, *sides)
        used = {*sides[0], *sides[1]}
        data = load([example for example in examples if example.label in used])
        self.skipped = data.skipped
        self.training_data, self.validation_data = map(data.only, sides)

        # A bounded sample of each class keeps validation quick on large data.
        held_out = self.validation_data.labels
        room = max(settings.shot + settings.queries, _MOST_VALIDATED // len(sides[1]))
        taken = Counter[str]()
        self.validated = []
        for index in self.rng(0).permutation(len(held_out)).tolist():
            taken[held_out[index]] += 1
            if taken[held_out[index]] <= room:
                self.validated.append(index)
        self._drawer = EpisodeDrawer(
            [held_out[index] for index in self.validated],
            way=min(settings.way, len(sides[1])),
            shot=settings.shot,
            queries=settings.queries,
            seed=settings.seed,
        )
        self._drawer.require_every_class()
        self._episodes = [self._drawer.draw(n) for n in range(settings.validation_episodes)]

    @functools.cached_property
    def validation_features(self) -> Tensor:
        return torch.stack([self.validation_data[index][0] for index in self.validated])

    def few_shot_figures(
        self, network: torch.nn.Module, features: Tensor, method: str | None = None
    ) -> dict[str, float]:
        """`features` are those of the `validated` examples."""
        vectors = self._vectors(network, features)
        accuracy = float(self.accuracies(vectors, method).mean())
        figures = {"accuracy": accuracy, "chance": 1 / self._drawer.way}
        loss = self.held_out_loss(torch.from_numpy(vectors), self._episodes[:_LOSS_EPISODES])
        return figures if loss is None else figures | {"loss": loss}

    def held_out_loss(self, vectors: Tensor, episodes: list[Episode]) -> float | None:
        """The recipe's loss, if it can be taken on classes that it was not trained on."""
        return None

    def _vectors(self, network: torch.nn.Module, features: Tensor) -> Floats:
        batches = (network(batch.to(self.device)) for batch in features.split(_FORWARD_BATCH))
        return torch.cat(list(batches)).float().cpu().numpy()

    def accuracies(self, vectors: Floats, method: str | None) -> Floats:
        """One per validation episode, from the vectors of the `validated` examples."""
        if not np.isfinite(vectors).all():
            return np.full(len(self._episodes), np.nan)
        return score_episodes(choose_method(method), vectors, self._episodes, self._drawer.classes)[
            0
        ]

    def verdict(self, folder: Path) -> dict[str, Any]:
        return {
            "train_classes": self.training_data.classes,
            "validation_classes": self.validation_data.classes,
        }
