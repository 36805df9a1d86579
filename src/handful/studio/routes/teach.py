"""Classes and examples, and trying the classifier out."""

import itertools
from typing import Annotated

from fastapi import APIRouter, Body, Response

from handful.errors import HandfulError
from handful.library.takes import split_take
from handful.media.class_names import class_name
from handful.media.collection import Example
from handful.media.items import Item
from handful.media.tunes import each_tune, typed_item
from handful.reports.previews import previews
from handful.studio.project import Project
from handful.studio.replies import reply, written_by
from handful.studio.routes import Numbers, OpenProject, Text
from handful.studio.teaching import PLACEHOLDER, REMOVING_A_CLASS
from handful.studio.uploads import Upload, dropped_classes, dropped_items

router = APIRouter()

_MOST_TRIED = 8


@router.get("/teach")
def state(project: OpenProject) -> Response:
    return reply(project.teaching.state())


@router.post("/classes/add")
def add_class(project: OpenProject) -> Response:
    taken = project.teaching.draft.classes
    names = (PLACEHOLDER.format(number) for number in itertools.count(len(taken) + 1))
    name = next(name for name in names if name not in taken)
    project.teaching.change("adding a class", lambda draft: draft.with_classes([name]))
    return state(project)


@router.post("/classes/rename")
def rename_class(project: OpenProject, label: Text, name: Text) -> Response:
    project.teaching.change("renaming a class", lambda d: d.renamed(label, class_name(name)))
    return state(project)


@router.post("/classes/remove")
def remove_class(project: OpenProject, label: Text) -> Response:
    project.teaching.change(REMOVING_A_CLASS, lambda draft: draft.without_class(label))
    return state(project)


@router.post("/examples/remove")
def remove_examples(project: OpenProject, ids: Numbers) -> Response:
    gone = project.teaching.examples(ids)
    project.teaching.change("removing an example", lambda draft: draft.without(gone))
    return state(project)


@router.post("/examples/move")
def move_examples(project: OpenProject, ids: Numbers, label: Text) -> Response:
    chosen = project.teaching.examples(ids)
    project.teaching.change("moving an example", lambda d: d.moved(chosen, class_name(label)))
    return state(project)


@router.post("/examples/previews")
def example_previews(project: OpenProject, numbers: Numbers) -> Response:
    return reply(previews([example.item for example in project.teaching.examples(numbers)]))


@router.post("/undo")
def undo(project: OpenProject) -> Response:
    project.teaching.undo()
    return state(project)


@router.get("/kit.handful")
def classifier_file(project: OpenProject) -> Response:
    return written_by(project.teaching.kit.save, ".handful")


@router.post("/uploads/classes")
def add_folders(project: OpenProject, files: Upload) -> Response:
    return _add(project, dropped_classes(files, project.about.kind), tidy=True)


# These four teach their input to the class `label` or, without one, try the classifier on it.
@router.post("/uploads/files")
def files_given(project: OpenProject, files: Upload, label: str | None = None) -> Response:
    return _use(project, dropped_items(files, project.about.kind), label)


@router.post("/uploads/take")
def take_given(
    project: OpenProject, file: Upload, split: bool = True, label: str | None = None
) -> Response:
    clips = split_take(Item("the recording", file.read_bytes(), "sound"), at_pauses=split)
    return _use(project, _numbered(project, clips, "take {}.wav"), label)


@router.post("/uploads/drawing")
def drawing_given(project: OpenProject, file: Upload, label: str | None = None) -> Response:
    return _use(project, _numbered(project, [file.read_bytes()], "drawing {}.png"), label)


@router.post("/melody")
def melody_given(
    project: OpenProject, text: Text, label: Annotated[str | None, Body(embed=True)] = None
) -> Response:
    if (item := typed_item(text)) is None:
        raise HandfulError("type two notes or more, such as C4 E4 G4 - or 1 3 5 0")
    return _use(project, each_tune(item), label)


def _numbered(project: Project, contents: list[bytes], form: str) -> list[Item]:
    taken = {example.source for example in project.teaching.draft.examples}
    names = (name for n in itertools.count(1) if (name := form.format(n)) not in taken)
    return [Item(next(names), content, project.about.kind) for content in contents]


def _use(project: Project, items: list[Item], label: str | None) -> Response:
    if label is not None:
        return _add(project, [Example(item, class_name(label)) for item in items])
    kit, items = project.teaching.kit, items[:_MOST_TRIED]
    answers = zip(kit.classify(items), kit.explain(items), previews(items), strict=True)
    return reply(
        [
            {
                "name": p.source,
                "label": p.label,
                "confidence": p.confidence,
                "scores": list(p.scores.items()),
                "error": p.error,
                "traits": [trait.text for trait in why.traits] if why and p.label else [],
                "preview": preview,
            }
            for p, why, preview in answers
        ]
    )


def _add(project: Project, found: list[Example], *, tidy: bool = False) -> Response:
    before = len(project.teaching.draft.examples)
    skipped = project.teaching.add(found, tidy=tidy)
    added = len(project.teaching.draft.examples) - before
    return reply(project.teaching.state() | {"added": added, "skipped": skipped})
