"""Recipe `sounds`: the sound network, tuned or trained from scratch on a user's own classes."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field, PositiveInt
from torch import Tensor

from handful.arrays import Ints
from handful.encoders.base import Encoder
from handful.encoders.choose import SOUND, choose_encoder, shipped_encoder
from handful.encoders.sound_features import windows
from handful.training.augment import augmented
from handful.training.corpus.effects import transposed
from handful.training.datasets import LabelledSounds, first_picture
from handful.training.export import export_encoder
from handful.training.networks.layers import channels_last, folded
from handful.training.networks.sound import SoundNetwork
from handful.training.recipes.tuning import SCRATCH, TuningLearner, TuningSettings
from handful.training.restoring import restored
from handful.training.tinysol import read_data


class SoundsSettings(TuningSettings):
    start: str = SOUND
    variants: PositiveInt = 5
    variant_semitones: float = Field(2.0, ge=0, le=12)


class SoundsLearner(TuningLearner):
    settings_type = SoundsSettings
    settings: SoundsSettings

    def __init__(self, settings: SoundsSettings, data: str, scratch: Path) -> None:
        super().__init__(settings, data, scratch)
        self.variants = settings.variants
        network = SoundNetwork()
        if settings.start != SCRATCH:
            network = restored(network, choose_encoder(settings.start))
        network.gate.requires_grad_(False)
        network.readouts.requires_grad_(False)
        self.network = channels_last(network)
        self.split(read_data(data), lambda used: LabelledSounds(used, store=scratch))

    def features(self, indices: list[int], variants: Ints, rng: Generator) -> Tensor:
        settings, pictures = self.settings, []
        shifts = (variants - (settings.variants - 1) / 2) * settings.variant_semitones
        for index, semitones in zip(indices, rng.normal(shifts, 0.2), strict=True):
            stretches, weights = windows(self.training_data.decoded(index))
            samples = stretches[np.searchsorted(np.cumsum(weights[:-1]), rng.random())]
            pictures.append(first_picture(transposed(samples, semitones)))
        return augmented(torch.from_numpy(np.stack(pictures)), rng, settings.augmentation)

    def rival(self) -> Encoder:
        return shipped_encoder(SOUND)

    def export(self, folder: Path) -> None:
        examples = self.validation_features[:8]
        export_encoder(folded(self.network), examples, "sound-picture-1", folder)
