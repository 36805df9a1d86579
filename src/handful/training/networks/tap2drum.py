"""The Tap2Drum transformer encoder, as its authors describe it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from handful.grooves.kit import SCORED_VOICES


class _Layer(nn.Module):
    """`nn.TransformerEncoderLayer`, without the fused attention that is slow on 32 steps."""

    def __init__(self, width: int, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.attend, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, feed_forward), nn.Linear(feed_forward, width)
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])
        self.drop = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.attend(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        weights = self.drop((query * query.shape[-1] ** -0.5 @ key.mT).softmax(-1))
        x = self.norms[0](x + self.drop(self.merge((weights @ value).transpose(1, 2).flatten(2))))
        out: Tensor = self.norms[1](x + self.drop(self.narrow(self.drop(self.widen(x).relu()))))
        return out


class Tap2DrumNetwork(nn.Module):
    def __init__(
        self, width: int, heads: int, feed_forward: int, layers: int, dropout: float
    ) -> None:
        super().__init__()
        self.read, self.drop = nn.Linear(3, width), nn.Dropout(dropout)
        self.layers = nn.Sequential(
            *(_Layer(width, heads, feed_forward, dropout) for _ in range(layers)),
            nn.LayerNorm(width),
        )
        self.head = nn.Linear(width, 3 * len(SCORED_VOICES))

    def forward(self, taps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Per step and voice: the logit of a hit, its velocity, and its offset in steps."""
        x = functional.relu(self.read(taps))
        width = self.read.out_features
        rates = 1e4 ** -(torch.arange(0, width, 2, device=x.device) / width)
        angles = torch.arange(x.shape[1], device=x.device)[:, None] * rates
        x = self.drop(x + torch.stack([angles.sin(), angles.cos()], -1).flatten(1))
        hits, velocities, offsets = self.head(self.layers(x)).float().chunk(3, -1)
        return hits, velocities.sigmoid(), 0.5 * offsets.tanh()
