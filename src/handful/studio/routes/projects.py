"""The first screen, and the choice of a folder."""

import os
from pathlib import Path, PurePath
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response

from handful.errors import HandfulError
from handful.library.draft import Draft
from handful.studio import demos
from handful.studio.guard import MAX_UPLOAD_BYTES
from handful.studio.replies import reply
from handful.studio.routes import OpenProject, OpenWorkspace, Text, typed_path
from handful.studio.teaching import PLACEHOLDER
from handful.studio.uploads import Upload, named

router = APIRouter()

Start = Literal["demo", "riffs", "sound", "melody", "drawings", "photos"]

_NAMES = {"sound": "Sounds", "melody": "Melodies", "drawings": "Drawings", "photos": "Photos"}


@router.get("/projects")
def listing(workspace: OpenWorkspace) -> Response:
    return reply({"projects": workspace.listing(), "mostBytes": MAX_UPLOAD_BYTES})


@router.post("/projects")
def create(workspace: OpenWorkspace, start: Annotated[Start, Body(embed=True)]) -> Response:
    if start == "demo":
        made = workspace.create("Demo", Draft.empty("sound"), demos.furnish_with_sounds)
    elif start == "riffs":
        made = workspace.create("Riffs", Draft.empty("melody"), demos.furnish_with_riffs)
    else:
        draft = Draft.empty(start).with_classes(map(PLACEHOLDER.format, (1, 2)))
        made = workspace.create(_NAMES[start], draft)
    return reply({"id": made})


@router.post("/classifiers/uploads/file")
def open_classifier(workspace: OpenWorkspace, file: Upload, name: str) -> Response:
    try:
        draft = Draft.load(file)
    except HandfulError as error:
        raise named(error, file, name) from error
    return reply({"id": workspace.create(PurePath(name).stem or "Untitled", draft)})


@router.get("/projects/{project_id}")
def about(project: OpenProject) -> Response:
    return reply(project.about.model_dump())


@router.post("/projects/{project_id}/name")
def rename(project: OpenProject, name: Text) -> Response:
    if not name.strip():
        raise HandfulError("a project needs a name")
    project.update(name=name.strip())
    return about(project)


@router.post("/projects/{project_id}/delete")
def delete(workspace: OpenWorkspace, project_id: str) -> Response:
    workspace.delete(project_id)
    return listing(workspace)


@router.post("/folders")
def folders(path: Text) -> Response:
    """A browser never tells a page where a folder is, so the page has a chooser of its own."""
    folder = typed_path(path) if path else Path.home()
    with os.scandir(folder) as entries:
        names = [e.name for e in entries if not e.name.startswith(".") and os.path.isdir(e)]  # noqa: PTH112
    inside = [[name, str(folder / name)] for name in sorted(names, key=str.casefold)]
    parent = None if folder.parent == folder else str(folder.parent)
    return reply({"path": str(folder), "parent": parent, "folders": inside, "separator": os.sep})
