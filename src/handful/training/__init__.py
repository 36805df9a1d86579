"""Training, on PyTorch Lightning. These parts are public, for people who write their own loop.

Example:
    sounds = LabelledSounds("my-sounds/")
    training, validation = split_classes(sounds, 0.3, seed=0)
    sampler = EpisodeSampler(training.labels, way=5, shot=5, queries=5, episodes=1000)
    for episode in DataLoader(training, batch_sampler=sampler, collate_fn=sampler.collate):
        logits = network(episode.support, episode.support_targets, episode.query)
"""

from handful.errors import needs_extra

with needs_extra("train", "Training"):
    from handful.training.datasets import LabelledImages, LabelledSounds
    from handful.training.networks.prototypical import PrototypicalNetwork
    from handful.training.sampler import EpisodeBatch, EpisodeSampler
    from handful.training.splits import split_classes

__all__ = [
    "EpisodeBatch",
    "EpisodeSampler",
    "LabelledImages",
    "LabelledSounds",
    "PrototypicalNetwork",
    "split_classes",
]
