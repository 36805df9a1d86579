"""Recipe `melody-dense`: the TensorFlow.js demonstration's network, trained as its author did."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from handful.encoders.melody.steps import one_hot_steps
from handful.errors import HandfulError
from handful.media.notation.typed import read_typed
from handful.training.export import export_encoder
from handful.training.learner import Learner
from handful.training.networks.melody import DenseNetwork
from handful.training.settings import Settings
from handful.training.tunes import read_tunes


class DenseSettings(Settings):
    """With a `validation_share` of 0, every melody is trained on, and validates too."""

    steps: PositiveInt = 16
    validate_every: PositiveInt = 100
    learning_rate: float = Field(0.2, gt=0)
    batch_size: PositiveInt = 1
    units: PositiveInt = 96
    pitch_classes: bool = False
    validation_share: float = Field(0.25, ge=0, lt=1)
    test_tune: str = "1 3 5 1 6 5 3 1"


class DenseLearner(Learner):
    settings_type = DenseSettings
    settings: DenseSettings
    mixed_on_cpu = False
    search_space: ClassVar[dict[str, Any]] = {
        "learning_rate": {"low": 0.003, "high": 1.0, "log": True},
        "units": [16, 32, 96, 256],
        "batch_size": [1, 4, 16],
        "pitch_classes": [False, True],
    }

    def __init__(self, settings: DenseSettings, data: str, scratch: Path) -> None:
        super().__init__(settings, data, scratch)
        tunes = read_tunes(data, scratch)
        self.skipped, self.classes = tunes.skipped, tunes.classes
        if (test_tune := one_hot_steps(read_typed(settings.test_tune))) is None:
            raise HandfulError("test_tune has no notes")
        self._test_tune = torch.from_numpy(test_tune)
        self._steps = torch.from_numpy(np.array([one_hot_steps(score) for score in tunes.scores]))
        self._targets = torch.from_numpy(tunes.targets)
        self._training, held = tunes.split(settings.validation_share, settings.validation_share > 0)
        self._validated = held if len(held) else self._training
        self.network = DenseNetwork(settings.units, pooled=settings.pitch_classes)
        self.softmax = nn.Linear(self.network.width, len(self.classes))

    def batch(self, number: int) -> tuple[Tensor, Tensor]:
        size, count = self.settings.batch_size, len(self._training)
        lap, place = divmod(number * size, count)
        chosen = np.roll(self.rng(lap).permutation(self._training), -place)[:size]
        return self._steps[chosen], self._targets[chosen]

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return functional.cross_entropy(self.softmax(self.network(batch[0])), batch[1])

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), self.settings.learning_rate)

    def validation(self) -> dict[str, float]:
        logits = self.softmax(self.network(self._steps[self._validated].to(self.device))).cpu()
        targets = self._targets[self._validated]
        return {
            "accuracy": float((logits.argmax(1) == targets).float().mean()),
            "loss": float(functional.cross_entropy(logits, targets)),
            "chance": 1 / len(self.classes),
        }

    def export(self, folder: Path) -> None:
        export_encoder(self.network, self._steps[[0, 1, -1]], "melody-steps-1", folder)

    @torch.no_grad()
    def verdict(self, folder: Path) -> dict[str, Any]:
        shares = self.softmax(self.network(self._test_tune[None])).softmax(1)[0].tolist()
        answer = dict(zip(self.classes, shares, strict=True))
        listed = ", ".join(f"{label} {share:.2f}" for label, share in answer.items())
        return {"message": f"Its answer for {self.settings.test_tune}: {listed}.", "answer": answer}
