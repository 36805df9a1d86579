"""The network of the shipped drawings encoder.

Its vector joins a head that tells any two characters apart, direction included, and one that
knows music notation, where a note is the same whichever way its stem points.
"""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

from handful.encoders.framing import SIDE
from handful.training.networks.layers import Normed, Stage, take_shapes

SHAPE_WIDTH, NOTATION_WIDTH = 384, 128

_WIDTHS = (24, 48, 112, 192)
_FLAT = _WIDTHS[-1] * (SIDE // 16) ** 2


class DrawingNetwork(nn.Module):
    """Framed ink (see `ink`) to unit vectors of 512 numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Normed(nn.Conv2d(1, _WIDTHS[0], 4, 2, 1, bias=False))
        self.stages = nn.Sequential()
        for narrow, wide in itertools.pairwise(_WIDTHS):
            self.stages.append(Stage(nn.Conv2d(narrow, wide, 3, 2, 1, bias=False), (3, 3)))
        self.shape = Normed(nn.Linear(_FLAT, SHAPE_WIDTH, bias=False))
        self.notation = Normed(nn.Linear(_FLAT, NOTATION_WIDTH, bias=False))
        self.gate = nn.Linear(_FLAT, 1)
        # Users keep runs and sweeps whose network has other widths.
        self.register_load_state_dict_pre_hook(take_shapes)  # type: ignore[no-untyped-call]

    def trunk(self, drawings: Tensor) -> Tensor:
        features: Tensor = self.stages(self.stem(drawings).relu_())
        return features.flatten(1)

    def forward(self, drawings: Tensor) -> Tensor:
        features = self.trunk(drawings)
        shape, notation = map(functional.normalize, (self.shape(features), self.notation(features)))
        weight = 0.3 + 0.9 * self.gate(features).sigmoid()
        return functional.normalize(torch.cat([shape, weight * notation], 1))
