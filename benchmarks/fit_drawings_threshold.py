"""Fits the drawings encoder's "none of these" to the characters that its recipe holds out."""

import numpy as np
from common import heading, parser, row

import handful
from handful.fewshot.episodes import EpisodeDrawer
from handful.fewshot.novelty import Novelty
from handful.training.omniglot import read_data
from handful.training.recipes.drawings import DrawingsSettings
from handful.training.splits import choose_classes


def shares(vectors, labels, shot, stranger):
    """Of five taught characters, the drawings that are kept; of the others, those refused."""
    drawer, results = EpisodeDrawer(labels, way=5, shot=shot), []
    for episode in map(drawer.draw, range(200)):
        strange = Novelty(vectors[episode.support], episode.support_targets, stranger)
        others = vectors[~np.isin(labels, episode.classes)]
        kept, refused = strange(vectors[episode.query]) <= 0.5, strange(others) > 0.5
        results.append([kept.mean(), refused.mean()])
    return ", ".join(f"{share:.1%}" for share in np.mean(results, axis=0))


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--encoder", default="drawings")
    given, settings = options.parse_args(), DrawingsSettings()
    examples = read_data(str(given.data / "omniglot"))
    labels = [example.label for example in examples]
    _, held_out = choose_classes(labels, None, None, settings.validation_share, settings.seed)
    examples = [example for example in examples if example.label in held_out]
    vectors = handful.embed([example.item for example in examples], encoder=given.encoder)
    labels = [example.label for example in examples]
    heading("stranger similarity", *(f"{n}-shot: kept, others refused" for n in (1, 5)))
    for stranger in (0.05, 0.1, 0.15, 0.2, 0.25, 0.3):
        row(stranger, *(shares(vectors, labels, shot, stranger) for shot in (1, 5)))
