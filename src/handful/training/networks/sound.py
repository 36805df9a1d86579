"""The network of the shipped sound encoder.

One small trunk feeds five heads, each trained to ignore something else: `notes` ignores pitch,
`speech` ignores the speaker. The vector joins all five, and a view of the trunk's early layers.
A gate turns up the heads that suit the sound, which also sets unrelated sounds far apart.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from handful.encoders.sound_features import BANDS, CHANNELS
from handful.training.networks.layers import Normed, Stage

FAMILIES = ("notes", "hits", "speech", "scenes")
HEAD_FAMILIES = {"notes": 0, "hits": 1, "speech": 2, "scenes": 3, "kit": 1}
HEAD_WIDTH, BLOCK = 384, 128

_WIDTH, _WIDE = 32, 512
_EARLY = 2 * _WIDTH * BANDS // 4
_GATE_FLOOR = 0.15
# Most categories of hits are kinds of drum.
_KIT_GAIN = 1.3


@dataclass(frozen=True)
class Trunk:
    early: Tensor
    pooled: Tensor


class SoundNetwork(nn.Module):
    """Pictures (see `sound_features`) to unit vectors of 768 numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Normed(nn.Conv2d(CHANNELS, _WIDTH, 4, 2, 1, bias=False))
        self.low = Stage(nn.Conv2d(_WIDTH, 2 * _WIDTH, 3, 2, 1, bias=False), (3, 3))
        self.middle = Stage(nn.Conv2d(2 * _WIDTH, 4 * _WIDTH, 3, 2, 1, bias=False), (3, 3))
        self.high = Stage(nn.Conv2d(4 * _WIDTH, _WIDE, (BANDS // 8, 1), bias=False), (1, 3))
        self.heads = nn.ModuleDict(
            {name: Normed(nn.Linear(2 * _WIDE, HEAD_WIDTH, bias=False)) for name in HEAD_FAMILIES}
        )
        self.gate = nn.Linear(2 * _WIDE, len(FAMILIES))
        self.readouts = nn.ModuleDict({name: nn.Linear(HEAD_WIDTH, BLOCK) for name in self.heads})
        self.readouts["early"] = nn.Linear(2 * _EARLY, BLOCK)

    def trunk(self, pictures: Tensor) -> Trunk:
        low = self.low(self.stem(pictures).relu_())
        middle = self.middle(low)
        high = self.high(middle).flatten(2)
        early = [functional.normalize(stage.mean(3).flatten(1)) for stage in (low, middle)]
        return Trunk(torch.cat(early, 1), torch.cat([high.mean(2), high.amax(2)], 1))

    def head(self, name: str, pooled: Tensor) -> Tensor:
        return functional.normalize(self.heads[name](pooled).relu())

    def readout_inputs(self, trunk: Trunk) -> dict[str, Tensor]:
        return {name: self.head(name, trunk.pooled) for name in self.heads} | {"early": trunk.early}

    def forward(self, pictures: Tensor) -> Tensor:
        trunk = self.trunk(pictures)
        suits = (_GATE_FLOOR + self.gate(trunk.pooled).softmax(1)).sqrt()
        blocks = []
        for name, features in self.readout_inputs(trunk).items():
            block = functional.normalize(self.readouts[name](features))
            block = block * _KIT_GAIN if name == "kit" else block
            family = HEAD_FAMILIES.get(name)
            blocks.append(block if family is None else suits[:, family, None] * block)
        return functional.normalize(torch.cat(blocks, 1))
