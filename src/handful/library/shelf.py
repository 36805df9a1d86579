"""A library held in memory, to be labelled again and again as a classifier changes."""

import contextlib
from collections.abc import Generator, Iterable, Iterator

import numpy as np

from handful.arrays import Floats, Ints, unit
from handful.encoders.choose import EncoderChoice, choose_encoder, kind_wanted
from handful.encoders.pipeline import embed_items
from handful.errors import HandfulError
from handful.fewshot.classifier import MAX_TRANSDUCTIVE_BATCH, Classifier, Prediction
from handful.fewshot.verdicts import Verdicts
from handful.library.subspace import Subspace
from handful.media.collection import Example
from handful.media.kinds import BLANK, plural
from handful.media.walk import Inputs, gather

_SEE_ONLY_ANGLES = ("kernel", "prototype", "simpleshot", "matching", "ridge")


class Shelf:
    """Files are known by their number in `items`. One thread may `read` while another asks.

    Example:
        shelf = Shelf("samples/", encoder=kit.encoder)
        for _ in shelf.read():
            pass
        print(shelf.verdicts(kit).labels, shelf.similar(0, top=5))
    """

    def __init__(self, inputs: Inputs, *, encoder: EncoderChoice = None) -> None:
        self.items = gather(inputs, kind_wanted(encoder))
        if not self.items:
            raise HandfulError(f"found no {plural(kind_wanted(encoder))} there")
        self._encoder = choose_encoder(encoder, self.items)
        self.count = 0
        """How many of the items have been read."""
        self.errors: dict[int, str] = {}
        self._vectors = np.zeros((len(self.items), self._encoder.length()), np.float32)
        self._lengths = np.zeros(len(self.items), np.float32)
        self._numbers = {item.name: number for number, item in enumerate(self.items)}
        self._subspace = Subspace(self._vectors.shape[1])
        self._latest: tuple[object, Verdicts] | None = None

    @property
    def vectors(self) -> Floats:
        """Of the items read so far. One that is unreadable or empty has a row of zeros."""
        return self._vectors[: self.count]

    @property
    def usable(self) -> Ints:
        return np.flatnonzero(self._lengths[: self.count])

    def numbers_of(self, examples: Iterable[Example]) -> list[int]:
        """The items that are among these examples."""
        return [self._numbers[e.source] for e in examples if e.source in self._numbers]

    def read(self) -> Generator[int]:
        """Reads the items that are left, and yields `count` after each. It can be dropped."""
        with contextlib.closing(embed_items(self._encoder, self.items[self.count :])) as entries:
            for entry in entries:
                if entry.usable:
                    self._vectors[self.count] = entry.vector
                    self._lengths[self.count] = np.linalg.norm(entry.vector)
                elif entry.error:
                    self.errors[self.count] = entry.error
                self.count += 1
                yield self.count

    def verdicts(self, kit: Classifier) -> Verdicts:
        """What `kit.classify` would say of the items read so far."""
        library, examples = self.vectors, kit.vectors
        if examples.shape[1] != library.shape[1]:
            raise HandfulError("the classifier and the shelf have different encoders")
        # A classifier replaces its vectors at every change, so they stand for its state.
        if self._latest is None or self._latest[0] is not examples:
            self._latest = examples, Verdicts.blank(0, len(kit.classes))
        known = self._latest[1]
        if len(known.labels) < len(library):
            parts = [known, *self._judged(kit, library, len(known.labels))]
            self._latest = examples, Verdicts.joined(parts)
        return self._latest[1]

    def predictions(self, kit: Classifier) -> Iterator[Prediction]:
        """The `verdicts`, as `kit.classify` gives them."""
        inputs = ((item, self.errors.get(number)) for number, item in enumerate(self.items))
        return self.verdicts(kit).predictions(kit.classes, inputs)

    def similar(self, number: int, top: int = 20) -> list[tuple[int, float]]:
        """The other items most like this one, each with its cosine similarity."""
        usable = self.usable
        if number not in usable:
            why = self.errors.get(number, BLANK[self._encoder.kind])
            raise HandfulError(f"nothing can be like {self.items[number].name}: {why}")
        others = usable[usable != number]
        cosines = (self.vectors @ unit(self._vectors[number]))[others] / self._lengths[others]
        best = np.argsort(-cosines, kind="stable")[:top]
        return list(zip(others[best].tolist(), cosines[best].clip(max=1).tolist(), strict=True))

    def _judged(self, kit: Classifier, library: Floats, first: int) -> Iterator[Verdicts]:
        shortened = kit.method in _SEE_ONLY_ANGLES
        if shortened:
            kit = kit.with_vectors(self._subspace.cover(library, kit.vectors))
        for start in range(first, len(library), MAX_TRANSDUCTIVE_BATCH):
            end = min(start + MAX_TRANSDUCTIVE_BATCH, len(library))
            yield kit.judge(self._subspace.rows(start, end) if shortened else library[start:end])
