"""What the two tutorials share: a prototypical network, trained on episodes with Adam."""

from abc import abstractmethod

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from handful.arrays import Floats
from handful.fewshot.episodes import Episode
from handful.training.networks.layers import channels_last
from handful.training.networks.prototypical import PrototypicalNetwork
from handful.training.recipes.held_out import HeldOutLearner
from handful.training.sampler import EpisodeBatch, EpisodeSampler


class EpisodicLearner(HeldOutLearner):
    @abstractmethod
    def augmented(self, decoded: np.ndarray, rng: Generator) -> Floats:
        """The network's input for one training example."""

    def learn_with(self, backbone: nn.Module, *, squared: bool) -> None:
        settings = self.settings
        self.network = PrototypicalNetwork(channels_last(backbone), squared=squared)
        self._sampler = EpisodeSampler(
            self.training_data.labels,
            way=settings.way,
            shot=settings.shot,
            queries=settings.queries,
            seed=settings.seed,
        )

    def batch(self, number: int) -> EpisodeBatch:
        data, rng, chosen = self.training_data, self.rng(number), self._sampler.episode(number)
        features = torch.from_numpy(
            np.stack([self.augmented(data.decoded(n), rng) for n in chosen])
        )
        return self._sampler.collate(
            [(x, data.labels[n]) for x, n in zip(features, chosen, strict=True)]
        )

    def loss(self, batch: EpisodeBatch) -> Tensor:
        logits = self.network(batch.support, batch.support_targets, batch.query)
        right = logits.argmax(1) == batch.query_targets
        self.log("train/accuracy", right.float().mean(), batch_size=1)
        return functional.cross_entropy(logits, batch.query_targets)

    def held_out_loss(self, vectors: Tensor, episodes: list[Episode]) -> float:
        head = PrototypicalNetwork(nn.Identity(), squared=self.network.squared)
        losses = [
            functional.cross_entropy(
                head(vectors[e.support], torch.tensor(e.support_targets), vectors[e.query]),
                torch.tensor(e.query_targets),
            )
            for e in episodes
        ]
        return float(torch.stack(losses).mean())

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.settings.learning_rate, fused=True)

    def prototype_accuracy(self, features: Tensor) -> dict[str, float]:
        return self.few_shot_figures(self.network.backbone, features, "prototype")
