"""A recording, its marks, and the events found in it."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from handful.library.draft import Draft
from handful.library.event_files import save_events
from handful.media.collection import Example
from handful.studio.finding import Markup
from handful.studio.project import Project
from handful.studio.replies import download, reply, written_by
from handful.studio.routes import OpenProject
from handful.studio.uploads import Upload

router = APIRouter()


@router.get("/find")
def state(project: OpenProject) -> Response:
    return reply(project.finding.state())


@router.post("/uploads/recording")
def open_recording(project: OpenProject, file: Upload, name: str) -> Response:
    project.finding.open_recording(file, name)
    return state(project)


@router.post("/find/markup")
def set_markup(project: OpenProject, markup: Markup) -> Response:
    project.finding.set_markup(markup)
    return state(project)


@router.post("/find/search")
def search(project: OpenProject) -> Response:
    project.finding.search(_taught(project))
    return state(project)


@router.post("/find/forget")
def forget(project: OpenProject) -> Response:
    project.finding.forget_found()
    return state(project)


@router.get("/find/outline")
def outline(project: OpenProject) -> Response:
    return download(project.finding.outline())


@router.get("/find/audio")
def audio(project: OpenProject) -> Response:
    return FileResponse(project.finding.audio, media_type="audio/wav")


@router.get("/find/events.{form}")
def events(project: OpenProject, form: Literal["txt", "csv", "mid"]) -> Response:
    return written_by(lambda file: save_events(project.finding.events(), file), f".{form}")


@router.get("/find/kit.handful")
def classifier_file(project: OpenProject) -> Response:
    draft, _ = Draft.empty("sound").with_examples(project.finding.examples(_taught(project)))
    return written_by(draft.save, ".handful")


def _taught(project: Project) -> list[Example]:
    return project.teaching.draft.examples if project.about.kind == "sound" else []
