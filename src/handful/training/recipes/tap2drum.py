"""Recipe `tap2drum`: the reference system. Its defaults are one of its authors' chosen models."""

from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Tensor
from torch.nn import functional

from handful.arrays import Floats
from handful.grooves.grid import tapped
from handful.grooves.metrics import groove_figures
from handful.grooves.models import GRID
from handful.training.export import export_drummer
from handful.training.networks.tap2drum import Tap2DrumNetwork
from handful.training.recipes.drumming import DrumLearner
from handful.training.settings import Settings

_FORWARD_BATCH = 128


class Tap2DrumSettings(Settings):
    """Cells that hold no hit count `loss_multiplier` times as much as those that do."""

    steps: PositiveInt = 20_000
    validate_every: PositiveInt = 1000
    learning_rate: float = Field(0.0367, gt=0)
    optimizer: Literal["sgd", "adam"] = "sgd"
    batch_size: PositiveInt = 16
    width: int = Field(128, ge=2, multiple_of=2)
    feed_forward: PositiveInt = 16
    heads: PositiveInt = 1
    layers: PositiveInt = 7
    dropout: float = Field(0.159, ge=0, lt=1)
    loss_multiplier: float = Field(0.491, ge=0)

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} cannot be divided among {self.heads} heads")
        return self


class Tap2DrumLearner(DrumLearner):
    settings_type = Tap2DrumSettings
    settings: Tap2DrumSettings
    mixed_on_cpu = False
    # The authors' space, cut down to what a laptop trains in a minute or two.
    search_space: ClassVar[dict[str, Any]] = {
        "optimizer": ["sgd", "adam"],
        "learning_rate": {"low": 3e-4, "high": 0.1, "log": True},
        "batch_size": [16, 32],
        "width": [16, 32, 64],
        "feed_forward": [16, 64, 128],
        "heads": [1, 2, 4],
        "layers": {"low": 2, "high": 6},
        "dropout": {"low": 0.0, "high": 0.3},
        "loss_multiplier": {"low": 0.0, "high": 1.0},
    }

    def __init__(self, settings: Tap2DrumSettings, data: str, scratch: Path) -> None:
        super().__init__(settings, data, scratch)
        self._training = self.drums.grids("train")
        self.network = Tap2DrumNetwork(
            settings.width, settings.heads, settings.feed_forward, settings.layers, settings.dropout
        )

    def batch(self, number: int) -> tuple[Tensor, Tensor]:
        chosen = self.rng(number).integers(len(self._training), size=self.settings.batch_size)
        return torch.from_numpy(tapped(self._training[chosen])), torch.from_numpy(
            self._training[chosen]
        )

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return self._weighted_loss(torch.stack(self.network(batch[0]), -1), batch[1])

    def _weighted_loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        hits = truth[..., 0]
        cells = functional.binary_cross_entropy_with_logits(outputs[..., 0], hits, reduction="none")
        cells = cells + (outputs - truth)[..., 1:].square().sum(-1)
        return (cells * torch.where(hits > 0, 1, self.settings.loss_multiplier)).sum(-1).mean()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        kind = torch.optim.SGD if self.settings.optimizer == "sgd" else torch.optim.Adam
        return kind(self.parameters(), self.settings.learning_rate, fused=True)

    def validation(self) -> dict[str, float]:
        outputs, truth = self._outputs("validation"), self.drums.grids("validation")
        loss = self._weighted_loss(outputs, torch.from_numpy(truth))
        return groove_figures(_on_grid(outputs), truth) | {"loss": float(loss)}

    def played(self, split: str) -> Floats:
        return _on_grid(self._outputs(split))

    def _outputs(self, split: str) -> Tensor:
        taps = torch.from_numpy(tapped(self.drums.grids(split))).split(_FORWARD_BATCH)
        return torch.cat([torch.stack(self.network(x.to(self.device)), -1).cpu() for x in taps])

    def export(self, folder: Path) -> None:
        taps = torch.from_numpy(tapped(self._training[[0, -1, 0]]))
        description = {"features": GRID, "styles": [], "threshold": 0.5}
        inputs, outputs = {"taps": (taps, ["batch", "steps"])}, ["hits", "velocities", "offsets"]
        export_drummer(self.network, inputs, outputs, description, folder)


def _on_grid(outputs: Tensor) -> Floats:
    hits = outputs[..., :1] > 0
    return np.asarray((torch.cat([hits, outputs[..., 1:]], -1) * hits).numpy())
