"""What the recipes for a user's own classes share: their loss, and their verdict."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from numpy.random import Generator
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from handful.arrays import Floats, Ints
from handful.encoders.base import Encoder
from handful.encoders.choose import choose_encoder
from handful.fewshot.episodes import Episode
from handful.fewshot.results import Estimate
from handful.training.losses import contrast
from handful.training.recipes.held_out import HeldOutLearner, HeldOutSettings

SCRATCH = "scratch"

_SHARPNESS = 16.0


class TuningSettings(HeldOutSettings):
    """`tuning_factor` scales the learning rate when the start is not from scratch."""

    start: str
    steps: PositiveInt = 400
    validate_every: PositiveInt = 50
    learning_rate: float = Field(3e-3, gt=0)
    tuning_factor: float = Field(0.05, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    batch_size: int = Field(64, ge=4)
    augmentation: float = Field(0.5, ge=0)


class TuningLearner(HeldOutLearner):
    """Contrast on the very vectors that will be used.

    Each class is split into `variants`, such as transpositions, that count as classes of their
    own. That keeps the network from learning only what tells a few classes apart.
    """

    settings: TuningSettings
    network: nn.Module
    variants = 1
    search_space: ClassVar[dict[str, Any]] = {
        "learning_rate": {"low": 3e-4, "high": 3e-2, "log": True},
        "weight_decay": {"low": 0.005, "high": 0.3, "log": True},
        "augmentation": {"low": 0.0, "high": 1.0},
    }

    @abstractmethod
    def features(self, indices: list[int], variants: Ints, rng: Generator) -> Tensor:
        """Augmented inputs for these training examples."""

    @abstractmethod
    def rival(self) -> Encoder:
        """What the user would have without this training."""

    def batch(self, number: int) -> tuple[Tensor, Tensor]:
        rng, members = self.rng(number), self.training_data.members
        chosen = np.resize(
            rng.permutation(len(members) * self.variants), self.settings.batch_size // 2
        )
        groups = (members[source // self.variants] for source in chosen)
        pairs = [group[n] for group in groups for n in rng.choice(len(group), 2, len(group) < 2)]
        sources = np.repeat(chosen, 2)
        return self.features(pairs, sources % self.variants, rng), torch.from_numpy(sources)

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return contrast(self.network(batch[0]), batch[1], _SHARPNESS)

    def held_out_loss(self, vectors: Tensor, episodes: list[Episode]) -> float:
        losses = []
        for episode in episodes:
            # Two of each class, as in a batch.
            support = episode.support[np.unique(episode.support_targets, return_index=True)[1]]
            query = episode.query[np.unique(episode.query_targets, return_index=True)[1]]
            classes = torch.arange(len(support)).repeat(2)
            losses.append(float(contrast(vectors[[*support, *query]], classes, _SHARPNESS)))
        return float(np.mean(losses))

    def configure_optimizers(self) -> OptimizerLRScheduler:
        factor = 1 if self.settings.start == SCRATCH else self.settings.tuning_factor
        return self.annealed_adamw(self.settings.weight_decay, factor)

    def validation(self) -> dict[str, float]:
        return self.few_shot_figures(self.network, self.validation_features)

    def verdict(self, folder: Path) -> dict[str, Any]:
        """The exported encoder against its rival, on the same episodes."""

        def accuracies(encoder: Encoder) -> Floats:
            batches = (list(batch.numpy()) for batch in self.validation_features.split(16))
            return self.accuracies(np.concatenate(list(map(encoder.forward, batches))), None)

        rival = self.rival()
        before, after = accuracies(rival), accuracies(choose_encoder(folder))
        gain = Estimate.of(after - before)
        # Choosing the best step on these episodes flatters it, so noise alone must not win.
        beat = gain.mean > max(gain.interval or 0, 0.005)
        message = (
            f"It {'beat' if beat else 'did not beat'} the default encoder ({rival.name}) on "
            f"{len(self.validation_data.classes)} classes kept out of training: "
            f"{after.mean():.1%} against {before.mean():.1%} ({gain.points('+')} points)."
        )
        figures = {"default_accuracy": float(before.mean()), "beat_default": bool(beat)}
        return {"message": message, **figures, **super().verdict(folder)}
