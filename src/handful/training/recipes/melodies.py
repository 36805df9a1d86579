"""Recipe `melodies`: the shipped melody encoder, from tunes labelled by style."""

from pathlib import Path

import numpy as np
import torch
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from numpy.random import Generator
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from handful.arrays import Floats, Ints, class_means
from handful.encoders.features import MELODY_TRAITS
from handful.encoders.melody import features
from handful.encoders.melody.measures import TICKS, Line, in_ticks
from handful.fewshot.episodes import EpisodeDrawer
from handful.fewshot.evaluation import score_episodes
from handful.fewshot.methods import choose_method
from handful.training.export import export_encoder, round_to_half
from handful.training.learner import Learner
from handful.training.losses import contrast
from handful.training.networks.melody import HIDDEN, KEPT_DIRECTIONS, MelodyNetwork
from handful.training.settings import Settings
from handful.training.tunes import read_tunes

# Small blocks would be drowned by the large ones, which say much the same many times over.
_BLOCK_WEIGHTS = {
    "rests": 1.5,
    "accents": 1.7,
    "pitch classes": 1.5,
    "leaps by value": 0.7,
    "value pairs": 0.8,
    "mode": 0.6,
}
_LENGTHS = (8, 16, 32, 64, 64, 128)
_SHOT, _EPISODES, _FITTED_EXCERPTS, _VALIDATED_NOTES = 5, 100, 6000, 64
_STRANGER_SIMILARITY = 0.05


class MelodiesSettings(Settings):
    """`kinship` weighs telling tunes apart against telling styles apart."""

    steps: PositiveInt = 2000
    validate_every: PositiveInt = 500
    learning_rate: float = Field(2e-3, gt=0)
    weight_decay: float = Field(0.1, ge=0)
    batch_size: int = Field(96, ge=4, multiple_of=2)
    kinship: float = Field(0.5, ge=0)
    shrinkage: float = Field(0.05, gt=0)
    validation_share: float = Field(0.15, gt=0, lt=1)


class MelodiesLearner(Learner):
    settings_type = MelodiesSettings
    settings: MelodiesSettings
    search_space = Learner.search_space | {
        "weight_decay": {"low": 0.01, "high": 0.5, "log": True},
        "kinship": {"low": 0.0, "high": 2.0},
        "shrinkage": {"low": 0.005, "high": 0.3, "log": True},
    }

    def __init__(self, settings: MelodiesSettings, data: str, scratch: Path) -> None:
        super().__init__(settings, data, scratch)
        tunes = read_tunes(data, scratch)
        self.skipped, self._targets = tunes.skipped, tunes.targets
        self._lines = [
            Line.outer(in_ticks(s.starts), TICKS * s.lengths, s.pitches) for s in tunes.scores
        ]
        self._training, held = tunes.split(settings.validation_share, _SHOT + 1)
        odds = np.bincount(self._targets)[self._targets[self._training]] ** -0.7
        self._odds = odds / odds.sum()
        self.network = MelodyNetwork()
        self.styles, self.kin = nn.Linear(HIDDEN, len(tunes.classes)), nn.Linear(HIDDEN, 64)

        rng = np.random.default_rng(0)
        # Small classes give several excerpts of each tune, which stay on one side of an episode.
        sizes = np.bincount(self._targets[held])[self._targets[held]]
        held = np.repeat(held, np.clip(100 // sizes, 1, 8))
        self._validated = torch.from_numpy(self._excerpts(held, (_VALIDATED_NOTES,), rng))
        labels = [tunes.classes[target] for target in self._targets[held]]
        self._drawer = EpisodeDrawer(
            labels, way=None, shot=_SHOT, queries=15, seed=0, groups=held.tolist()
        )
        drawn = rng.choice(self._training, min(_FITTED_EXCERPTS, 50 * len(odds)), p=self._odds)
        self._typical = torch.from_numpy(self._excerpts(drawn, _LENGTHS[2:], rng))
        self._held_batch = self._pairs(rng.choice(held, settings.batch_size // 2), rng)
        self._whiten(np.unique(self._targets[drawn], return_inverse=True)[1])

    def _excerpts(self, tunes: Ints, lengths: tuple[int, ...], rng: Generator) -> Floats:
        rows = []
        for tune, length in zip(tunes, rng.choice(lengths, len(tunes)), strict=True):
            line = self._lines[tune]
            first = rng.integers(max(len(line.starts) - length, 0) + 1)
            part = slice(first, first + length)
            rows.append(
                features.line_features(
                    Line(line.starts[part], line.lengths[part], line.pitches[part])
                )
            )
        return np.array(rows)

    def _whiten(self, targets: Ints) -> None:
        """Turns down the directions in which the tunes of one style differ from each other."""
        traits = self._typical[:, features.LINE].double().numpy()
        weights = np.ones(traits.shape[1])
        for name, weight in _BLOCK_WEIGHTS.items():
            weights[features.PLACES[name]] = weight
        within = (traits - class_means(traits, targets)[targets]) * weights
        spreads, directions = np.linalg.eigh(within.T @ within / len(within))
        whitening = weights[:, None] * directions / np.sqrt(spreads + self.settings.shrinkage)
        spreads, directions = np.linalg.eigh(np.cov(traits @ whitening, rowvar=False))
        kept = whitening @ directions[:, -KEPT_DIRECTIONS:] / np.sqrt(spreads.sum())
        self.network.centre.copy_(torch.from_numpy(traits.mean(axis=0)))
        self.network.whitening.copy_(torch.from_numpy(kept).half())

    def batch(self, number: int) -> tuple[Tensor, ...]:
        rng = self.rng(number)
        return self._pairs(
            rng.choice(self._training, self.settings.batch_size // 2, p=self._odds), rng
        )

    def _pairs(self, chosen: Ints, rng: Generator) -> tuple[Tensor, ...]:
        tunes = np.repeat(chosen, 2)
        rows = self._excerpts(tunes, _LENGTHS, rng)
        # Explanations blank one kind of code at a time, which must not upset the network.
        codes = rows[:, features.CODES].reshape(len(rows), -1, features.CODED_NOTES)
        rows[:, features.CODES] = (codes * (rng.random((*codes.shape[:2], 1)) > 0.05)).reshape(
            len(rows), -1
        )
        return (
            torch.from_numpy(rows),
            torch.from_numpy(self._targets[tunes]),
            torch.from_numpy(tunes),
        )

    def loss(self, batch: tuple[Tensor, ...]) -> Tensor:
        rows, targets, tunes = batch
        hidden = self.network.hidden(rows)
        style = functional.cross_entropy(self.styles(hidden), targets, label_smoothing=0.05)
        return style + self.settings.kinship * contrast(self.kin(hidden), tunes, 8.0)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        return self.annealed_adamw(self.settings.weight_decay)

    def validation(self) -> dict[str, float]:
        network = self.network
        hidden = network.hidden(self._typical[:1000].to(self.device)).float()
        network.hidden_centre.copy_(hidden.mean(0))
        network.hidden_scale.copy_((hidden.var(0).sum() + 1e-9) ** -0.5)
        vectors = network(self._validated.to(self.device)).float().cpu().numpy()
        episodes = [self._drawer.draw(number) for number in range(_EPISODES)]
        scores, _ = score_episodes(choose_method(None), vectors, episodes, self._drawer.classes)
        loss = self.loss(tuple(part.to(self.device) for part in self._held_batch))
        chance = 1 / len(self._drawer.classes)
        return {"accuracy": float(scores.mean()), "chance": chance, "loss": float(loss)}

    def export(self, folder: Path) -> None:
        round_to_half(self.network)
        export_encoder(
            self.network,
            self._validated[:8],
            MELODY_TRAITS,
            folder,
            stranger_similarity=_STRANGER_SIMILARITY,
        )
