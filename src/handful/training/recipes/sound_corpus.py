"""Recipe `sound-corpus`: the shipped sound encoder, from public samples and synthesis."""

import logging
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from numpy.random import Generator
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from handful.errors import HandfulError
from handful.fewshot.episodes import EpisodeDrawer
from handful.fewshot.evaluation import score_episodes
from handful.fewshot.methods import choose_method
from handful.parallel import worker_count
from handful.training.augment import augmented
from handful.training.corpus.build import SHARD_TAKES, Shard, record
from handful.training.corpus.hits import SESSION
from handful.training.corpus.materials import Materials
from handful.training.corpus.pictures import Family, Takes
from handful.training.export import export_encoder
from handful.training.learner import Learner
from handful.training.losses import Imitation, Proxies, contrast
from handful.training.networks.layers import channels_last, folded
from handful.training.networks.sound import BLOCK, FAMILIES, HEAD_WIDTH, SoundNetwork
from handful.training.readout import fit_readouts
from handful.training.settings import Settings

log = logging.getLogger(__name__)

_VOICES_PER_BATCH = {"notes": 48, "hits": 36, "speech": 20, "scenes": 32}
_RUNS = {"hits": SESSION}
# From benchmarks/fit_thresholds.py.
_STRANGER_SIMILARITY = 0.15

_Batch = tuple[Tensor, Tensor, Tensor, list[Tensor | None]]


class CorpusSettings(Settings):
    steps: PositiveInt = 17_000
    validate_every: PositiveInt = 2000
    learning_rate: float = Field(3e-3, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    augmentation: float = Field(0.7, ge=0)
    shards: dict[str, PositiveInt] = {"notes": 4, "hits": 4, "speech": 2, "scenes": 4}  # noqa: RUF012
    shard_takes: PositiveInt = SHARD_TAKES
    imitation: float = Field(8.0, ge=0)
    readout_voices: PositiveInt = 1500


class _Proxies(Proxies):
    def __init__(self, classes: int) -> None:
        super().__init__(classes, BLOCK)
        self.project = nn.Linear(HEAD_WIDTH, BLOCK)

    def forward(self, features: Tensor, targets: Tensor) -> Tensor:
        return super().forward(self.project(features), targets)


class _Contrast(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(HEAD_WIDTH, BLOCK)

    def forward(self, features: Tensor, voices: Tensor) -> Tensor:
        return contrast(self.project(features), voices, 10.0)


class CorpusLearner(Learner):
    settings_type = CorpusSettings
    settings: CorpusSettings

    def __init__(self, settings: CorpusSettings, data: str, scratch: Path) -> None:
        super().__init__(settings, data, scratch)
        self.families = recorded(Path(data), settings)
        for name, family in self.families.items():
            if len(family.held_out) < 2:
                raise HandfulError(f"too few {name} are held out: raise shards or shard_takes")
        self.network = channels_last(SoundNetwork())
        self.network.readouts.requires_grad_(False)
        sizes = {name: int(family.kinds.max()) + 1 for name, family in self.families.items()}
        self.kind_losses = nn.ModuleDict({name: _Proxies(size) for name, size in sizes.items()})
        self.voice_losses = nn.ModuleDict({name: _Contrast() for name in FAMILIES})
        # Instruments are alike enough to need every other one as a rival, not only the batch.
        self.voice_losses["notes"] = _Proxies(len(self.families["notes"].kinds))
        self.teacher_losses = nn.ModuleDict()
        for name, family in self.families.items():
            if (heard := family.draw(self.rng(0), family.training, 1500, 2).heard) is not None:
                self.teacher_losses[name] = Imitation(HEAD_WIDTH, heard)

    def batch(self, number: int) -> _Batch:
        rng = self.rng(number)
        drawn = [
            family.draw(rng, family.training, _VOICES_PER_BATCH[name], 2, _RUNS.get(name, 1))
            for name, family in self.families.items()
        ]
        pictures = torch.cat([takes.pictures for takes in drawn])
        voices = torch.from_numpy(np.concatenate([takes.voices for takes in drawn]))
        kinds = torch.from_numpy(np.concatenate([takes.kinds for takes in drawn]))
        heard = [takes.heard for takes in drawn]
        return augmented(pictures, rng, self.settings.augmentation), voices, kinds, heard

    def loss(self, batch: _Batch) -> Tensor:
        pictures, voices, kinds, heard = batch
        network, sizes = self.network, [2 * _VOICES_PER_BATCH[name] for name in FAMILIES]
        pooled = network.trunk(pictures).pooled
        family = torch.repeat_interleave(torch.tensor(sizes, device=self.device))
        total = functional.cross_entropy(network.gate(pooled.detach()).float(), family)
        # Every head sees the whole batch, so that its batch norm suits every kind of sound.
        heads = {name: head(pooled).relu().split(sizes) for name, head in network.heads.items()}
        for index, name in enumerate(FAMILIES):
            for_kinds = heads["kit" if name == "hits" else name][index]
            total = total + self.kind_losses[name](for_kinds, kinds.split(sizes)[index])
            by_voice = self.voice_losses[name](heads[name][index], voices.split(sizes)[index])
            total = total + by_voice
            if name in self.teacher_losses:
                unlike = self.teacher_losses[name](heads[name][index], heard[index])
                total = total + self.settings.imitation * unlike
        return total

    def configure_optimizers(self) -> OptimizerLRScheduler:
        return self.annealed_adamw(self.settings.weight_decay)

    def validation(self) -> dict[str, float]:
        """Twenty-way one-shot accuracy on voices of kinds that training never sees."""
        rng = self.rng(0)
        self._fit_readouts(rng)
        figures = {
            name: self._accuracy(
                family.draw(rng, family.held_out, min(300, len(family.held_out)), 3)
            )
            for name, family in self.families.items()
        }
        return {"accuracy": float(np.mean(list(figures.values()))), **figures}

    def _fit_readouts(self, rng: Generator) -> None:
        chunks, hits = range(0, self.settings.readout_voices, 50), self.families["hits"]
        voices = (f.draw(rng, f.training, 50, 3) for f in self.families.values() for _ in chunks)
        by_voice = (takes.pictures.unflatten(0, (50, 3)) for takes in voices)
        fit_readouts(self.network, self.network.readouts.keys() - {"kit"}, by_voice, 1)
        # For the `kit` head a source is a whole kind, such as every snare.
        trained = hits.kinds[hits.training]
        kinds = rng.choice(trained, self.settings.readout_voices // 5)
        by_kind = (hits.draw(rng, hits.training[trained == k], 16, 1).pictures[None] for k in kinds)
        fit_readouts(self.network, {"kit"}, by_kind, 10)

    def _accuracy(self, takes: Takes) -> float:
        vectors = torch.cat([self.network(x.to(self.device)) for x in takes.pictures.split(100)])
        labels = [str(voice) for voice in takes.voices]
        drawer = EpisodeDrawer(labels, way=min(20, len(set(labels))), shot=1)
        episodes = [drawer.draw(number) for number in range(300)]
        scores = score_episodes(
            choose_method(None), vectors.cpu().numpy(), episodes, drawer.classes
        )
        return float(scores[0].mean())

    def export(self, folder: Path) -> None:
        rng = self.rng(0)
        examples = torch.cat(
            [f.draw(rng, f.training, 200, 1).pictures for f in self.families.values()]
        )
        export_encoder(
            folded(self.network),
            examples,
            "sound-picture-1",
            folder,
            stranger_similarity=_STRANGER_SIMILARITY,
            eight_bit=True,
        )


def recorded(materials: Path, settings: CorpusSettings) -> dict[str, Family]:
    """Records whatever shards are missing. They are kept beside the materials, for other runs."""
    folder = materials / f"takes-{settings.shard_takes}"
    shards = {
        name: [Shard(folder, name, number) for number in range(settings.shards.get(name, 1))]
        for name in FAMILIES
    }
    missing = [shard for group in shards.values() for shard in group if not shard.kinds.exists()]
    if missing:
        source = Materials(materials)
        source.files("soundfonts")
        folder.mkdir(exist_ok=True)
        log.info("recording %d shards of training sounds", len(missing))
        with ProcessPoolExecutor(worker_count(), multiprocessing.get_context("spawn")) as pool:
            jobs = [pool.submit(record, shard, source, settings.shard_takes) for shard in missing]
            for job in jobs:
                job.result()
    return {name: Family(group) for name, group in shards.items()}
