"""The melody networks: the shipped one, and the TensorFlow.js demonstration's."""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

from handful.encoders.melody import features, song_traits
from handful.encoders.melody.line_traits import NOTE_CODES
from handful.encoders.melody.steps import STEPS
from handful.training.networks.idioms import idiom_directions

HIDDEN, KEPT_DIRECTIONS = 128, 256

_CHANNELS = 64
_REACHES = (1, 2, 4)
# The lengths of a vector's parts, beside 1 for the designed traits of a line.
_LEARNED, _SHARED, _LINE_IN_SONG = 0.7, 0.8, 0.3
# No labelled songs are in the training data, so these are set by what tells genres apart: who
# plays, then the drums and the tempo, then the rest. Blocks not named weigh `_USUAL_WEIGHT`.
_USUAL_WEIGHT, _IDIOM_WEIGHT = 0.7, 1.5
_SONG_WEIGHTS = {
    "families": 1.0,
    "family presence": 0.8,
    "programs": 0.5,
    "ensemble": 0.4,
    "drum pitches": 0.5,
    "drum pattern": 1.0,
    "drum feel": 1.0,
    "chords": 1.0,
    "song degrees": 1.0,
    "bass values": 0.6,
    "bass places": 0.6,
    "part leaps": 1.0,
    "part places": 0.9,
    "tempo": 0.5,
    "pace": 0.5,
}


class MelodyNetwork(nn.Module):
    """Designed traits, whitened, beside what a small network hears in them and in the notes."""

    centre: Tensor
    whitening: Tensor
    hidden_centre: Tensor
    hidden_scale: Tensor
    first_codes: Tensor
    song_weights: Tensor
    idioms: Tensor

    def __init__(self) -> None:
        super().__init__()
        traits = features.LINE.stop
        firsts = list(itertools.accumulate((size + 1 for size in NOTE_CODES), initial=0))
        self.codes = nn.Embedding(firsts[-1], _CHANNELS)
        nn.init.normal_(self.codes.weight, std=0.3)
        self.mixers = nn.ModuleList(nn.Linear(3 * _CHANNELS, _CHANNELS) for _ in _REACHES)
        self.norm = nn.LayerNorm(_CHANNELS)
        self.traits = nn.Sequential(nn.Dropout(0.1), nn.Linear(traits, HIDDEN), nn.ReLU())
        self.join = nn.Sequential(nn.Linear(HIDDEN + _CHANNELS, HIDDEN), nn.ReLU(), nn.Dropout(0.1))
        self.register_buffer("centre", torch.zeros(traits))
        self.register_buffer("whitening", torch.zeros(traits, KEPT_DIRECTIONS))
        self.register_buffer("hidden_centre", torch.zeros(HIDDEN))
        self.register_buffer("hidden_scale", torch.ones(()))
        self.register_buffer("first_codes", torch.tensor(firsts[:-1])[:, None], persistent=False)
        weights = [
            torch.full((block.size,), _SONG_WEIGHTS.get(name, _USUAL_WEIGHT))
            for name, block in song_traits.BLOCKS.items()
        ]
        self.register_buffer("song_weights", torch.cat(weights), persistent=False)
        idioms = _IDIOM_WEIGHT * torch.from_numpy(idiom_directions())
        self.register_buffer("idioms", idioms, persistent=False)

    def hidden(self, rows: Tensor) -> Tensor:
        codes = rows[:, features.CODES].unflatten(1, (len(NOTE_CODES), -1)).long()
        present = (codes.amax(1) > 0)[..., None].float()
        x = self.codes(codes + self.first_codes).sum(1) * present
        for mixer, reach in zip(self.mixers, _REACHES, strict=True):
            wide = functional.pad(x, (0, 0, reach, reach))
            around = torch.cat([wide[:, : -2 * reach], x, wide[:, 2 * reach :]], -1)
            x = (x + mixer(around).relu()) * present
        heard = self.norm(x.sum(1) / present.sum(1).clamp(min=1))
        traits = self.traits(3 * (rows[:, features.LINE] - self.centre))
        hidden: Tensor = self.join(torch.cat([heard, traits], 1))
        return hidden

    def forward(self, rows: Tensor) -> Tensor:
        has_line, is_song = rows[:, features.HAS_LINE, None], rows[:, features.IS_SONG, None]
        designed = (rows[:, features.LINE] - self.centre) @ self.whitening
        learned = (self.hidden(rows) - self.hidden_centre) * (self.hidden_scale * _LEARNED)
        # The shared part makes any two tunes more alike than a tune and a drum beat.
        line = torch.cat([designed, learned, _SHARED * has_line], 1)
        share = has_line * (1 - (1 - _LINE_IN_SONG) * is_song)
        song = rows[:, features.SONG] * is_song
        return torch.cat([line * share, song * self.song_weights, song @ self.idioms], 1)


class DenseNetwork(nn.Module):
    """One ReLU layer per step, flattened. `pooled` adds a branch that ignores position."""

    def __init__(self, units: int, *, pooled: bool) -> None:
        super().__init__()
        self.steps = nn.Linear(12, units)
        self.pitch_classes = nn.Linear(12, units) if pooled else None
        self.width = units * (STEPS + pooled)

    def forward(self, steps: Tensor) -> Tensor:
        parts = [self.steps(steps).relu().flatten(1)]
        if self.pitch_classes is not None:
            parts.append(self.pitch_classes(steps.sum(1)).relu())
        return torch.cat(parts, 1)
