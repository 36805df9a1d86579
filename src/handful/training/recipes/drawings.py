"""Recipe `drawings`: the shipped drawings encoder, from Omniglot and synthesised handwriting."""

import itertools
from pathlib import Path

import numpy as np
import torch
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from numpy.random import Generator
from pydantic import Field, PositiveInt
from torch import Tensor
from torch.nn import functional

from handful.arrays import Floats
from handful.encoders.framing import SIDE, framed
from handful.training.datasets import LabelledImages, as_shares
from handful.training.export import export_encoder
from handful.training.losses import Proxies
from handful.training.networks.drawing import NOTATION_WIDTH, SHAPE_WIDTH, DrawingNetwork
from handful.training.networks.layers import channels_last, folded
from handful.training.omniglot import read_data
from handful.training.pen import glyphs, notation
from handful.training.pen.strokes import Strokes, drawn
from handful.training.recipes.held_out import HeldOutLearner, HeldOutSettings
from handful.training.warp import ORIENTATIONS, warped

# From benchmarks/fit_drawings_threshold.py: the highest that keeps 99.5% from five examples.
_STRANGER_SIMILARITY = 0.15


class DrawingsSettings(HeldOutSettings):
    steps: PositiveInt = 30_000
    validate_every: PositiveInt = 2000
    learning_rate: float = Field(4e-3, gt=0)
    weight_decay: float = Field(0.1, ge=0)
    augmentation: float = Field(1.0, ge=0)
    validation_share: float = Field(0.06, gt=0, lt=1)
    validation_episodes: PositiveInt = 400
    way: int = Field(20, ge=2)
    shot: PositiveInt = 1
    characters_per_batch: PositiveInt = 128
    invented_per_batch: PositiveInt = 28
    symbols_per_batch: PositiveInt = 36
    invented_families: PositiveInt = 300
    orientations: int = Field(ORIENTATIONS, ge=1, le=ORIENTATIONS)


def _inked(rng: Generator, strokes: Strokes, symbol: str = "") -> Floats:
    pens = [notation.PENS[symbol]] if symbol in notation.PENS else []
    square = framed(drawn(rng, strokes, *pens))
    assert square is not None
    return square[None]


class DrawingsLearner(HeldOutLearner):
    """Each turn and mirror image of a character is a class of its own, so direction counts."""

    settings_type = DrawingsSettings
    settings: DrawingsSettings

    def __init__(self, settings: DrawingsSettings, data: str, scratch: Path) -> None:
        super().__init__(settings, data, scratch)
        self.split(
            read_data(data),
            lambda used: LabelledImages(used, side=SIDE, drawings=True, store=scratch),
        )
        rng = self.rng(0)
        families = (glyphs.family(rng) for _ in range(settings.invented_families))
        self._glyphs = list(itertools.chain.from_iterable(families))
        self._real_classes = len(self.training_data.classes) * settings.orientations
        self.network = channels_last(DrawingNetwork())
        self.shapes = Proxies(self._real_classes + len(self._glyphs), SHAPE_WIDTH, 24, 0.1)
        self.symbols = Proxies(len(notation.SYMBOLS), NOTATION_WIDTH, 10)

    def batch(self, number: int) -> tuple[Tensor, Tensor, Tensor]:
        settings, data, rng = self.settings, self.training_data, self.rng(number)
        real = rng.integers(self._real_classes, size=settings.characters_per_batch)
        invented = rng.integers(len(self._glyphs), size=settings.invented_per_batch)
        symbols = rng.integers(len(notation.SYMBOLS), size=settings.symbols_per_batch)
        classes, turned = np.divmod(real, settings.orientations)
        members = [data.members[label] for label in classes]
        names = [list(notation.SYMBOLS)[symbol] for symbol in symbols]
        squares = [
            *(as_shares(data.decoded(group[rng.integers(len(group))])) for group in members),
            *(_inked(rng, glyphs.handwritten(rng, self._glyphs[glyph])) for glyph in invented),
            *(_inked(rng, notation.SYMBOLS[name](rng), name) for name in names),
        ]
        orientations = np.pad(turned, (0, len(squares) - len(turned)))
        drawings = warped(
            torch.from_numpy(np.stack(squares)), orientations, rng, settings.augmentation
        )
        shapes = np.concatenate([real, self._real_classes + invented])
        return drawings, torch.from_numpy(shapes), torch.from_numpy(symbols)

    def loss(self, batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        drawings, shapes, symbols = batch
        network, split = self.network, len(shapes)
        features = network.trunk(drawings)
        is_symbol = (torch.arange(len(drawings), device=self.device) >= split).float()
        gate = network.gate(features.detach()).float().ravel()
        total: Tensor = (
            self.shapes(network.shape(features)[:split], shapes)
            + 0.5 * self.symbols(network.notation(features)[split:], symbols)
            + functional.binary_cross_entropy_with_logits(gate, 0.05 + 0.9 * is_symbol)
        )
        return total

    def configure_optimizers(self) -> OptimizerLRScheduler:
        return self.annealed_adamw(self.settings.weight_decay)

    def validation(self) -> dict[str, float]:
        return self.few_shot_figures(self.network, self.validation_features)

    def export(self, folder: Path) -> None:
        examples = torch.cat([self.batch(number)[0] for number in range(3)])

        export_encoder(
            folded(self.network),
            examples,
            "ink-1",
            folder,
            stranger_similarity=_STRANGER_SIMILARITY,
            eight_bit=True,
        )
