"""The classifier that users teach, ask, change and save."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, cast

import numpy as np

from handful.arrays import Floats
from handful.encoders.choose import EncoderChoice, choose_encoder, kind_wanted
from handful.encoders.compute import Embedded
from handful.encoders.pipeline import embed_items
from handful.errors import HandfulError
from handful.fewshot.calibration import CalibratedMethod
from handful.fewshot.explanation import Explainer, Explanation
from handful.fewshot.finding.events import DEFAULT_SENSITIVITY, Event, Events, least_confidence
from handful.fewshot.methods import METHODS, Method, choose_method
from handful.fewshot.novelty import Novelty
from handful.fewshot.review import Review, review_examples
from handful.fewshot.taught import Taught
from handful.fewshot.verdicts import Prediction as Prediction
from handful.fewshot.verdicts import Verdicts
from handful.files import PathLike
from handful.media.collection import Collection, Example, is_riffs, read_collection
from handful.media.kinds import Kind, plural
from handful.media.marks import Labels
from handful.media.passages import MarkedExample, marked_examples
from handful.media.walk import Input, Inputs, gather

if TYPE_CHECKING:
    from handful.fewshot.finding.finder import Finder

NONE_OF_THESE = "none of these"
MAX_TRANSDUCTIVE_BATCH = 2000

_BATCH = 64


class _Fitted:
    """All that is derived from the examples, so that a change to them replaces it whole."""

    def __init__(self, taught: Taught) -> None:
        self.taught, self.classes = taught, taught.labels
        examples, vectors, encoder = taught.examples, taught.vectors, taught.encoder
        # The background of a marked recording is enough to set one class against.
        if len(self.classes) < 2 and not any(isinstance(e, MarkedExample) for e in examples):
            raise HandfulError(
                f"a classifier needs two classes or more, with a usable example each; found "
                f"{self.classes or 'none'}. To search by one example, use `similar`."
            )
        column = {label: index for index, label in enumerate(self.classes)}
        clear = _clearest(examples)
        self.clearest = list(itertools.compress(examples, clear))
        labels = np.array([column[example.label] for example in self.clearest])
        precise, stranger = vectors[clear].astype(np.float64), encoder.stranger_similarity
        self.novelty = Novelty(precise, labels, stranger if len(column) > 1 else stranger or 0)
        self.explainer = Explainer(self.clearest, precise, labels, encoder)
        self.calibrated = functools.cache(lambda method: CalibratedMethod(method, precise, labels))

    def probabilities(self, method: Method) -> Callable[[Floats], Floats]:
        if len(self.classes) == 1:
            return lambda queries: np.ones((len(queries), 1))
        return self.calibrated(method).probabilities

    @functools.cached_property
    def finder(self) -> "Finder":
        from handful.fewshot.finding.finder import Finder

        return Finder(self.taught.examples)


class Classifier:
    """Made by `handful.teach` or `handful.load`."""

    def __init__(self, taught: Taught) -> None:
        self._encoder, self._method = taught.encoder, taught.method
        self._fitted = _Fitted(taught)
        self.skipped: dict[str, str] = {}
        """The examples that the last `teach` or `add` could not use, each with its cause."""

    def __repr__(self) -> str:
        return f"<Classifier of {self.classes} from {len(self.examples)} examples>"

    @property
    def classes(self) -> list[str]:
        return list(self._fitted.classes)

    @property
    def examples(self) -> list[Example]:
        """Each has a `source` and a `label`."""
        return list(self._fitted.taught.examples)

    @property
    def encoder(self) -> str:
        return self._encoder.name

    @property
    def kind(self) -> Kind:
        return self._encoder.kind

    @property
    def method(self) -> str:
        return self._method.name

    @property
    def vectors(self) -> Floats:
        """A row for each of the `examples`."""
        return self._fitted.taught.vectors

    def with_vectors(self, vectors: Floats) -> "Classifier":
        """The same examples at other coordinates, to `judge` vectors that are given in those."""
        return Classifier(replace(self._fitted.taught, vectors=vectors))

    def judge(self, vectors: Floats, *, always_label: bool = False) -> Verdicts:
        """As `classify`, for the rows of `handful.embed`. A row of zeros or NaN gets no class.

        Example:
            labels, confidences, scores = kit.judge(handful.embed("samples/"))
        """
        usable = np.einsum("ij,ij->i", vectors, vectors) > 0
        return self._judge(vectors[usable], always_label).among_blanks(usable)

    def classify(self, inputs: Inputs, *, always_label: bool = False) -> list[Prediction]:
        """One prediction per input, in order. `always_label` turns "none of these" off.

        Example:
            for p in kit.classify(["a.wav", "loops/", (samples, 44100)]):
                print(p.source, p.label, p.confidence)
        """
        return list(self.stream(inputs, always_label=always_label))

    def stream(self, inputs: Inputs, *, always_label: bool = False) -> Iterator[Prediction]:
        """As `classify`, but each prediction arrives when it is ready, and none is kept."""
        items = gather(inputs, self.kind)
        size = _BATCH
        if self._method.transductive and items:
            size = math.ceil(len(items) / math.ceil(len(items) / MAX_TRANSDUCTIVE_BATCH))
        entries = embed_items(self._encoder, items)
        while batch := list(itertools.islice(entries, size)):
            yield from self._predict(batch, always_label)

    def explain(self, inputs: Inputs) -> list[Explanation | None]:
        """Each input's nearest example and, for a melody, the traits that pulled it to its class.

        An input that is unreadable or empty has None.

        Example:
            (why,) = kit.explain("C4 Eb4 F4 Gb4 G4 - Bb4 C5")
            print(why.label, why.nearest, [trait.text for trait in why.traits])
        """
        fitted = self._fitted
        method = METHODS["simpleshot"] if self._method.transductive else self._method
        answer = fitted.probabilities(method)
        return [
            fitted.explainer.explain(entry.item, entry.vector, answer) if entry.usable else None
            for entry in embed_items(self._encoder, gather(inputs, self.kind))
        ]

    def find(self, recordings: Inputs, *, sensitivity: float = DEFAULT_SENSITIVITY) -> Events:
        """Where the classes sound in recordings. A higher `sensitivity`, up to 1, finds more.

        Example:
            for e in kit.find("take.wav"):
                print(e.start, e.end, e.label, e.confidence)
        """
        least = least_confidence(sensitivity)
        return self._finder().find(gather(recordings, "sound"), least)

    def stream_events(
        self, recording: Input, *, sensitivity: float = DEFAULT_SENSITIVITY
    ) -> Iterator[Event]:
        """As `find` for one recording, but events arrive as they are found, and none is kept."""
        least = least_confidence(sensitivity)
        if len(items := gather([recording], "sound")) != 1:
            raise HandfulError(f"give one recording, not {len(items)}. `find` takes many.")
        return self._finder().events(items[0], least)

    def review(self) -> Review:
        """Leave-one-out accuracy, the classes that get confused and examples that look misfiled."""
        fitted = self._fitted
        if len(fitted.classes) == 1:
            return Review(None, {}, [], [])
        calibrated = fitted.calibrated(self._method)
        tested = [fitted.clearest[index] for index in calibrated.testable]
        return review_examples(tested, fitted.classes, calibrated.held_out_probabilities())

    def add(self, examples: Collection | Input, *, labels: Labels | None = None) -> None:
        """Learns from more examples, in old or new classes: `kit.add({"kick": ["k.wav"]})`.

        With `labels`, the examples are the marks on one recording.
        """
        taught, self.skipped = self._fitted.taught.with_examples(_read(examples, labels, self.kind))
        self._fitted = _Fitted(taught)

    def remove(self, *sources: PathLike | Example, label: str | None = None) -> None:
        """Forgets examples, named by the end of their source, or with `label` alone a class.

        Example:
            kit.remove("kick/odd.wav")
            kit.remove(label="clap")
        """
        if label is not None and label not in self.classes:
            raise HandfulError(f"no class {label!r}. The classes are: {', '.join(self.classes)}.")
        if not sources and label is None:
            raise HandfulError("name the examples or the class to remove")
        among = [example for example in self.examples if label in (None, example.label)]
        gone = {_find(source, among) for source in sources} if sources else set(among)
        self._fitted = _Fitted(self._fitted.taught.without(gone))

    def save(self, path: PathLike) -> None:
        """Writes a `.handful` file. It holds the examples, so sharing it shares them."""
        self._fitted.taught.save(path)

    def _finder(self) -> "Finder":
        if self.kind != "sound":
            raise HandfulError(f"`find` needs a classifier of sounds, not of {plural(self.kind)}")
        return self._fitted.finder

    def _judge(self, vectors: Floats, always_label: bool) -> Verdicts:
        fitted, method = self._fitted, self._method
        if not len(vectors):
            return Verdicts.blank(0, len(fitted.classes))
        if vectors.shape[1] != self.vectors.shape[1]:
            raise HandfulError("the classifier's vectors do not come from its encoder")
        if method.transductive and len(vectors) < 2 * len(fitted.classes):
            method = METHODS["simpleshot"]
        precise = vectors.astype(np.float64)
        strangeness = np.zeros(len(precise)) if always_label else fitted.novelty(precise)
        return Verdicts.of(fitted.probabilities(method)(precise), strangeness)

    def _predict(self, batch: list[Embedded], always_label: bool) -> Iterator[Prediction]:
        vectors = np.array([entry.vector for entry in batch if entry.usable])
        verdicts = self._judge(vectors, always_label)
        whole = verdicts.among_blanks(np.array([entry.usable for entry in batch]))
        return whole.predictions(self.classes, ((entry.item, entry.error) for entry in batch))


def teach(
    examples: Collection | Input,
    *,
    labels: Labels | None = None,
    encoder: EncoderChoice = None,
    method: str | None = None,
    depth: int | None = None,
) -> Classifier:
    """A classifier from class folders, a zip of them, a CSV or JSON file, or a dict.

    Sounds, melodies, drawings and photos each get their own encoder. With a `depth` of 2, the
    classes are the folders inside the top ones. With `labels`, the examples are marks on one
    recording: a label file, or a list of (start, end, label) in seconds.

    Example:
        kit = handful.teach({"kick": ["k1.wav", "k2.wav"], "snare": [(samples, 44100)]})
        kit = handful.teach("take.wav", labels="marks.txt")
    """
    chosen_method = choose_method(method)
    found = _read(examples, labels, kind_wanted(encoder), depth)
    chosen_encoder = choose_encoder(encoder, [example.item for example in found])
    taught, skipped = Taught(chosen_encoder, chosen_method).with_examples(found)
    classifier = Classifier(taught)
    classifier.skipped = skipped
    return classifier


def load(path: PathLike, *, encoder: EncoderChoice = None, lazy: bool = False) -> Classifier:
    """Opens a `.handful` file. If its encoder has changed, its examples are embedded anew.

    With `lazy`, the examples stay in the file, which is kept open, and take no memory.
    "riffs" is a built-in classifier of typed melodies: blues, pop, jazz or metal.

    Example:
        kit = handful.load("kit.handful")
    """
    if is_riffs(path):
        return teach(path, encoder=encoder)
    return Classifier(Taught.load(path, encoder, lazy=lazy))


def _read(
    examples: Collection | Input, labels: Labels | None, kind: Kind | None, depth: int | None = None
) -> list[Example]:
    if labels is None:
        return read_collection(cast(Collection, examples), kind, depth)
    if kind not in ("sound", None):
        raise HandfulError(f"labels mark sounds, and this encoder reads {plural(kind)}")
    return marked_examples(cast(Input, examples), labels)


def _clearest(examples: list[Example]) -> list[bool]:
    """A clip of a kick with a hat is a poor example of either, where the class has lone ones."""
    alone = [not (isinstance(e, MarkedExample) and e.coincides()) for e in examples]
    sizes = Counter(example.label for example in itertools.compress(examples, alone))
    return [lone or sizes[e.label] < 2 for e, lone in zip(examples, alone, strict=True)]


def _parts(source: PathLike) -> tuple[str, ...]:
    return PurePosixPath(str(source).replace("\\", "/")).parts


def _find(source: PathLike | Example, among: Sequence[Example]) -> Example:
    if isinstance(source, Example):
        matches = [example for example in among if example is source]
    else:
        wanted = _parts(source)
        matches = [example for example in among if _parts(example.source) == wanted] or [
            example
            for example in among
            if wanted
            and all(
                a == b for a, b in zip(wanted[::-1], _parts(example.source)[::-1], strict=False)
            )
        ]
    if len(matches) != 1:
        names = ", ".join(f"{example.source} ({example.label})" for example in matches[:5])
        raise HandfulError(f"{source} could be: {names}" if matches else f"no example {source}")
    return matches[0]
