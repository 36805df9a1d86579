"""The library: its results, the review queue, search, the map and the exports."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Response

from handful.errors import HandfulError
from handful.library.undoing import undo_sort
from handful.media.class_names import class_name
from handful.media.collection import Example
from handful.reports.previews import previews
from handful.studio.browsing import Browsing
from handful.studio.replies import download, reply
from handful.studio.routes import Numbers, OpenProject, Text, typed_path

router = APIRouter(prefix="/library")

_MOST_SIMILAR = 200


def _shown_library(project: OpenProject, edition: str) -> Browsing:
    if (library := project.browsing()).edition != edition:
        raise HandfulError("another library has been opened since. Reload the page.")
    return library


Library = Annotated[Browsing, Depends(_shown_library)]
Number = Annotated[int, Body(embed=True)]


@router.get("")
def state(project: OpenProject) -> Response:
    if project.about.library is None:
        return reply(None)
    library = project.browsing()
    # What is sorted from the demo must not end up in its project, to be deleted with it.
    beside = Path.home() if library.path.is_relative_to(project.folder) else library.path.parent
    into = beside / f"{library.path.name.removesuffix('.zip')} sorted"
    return reply(library.state(project.teaching.draft) | {"into": str(into)})


@router.post("")
def point_at(project: OpenProject, path: Text) -> Response:
    project.point_at(typed_path(path))
    return state(project)


@router.get("/{edition}/names")
def names(library: Library) -> Response:
    return reply(library.names())


@router.post("/{edition}/reading")
def set_reading(
    project: OpenProject, library: Library, wanted: Annotated[bool, Body(embed=True)]
) -> Response:
    library.set_reading(wanted)
    return state(project)


@router.post("/{edition}/previews")
def file_previews(library: Library, numbers: Numbers) -> Response:
    return reply(previews([library.item(number) for number in numbers]))


@router.post("/{edition}/scores")
def scores(project: OpenProject, library: Library, number: Number) -> Response:
    return reply(library.scores(project.teaching.kit, number))


@router.post("/{edition}/similar")
def similar(library: Library, number: Number) -> Response:
    library.item(number)
    return reply(library.shelf.similar(number, _MOST_SIMILAR))


@router.get("/{edition}/map")
def library_map(library: Library) -> Response:
    return reply(library.map())


@router.post("/{edition}/answer")
def answer(project: OpenProject, library: Library, number: Number, label: Text) -> Response:
    project.teaching.add([Example(library.item(number), class_name(label))], replacing=True)
    # A copy of an example is not taught twice, and the queue must still move on from it.
    if number not in library.shelf.numbers_of(project.teaching.draft.examples):
        library.skipped |= {number}
    return reply(project.teaching.state())


@router.post("/{edition}/skip")
def skip(project: OpenProject, library: Library, number: Number) -> Response:
    library.skipped |= {number}
    return state(project)


@router.get("/{edition}/labels.csv")
def table(project: OpenProject, library: Library) -> Response:
    return download(library.csv(project.teaching.kit))


@router.get("/{edition}/sorting")
def sorting_state(library: Library) -> Response:
    return reply(library.sorting_state())


@router.post("/{edition}/sorting")
def start_sorting(
    project: OpenProject,
    library: Library,
    into: Text,
    action: Annotated[Literal["copy", "link"], Body(embed=True)],
) -> Response:
    library.start_sorting(project.teaching.kit, typed_path(into), action)
    return sorting_state(library)


@router.post("/{edition}/sorting/stop")
def stop_sorting(library: Library) -> Response:
    library.stop_sorting()
    return sorting_state(library)


@router.post("/{edition}/sorting/undo")
def undo_sorting(library: Library, into: Text) -> Response:
    library.stop_sorting()
    return reply(vars(undo_sort(typed_path(into))))
