"""What a recipe hands to the trainer."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor

from handful.errors import HandfulError
from handful.training.settings import Settings


class DivergedError(HandfulError):
    def __init__(self, what: str, step: int, settings: Settings) -> None:
        super().__init__(
            f"training diverged: {what} is not finite at step {step}. "
            f"Try a learning_rate below {settings.learning_rate:g}."
        )


class Learner(LightningModule, ABC):
    """A recipe with its data and its network. It is built as `Learner(settings, data, scratch)`."""

    settings_type: ClassVar[type[Settings]]
    # Whether 16-bit arithmetic may be used on a CPU that has it.
    mixed_on_cpu: ClassVar[bool] = True
    parallel_strategy: ClassVar[str] = "ddp"
    # The validation figure whose highest checkpoint is exported, and the option that takes it.
    objective: ClassVar[str] = "accuracy"
    option: ClassVar[str] = "--encoder"
    # What a sweep searches by default, in the form of a space file.
    search_space: ClassVar[dict[str, Any]] = {
        "learning_rate": {"low": 1e-4, "high": 1e-2, "log": True}
    }

    def __init__(self, settings: Settings, data: str, scratch: Path) -> None:
        super().__init__()
        self.settings = settings
        self.skipped: dict[str, str] = {}

    @abstractmethod
    def batch(self, number: int) -> Any:
        """Depends on the seed and `number` alone, so that resuming changes nothing."""

    @abstractmethod
    def loss(self, batch: Any) -> Tensor: ...

    @abstractmethod
    def validation(self) -> dict[str, float]:
        """Figures on held-out data, with "accuracy" and the `objective` among them.

        "loss" is the training loss on that data, and "chance" the accuracy of guessing.
        """

    @abstractmethod
    def export(self, folder: Path) -> None:
        """Writes the model for use without PyTorch."""

    def test_figures(self) -> dict[str, float]:
        """As `validation`, on the test split, if the data has one."""
        return {}

    def verdict(self, folder: Path) -> dict[str, Any]:
        """Anything more to say about the exported model. A "message" is shown to the user."""
        return {}

    def train_dataloader(self) -> Iterator[Any]:
        step, trainer = self.trainer.global_step, self.trainer
        while True:
            yield self.batch(step * trainer.world_size + trainer.global_rank)
            step += 1

    def training_step(self, batch: Any, batch_index: int) -> Tensor:
        loss = self.loss(batch)
        # Every device must stop together, or the others would wait for ever.
        if self.trainer.strategy.reduce_boolean_decision(not loss.isfinite(), all=False):
            raise DivergedError("the loss", self.global_step + 1, self.settings)
        self.log("train/loss", loss, batch_size=1)
        return loss

    def rng(self, number: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, number, 1])

    def annealed_adamw(self, weight_decay: float, rate_factor: float = 1) -> OptimizerLRScheduler:
        optimizer = torch.optim.AdamW(
            [weights for weights in self.parameters() if weights.requires_grad],
            self.settings.learning_rate * rate_factor,
            weight_decay=weight_decay,
            fused=True,
        )
        return self.annealed(optimizer)

    def annealed(self, optimizer: torch.optim.Optimizer) -> OptimizerLRScheduler:
        """A short warm-up, a plateau, then a straight line to zero."""
        steps = self.settings.steps
        warm_up = min(100, steps / 10)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / warm_up, 1, (1 - step / steps) / 0.7)
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
