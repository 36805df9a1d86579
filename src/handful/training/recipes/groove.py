"""Recipe `groove`: the shipped drummer."""

import functools
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from numpy.random import Generator
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from handful.arrays import Floats
from handful.grooves.dataset import WINDOW_BEATS, Performance, Window
from handful.grooves.grid import on_grid
from handful.grooves.metrics import groove_figures
from handful.grooves.models import SLOTS
from handful.grooves.slots import COLUMNS, PRESENT, Bar, Slots, example_features, features, padded
from handful.grooves.strokes import Expectation, likeliest, struck
from handful.training.export import export_drummer, round_to_half
from handful.training.muon import MuonAdamW
from handful.training.networks.drummer import DrummerNetwork
from handful.training.recipes.drumming import DrumLearner
from handful.training.settings import Settings
from handful.training.tapping import Lesson, lesson

_FORWARD_BATCH = 64


class GrooveSettings(Settings):
    """`human_taps` and `imitation` are shares of lessons: with such taps, with an example."""

    fewest_steps_between_validations: ClassVar[int] = 100

    steps: PositiveInt = 3000
    validate_every: PositiveInt = 500
    learning_rate: float = Field(3e-3, gt=0)
    weight_decay: float = Field(0.1, ge=0)
    batch_size: PositiveInt = 32
    width: int = Field(128, ge=32, multiple_of=32)
    layers: PositiveInt = 4
    dropout: float = Field(0.1, ge=0, lt=1)
    augmentation: float = Field(1.0, ge=0)
    human_taps: float = Field(0.35, ge=0, le=1)
    imitation: float = Field(0.4, ge=0, le=1)
    threshold: float = Field(0.38, gt=0, lt=1)


class _Takes:
    def __init__(self, performances: list[Performance]) -> None:
        self.performances = performances
        # A long take repeats itself, so it counts for less than its bars.
        weights = np.array([played.bars**0.7 * (0.3 + played.is_beat) for played in performances])
        self._cumulative = np.cumsum(weights / weights.sum())[:-1]

    def draw(self, rng: Generator) -> Performance:
        return self.performances[np.searchsorted(self._cumulative, rng.random())]


class GrooveLearner(DrumLearner):
    settings_type = GrooveSettings
    settings: GrooveSettings
    search_space: ClassVar[dict[str, Any]] = {
        "learning_rate": {"low": 5e-4, "high": 8e-3, "log": True},
        "width": [64, 96, 128],
        "layers": {"low": 2, "high": 6},
        "dropout": {"low": 0.0, "high": 0.3},
        "augmentation": {"low": 0.0, "high": 1.5},
    }

    def __init__(self, settings: GrooveSettings, data: str, scratch: Path) -> None:
        super().__init__(settings, data, scratch)
        self._training, self._held_out = (
            _Takes([p for p in self.drums.data.performances if p.split == split])
            for split in ("train", "validation")
        )
        self.styles = sorted({played.style for played in self._training.performances} - {""})
        self.network = DrummerNetwork(
            len(self.styles), settings.width, settings.layers, settings.dropout
        )

    def batch(self, number: int) -> tuple[Tensor, ...]:
        return self._lessons(self._training, self.rng(number))

    def _lessons(self, takes: _Takes, rng: Generator) -> tuple[Tensor, ...]:
        settings = self.settings
        # A whole batch has examples or none, so that little of it is padding.
        bars = (rng.random() < settings.imitation) * int(rng.choice([1, 2, 2, 2, 2, 2, 2, 4]))
        lessons, styles = list[Lesson](), list[int]()
        while len(lessons) < settings.batch_size:
            played = takes.draw(rng)
            if made := lesson(
                played,
                rng,
                example_bars=bars,
                change=settings.augmentation,
                humanly=settings.human_taps,
            ):
                lessons.append(made)
                told = played.style in self.styles and rng.random() < (0.1 if bars else 0.3)
                styles.append(self.styles.index(played.style) + 1 if told else 0)
        tables = (
            [getattr(made, part) for made in lessons] for part in ("slots", "example", "answer")
        )
        own, example, answer = (torch.from_numpy(padded(table)) for table in tables)
        return own, example, torch.tensor(styles), answer, torch.tensor([m.manner for m in lessons])

    def loss(self, batch: tuple[Tensor, ...]) -> Tensor:
        own, example, style, answer, manner = batch
        logits, velocities, offsets, manners, tilts = self.network(own, example, style)
        with torch.autocast(self.device.type, enabled=False):
            strokes, present = self.network.strokes, own[..., PRESENT]
            hit = (answer[..., 0] > 0).float()
            # Of hits that no drummer could play at once, the loudest that can be.
            stroke = ((hit * (2 + answer[..., 0]) - 1) @ strokes.T).argmax(-1)
            tilt = tilts[torch.arange(len(manner)), :, manner]
            manners = (manners * present[..., None]).sum(1) / present.sum(1, keepdim=True)
            chances = (logits.softmax(-1) @ strokes).clamp(1e-5, 1 - 1e-5)
            per_slot = (
                0.5 * functional.cross_entropy(logits.mT, stroke, reduction="none")
                + 0.2
                * functional.cross_entropy((logits + tilt @ strokes.T).mT, stroke, reduction="none")
                - 0.5 * (hit * chances.log() + (1 - hit) * (1 - chances).log()).sum(-1)
                + (hit * (velocities - answer[..., 0]).abs()).sum(-1)
                + (hit * 3 * (offsets - answer[..., 1]).abs()).sum(-1)
            )
            mean: Tensor = (per_slot * present).sum() / present.sum()
            return mean + 0.05 * functional.cross_entropy(manners, manner)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        matrices: list[Tensor] = [w for w in self.network.blocks.parameters() if w.ndim == 2]
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        return self.annealed(MuonAdamW(self.parameters(), matrices, rate, decay))

    def validation(self) -> dict[str, float]:
        """With `f1_like`, from every third window and two other bars of its performance."""
        played = self._played(self.validated[::3], imitating=True)
        like = groove_figures(played, self.drums.grids("validation")[::3])
        batches = (self._lessons(self._held_out, np.random.default_rng(n)) for n in range(12))
        losses = [float(self.loss(tuple(x.to(self.device) for x in batch))) for batch in batches]
        return super().validation() | {"f1_like": like["f1"], "loss": float(np.mean(losses))}

    def played(self, split: str) -> Floats:
        return self._played(self.drums.windows(split), imitating=False)

    def _played(self, windows: Sequence[Window], *, imitating: bool) -> Floats:
        grids = []
        for start in range(0, len(windows), _FORWARD_BATCH):
            some = windows[start : start + _FORWARD_BATCH]
            rows, own, example = zip(*(_question(w, imitating) for w in some), strict=True)
            inputs = (padded(own), padded(example), np.zeros(len(some), np.int64))
            outputs = self.network(*(torch.from_numpy(x).to(self.device) for x in inputs))
            for slots, *arrays in zip(rows, *(x.cpu().numpy() for x in outputs), strict=True):
                expected = Expectation(*(array[: len(slots)] for array in arrays))
                strokes = likeliest(expected.strokes, slots.tapped, self.settings.threshold)
                grids.append(
                    on_grid(
                        struck(
                            strokes * slots.tapped, expected, slots.beats, slots.beats, slots.tapped
                        )
                    )
                )
        return np.stack(grids)

    def export(self, folder: Path) -> None:
        self.export_network(self.network, folder)

    def export_network(self, network: nn.Module, folder: Path) -> None:
        own = [_question(self.validated[n], False)[1] for n in (0, -1, 0)]
        shown = example_features(self.validated[0].hits, Bar(), 3 * WINDOW_BEATS)
        inputs = {
            "slots": (torch.from_numpy(padded(own)), ["batch", "slots"]),
            "example": (torch.from_numpy(np.stack([shown] * len(own))), ["batch", "shown"]),
            "style": (torch.zeros(len(own), dtype=torch.int64), ["batch"]),
        }
        description = {
            "features": SLOTS,
            "styles": self.styles,
            "threshold": self.settings.threshold,
        }
        round_to_half(network)
        export_drummer(network, inputs, [f.name for f in fields(Expectation)], description, folder)


@functools.lru_cache(maxsize=4096)
def _question(window: Window, imitating: bool) -> tuple[Slots, Floats, Floats]:
    bar = window.performance.bar
    slots, example = (
        Slots.around(window.taps, bar, WINDOW_BEATS),
        np.zeros((1, COLUMNS), np.float32),
    )
    if imitating and len(others := window.other_bars(np.random.default_rng(window.first))):
        example = example_features(others, bar, WINDOW_BEATS)
    return slots, features(slots, fill=False), example
