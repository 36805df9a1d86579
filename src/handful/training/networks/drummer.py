"""The drummer: a transformer over the slots of two bars, and of the bars to imitate."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from handful.grooves import slots
from handful.grooves.kit import MANNERS, STROKES, VOICES

_HEAD = 32
_COPIES = 8
# Attention can tell places in the bar, in the pulse and in the piece apart, and velocities too.
_TURNS = {
    slots.IN_BAR: (1, 1, 2, 2),
    slots.IN_PULSE: (1, 1, 2),
    slots.PULSES: (1 / 24, 1 / 8, 1 / 3),
    slots.VELOCITY: (0.4, 1.2),
}


class _Block(nn.Module):
    def __init__(self, width: int, skip_rate: float) -> None:
        super().__init__()
        self.heads, self.skip_rate = width // _HEAD, skip_rate
        self.attend = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.ReLU(), nn.Linear(3 * width, width)
        )

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, hidden: Tensor) -> Tensor:
        parts = self.attend(x).unflatten(2, (3, self.heads, _HEAD)).permute(2, 0, 3, 1, 4)
        pair = parts[:2]
        pair = pair * cos.to(pair.dtype) + pair.roll(_HEAD // 2, -1) * sin.to(pair.dtype)
        # PyTorch's fused attention takes five times as long to train on such short sequences.
        heard = ((pair[0] * _HEAD**-0.5) @ pair[1].mT + hidden.to(pair.dtype)).softmax(-1) @ parts[
            2
        ]
        x = x + self._thinned(self.merge(heard.transpose(1, 2).flatten(2)))
        return x + self._thinned(self.think(x))

    def _thinned(self, update: Tensor) -> Tensor:
        """Dropout of whole channels, which is far cheaper on a CPU than of single numbers."""
        if not self.training:
            return update
        return update * functional.dropout(torch.ones_like(update[:, :1]), self.skip_rate)


class _Copier(nn.Module):
    """For each slot, the drums of the example's slots that are most like it, in several senses."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.costs = nn.Parameter(0.3 * torch.rand(9, _COPIES) ** 2)
        self.out = nn.Linear(_COPIES * (2 * len(VOICES) + 1), width)

    def forward(self, own: Tensor, example: Tensor) -> Tensor:
        gaps = (
            own[:, :, None, : slots.DRUMS.start] - example[:, None, :, : slots.DRUMS.start]
        ).abs()
        in_bar, in_pulse = gaps[..., slots.IN_BAR], gaps[..., slots.IN_PULSE]
        places = torch.stack(
            [in_bar, (in_bar - 0.5).abs() * in_bar, in_pulse, (in_pulse - 0.5).abs() * in_pulse], -1
        )
        differences = torch.cat(
            [4 * gaps[..., slots.TAPPED : slots.PULSES], (places > 1e-3).to(gaps.dtype)], -1
        )
        scores = -10 * differences @ self.costs - 1e4 * (1 - example[:, None, :, :1])
        weights = scores.float().softmax(2).transpose(2, 3)
        copied = weights.flatten(1, 2) @ example[..., slots.DRUMS]
        fit = (scores.amax(2) / 4).tanh()
        found = torch.cat(
            [copied.reshape(own.shape[0], own.shape[1], -1), fit.to(copied.dtype)], -1
        )
        result: Tensor = self.out(found) * example[:, :1, :1]
        return result


class DrummerNetwork(nn.Module):
    strokes: Tensor
    turns: Tensor
    used: Tensor

    def __init__(self, styles: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.read = nn.Sequential(
            nn.Linear(slots.COLUMNS, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.style = nn.Embedding(styles + 1, width)
        nn.init.normal_(self.style.weight, std=0.02)
        self.copy = _Copier(width)
        self.blocks = nn.ModuleList(_Block(width, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        voices = len(VOICES)
        self.sizes = [len(STROKES), voices, voices, voices, MANNERS, MANNERS * voices]
        self.head = nn.Linear(width, sum(self.sizes))
        turns = torch.zeros(slots.DRUMS.start, _HEAD // 2)
        pairs = [(column, turn) for column, its in _TURNS.items() for turn in its]
        for number, (column, turn) in enumerate(pairs):
            turns[column, number] = 2 * math.pi * turn
        self.register_buffer("turns", torch.cat([-turns, turns], 1), persistent=False)
        self.register_buffer("strokes", torch.from_numpy(STROKES), persistent=False)
        # Where a window starts is arbitrary, so only differences in time may count.
        used = torch.arange(slots.COLUMNS) != slots.PULSES
        self.register_buffer("used", used.float(), persistent=False)

    def forward(self, own: Tensor, example: Tensor, style: Tensor) -> tuple[Tensor, ...]:
        """The arrays of an `Expectation`. Style 0 is none, and so is an example of zeros."""
        both = torch.cat([own, example], 1)
        x = self.read(both * self.used) + self.style(style)[:, None]
        x = x + functional.pad(self.copy(own, example), (0, 0, 0, example.shape[1]))
        with torch.autocast(own.device.type, enabled=False):
            angles = (both[..., : slots.DRUMS.start] @ self.turns)[:, None]
        cos, sin = angles.cos(), angles.sin()
        hidden = -1e4 * (1 - both[:, None, None, :, slots.PRESENT])
        for block in self.blocks:
            x = block(x, cos, sin, hidden)
        outputs = self.head(self.norm(x[:, : own.shape[1]])).float().split(self.sizes, -1)
        strokes, voices, velocities, offsets, manners, tilts = outputs
        return (
            strokes + (voices @ self.strokes.T).float(),
            0.5 + 0.25 * velocities,
            0.03 * offsets,
            manners,
            3 * tilts.unflatten(2, (MANNERS, len(VOICES))),
        )
