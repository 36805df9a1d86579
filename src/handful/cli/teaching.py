"""Commands that make, change and describe a classifier."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import handful
from handful.cli import options, output
from handful.cli.output import check_output, counted, finish, show_table
from handful.errors import HandfulError
from handful.files import turn_at

_MOST_LISTED = 10

_Labels = Annotated[
    Path | None,
    Option(help="Marks on one recording, to learn from: Audacity labels, a Raven table or a CSV."),
]


def teach(
    examples: options.Labelled,
    out: Annotated[Path, Option("--output", "-o", help="Where to save.")] = Path("kit.handful"),
    encoder: options.Encoder = None,
    method: Annotated[str | None, Option(help=options.METHOD_HELP)] = None,
    depth: options.Depth = None,
    labels: _Labels = None,
) -> None:
    """Make a classifier from about five examples of each class, or from a marked recording."""
    check_output(out, (".handful",))
    classifier = handful.teach(examples, labels=labels, encoder=encoder, method=method, depth=depth)
    _save(classifier, out)


def add(
    kit: options.Kit,
    paths: Annotated[
        list[str], Argument(help="Class folders, a zip or a CSV; with --class, files or folders.")
    ],
    label: Annotated[str | None, Option("--class", help="The class of the files.")] = None,
    labels: _Labels = None,
) -> None:
    """Add examples to a classifier, in old or new classes."""
    if labels and (label is not None or len(paths) > 1):
        raise HandfulError("--labels goes with one recording, and names the classes itself")
    if label is None and len(paths) > 1:
        raise HandfulError("say which class these files belong to, with --class")
    with _changed(kit) as classifier:
        classifier.add(paths[0] if label is None else {label: paths}, labels=labels)


def remove(
    kit: options.Kit,
    names: Annotated[list[str] | None, Argument(help="Examples, as `show` lists them.")] = None,
    label: Annotated[
        str | None, Option("--class", help="The examples' class; alone, the class to remove.")
    ] = None,
) -> None:
    """Remove examples, or a whole class, from a classifier."""
    with _changed(kit) as classifier:
        classifier.remove(*names or [], label=label)


def show(kit: options.Kit) -> None:
    """List a classifier's examples, and how well they tell its classes apart."""
    classifier = handful.load(kit, lazy=True)
    show_table([("class", "example"), *((e.label, e.source) for e in classifier.examples)])
    output.show()
    _describe(classifier)


@contextlib.contextmanager
def _changed(kit: Path) -> Iterator["handful.Classifier"]:
    """One command at a time, or the later would save over what the earlier added."""
    with turn_at(kit):
        classifier = handful.load(kit)
        yield classifier
        _save(classifier, kit)


def _save(classifier: "handful.Classifier", path: Path) -> None:
    from handful.media.passages import MarkedExample

    classifier.save(path)
    _describe(classifier)
    marked = any(isinstance(example, MarkedExample) for example in classifier.examples)
    held = "the examples and the audio around them" if marked else "the examples"
    output.show(f"Saved {path}. It holds {held}: whoever has the file has them too.")
    finish(len(classifier.examples), len(classifier.skipped))


def _describe(classifier: "handful.Classifier") -> None:
    review = classifier.review()
    sizes = Counter(example.label for example in classifier.examples)
    figures = {label: f"{share:.0%}" for label, share in review.per_class.items()}
    rows = [(label, str(size), figures.get(label, "-")) for label, size in sizes.items()]
    show_table([("class", "examples", "recognised"), *rows])
    output.show()
    made_of = f"{counted(sizes.total(), 'example')}, {classifier.encoder}, {classifier.method}"
    if len(sizes) == 1:
        output.show(f"One class, which `find` tells from the background ({made_of}).")
    elif review.accuracy is None:
        output.show(f"Leave-one-out accuracy needs a class with two examples ({made_of}).")
    else:
        output.show(f"Leave-one-out accuracy: {review.accuracy:.0%} ({made_of}).")
    for confusion in review.confusions[:_MOST_LISTED]:
        times = counted(confusion.count, "time")
        output.show(f"Confused: {confusion.label} was taken for {confusion.taken_for} {times}.")
    for suspect in review.misfiled[:_MOST_LISTED]:
        output.show(
            f"Perhaps misfiled: {suspect.source} is in {suspect.label}, "
            f"but resembles {suspect.resembles} ({suspect.confidence:.0%})."
        )
