"""Recipe `images`: the drawings network or a photo backbone, tuned on a user's own classes."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from handful.arrays import Ints
from handful.encoders import framing
from handful.encoders.backbones import backbone_encoder
from handful.encoders.base import Encoder
from handful.encoders.choose import (
    DRAWINGS,
    choose_encoder,
    default_encoder_name,
    hub_name,
    shipped_encoder,
)
from handful.errors import needs_extra
from handful.training.crops import random_crop
from handful.training.datasets import LabelledImages, as_shares
from handful.training.export import export_encoder
from handful.training.networks.drawing import DrawingNetwork
from handful.training.networks.layers import channels_last, folded
from handful.training.omniglot import read_data
from handful.training.recipes.tuning import SCRATCH, TuningLearner, TuningSettings
from handful.training.restoring import restored
from handful.training.warp import ORIENTATIONS, warped


class ImagesSettings(TuningSettings):
    """`tuned_share` is how much of a photo backbone learns, counted from its end."""

    start: str = "auto"
    steps: PositiveInt = 200
    batch_size: int = Field(32, ge=4)
    tuning_factor: float = Field(0.02, gt=0)
    tuned_share: float = Field(0.17, gt=0, le=1)


class ImagesLearner(TuningLearner):
    settings_type = ImagesSettings
    settings: ImagesSettings
    # Some backbones have layers that their vector does not use.
    parallel_strategy = "ddp_find_unused_parameters_true"

    def __init__(self, settings: ImagesSettings, data: str, scratch: Path) -> None:
        super().__init__(settings, data, scratch)
        examples, start = read_data(data), settings.start
        if start == "auto":
            start = default_encoder_name([example.item for example in examples])
        self._backbone_name = hub_name(start)
        self._drawings = self._backbone_name is None
        if self._backbone_name is None:
            network = DrawingNetwork()
            network = network if start == SCRATCH else restored(network, choose_encoder(start))
            self.network, self._side = channels_last(network), framing.SIDE
            self.variants = ORIENTATIONS
        else:
            with needs_extra("hub", "Training on photos"):
                from handful.encoders.hub_images import Backbone
            backbone = Backbone(self._backbone_name)
            _freeze_start(backbone, settings.tuned_share)
            self.network, self._side = backbone, backbone.side
        self.split(
            examples,
            lambda used: LabelledImages(
                used, side=self._side, drawings=self._drawings, store=scratch
            ),
        )

    def train(self, mode: bool = True) -> "ImagesLearner":
        """A backbone keeps its batch norms, which small batches would spoil."""
        super().train(mode)
        self.network.train(mode and self._drawings)
        return self

    def features(self, indices: list[int], variants: Ints, rng: Generator) -> Tensor:
        decoded, strength = map(self.training_data.decoded, indices), self.settings.augmentation
        if self._drawings:
            squares = torch.from_numpy(np.stack(list(map(as_shares, decoded))))
            return warped(squares, variants, rng, 2 * strength)
        least_area = float(np.clip(1 - strength, 0.08, 0.9))
        return torch.from_numpy(
            np.stack([random_crop(x, rng, self._side, least_area) for x in decoded])
        )

    def rival(self) -> Encoder:
        if self._backbone_name is None:
            return shipped_encoder(DRAWINGS)
        return backbone_encoder(self._backbone_name)

    def export(self, folder: Path) -> None:
        network, features = (
            (folded(self.network), "ink-1") if self._drawings else (self.network, "photo-1")
        )
        export_encoder(network, self.validation_features[:4], features, folder)


def _freeze_start(network: nn.Module, tuned_share: float) -> None:
    room = tuned_share * sum(weights.numel() for weights in network.parameters())
    for weights in reversed(list(network.parameters())):
        weights.requires_grad_(room > 0)
        room -= weights.numel()
