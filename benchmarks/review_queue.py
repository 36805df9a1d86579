"""Twenty answers from the review queue against twenty about random files, on the sets of sounds.

A draw teaches a few examples per class, and holds a third of the other files out. The rest are the
library, whose true labels stand in for the person who answers.
"""

from dataclasses import replace

import numpy as np
from common import SOUND_SETS, heading, parser, row

import handful
from handful.library.draft import Draft
from handful.library.shelf import Shelf
from handful.library.suggestions import suggest
from handful.media.collection import read_collection

ANSWERS = 20


def shelf_of(examples):
    shelf = Shelf([example.item for example in examples], encoder="sound")
    list(shelf.read())
    return shelf


def from_the_queue(kit, shelf, answered, rng):
    return suggest(kit, shelf)[0]


def least_certain(kit, shelf, answered, rng):
    ranked = np.argsort(shelf.verdicts(kit).scores.max(axis=1))
    return next(number for number in ranked if number not in answered)


def at_random(kit, shelf, answered, rng):
    return rng.choice(np.setdiff1d(shelf.usable, answered))


def accuracy(kit, shelf, examples):
    guesses = np.array(kit.classes)[shelf.verdicts(kit).scores.argmax(axis=1)]
    return np.mean(guesses == [example.label for example in examples])


def draw(examples, vectors, shot, rng):
    """Accuracy on the library and on the held-out files: before, then for each way of asking."""
    labels = np.array([example.label for example in examples])
    classes = (np.flatnonzero(labels == label) for label in np.unique(labels))
    taught = np.concatenate([rng.permutation(own)[: min(shot, len(own) // 2)] for own in classes])
    rest = rng.permutation(np.setdiff1d(np.arange(len(examples)), taught))
    held_out, library = np.split(rest, [len(rest) // 3])
    parts = [[examples[n] for n in part] for part in (library, held_out)]
    shelves, empty = [shelf_of(part) for part in parts], Draft.empty("sound")

    def kit_after(answered):
        known = [*taught, *library[answered]]
        members = [examples[n] for n in known]
        return replace(empty, examples=members, vectors=vectors[known]).classifier

    kits = [kit_after([])]
    for ask in (at_random, least_certain, from_the_queue):
        answered = []
        for _ in range(ANSWERS):
            answered.append(ask(kit_after(answered), shelves[0], answered, rng))
        kits.append(kit_after(answered))
    return [[accuracy(kit, *pair) for kit in kits] for pair in zip(shelves, parts, strict=True)]


def cells(draws):
    gains = 100 * (draws[:, -1] - draws[:, 1])
    interval = 1.96 * gains.std(ddof=1) / len(gains) ** 0.5
    means = (f"{mean:.1f}" for mean in 100 * draws.mean(axis=0))
    return *means, f"{gains.mean():+.1f} ± {interval:.1f}"


def main():
    options = parser(__doc__)
    options.add_argument("--draws", type=int, default=30)
    options.add_argument("--shot", type=int, default=5)
    arguments, results = options.parse_args(), {}
    for name in SOUND_SETS:
        examples = read_collection(arguments.data / "sounds" / name)
        vectors, rng = handful.embed([e.item for e in examples]), np.random.default_rng(0)
        draws = [draw(examples, vectors, arguments.shot, rng) for _ in range(arguments.draws)]
        results[name] = np.array(draws)
    results["mean"] = np.mean(list(results.values()), axis=0)
    for part, title in enumerate(("whole library %", "held-out files %")):
        heading(title, "before", "random", "least certain", "queue", "queue over random")
        for name, draws in results.items():
            row(name, *cells(draws[:, part]))


if __name__ == "__main__":
    main()
