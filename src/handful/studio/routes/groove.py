"""Taps in, drums out."""

from fastapi import APIRouter, Response

from handful.errors import HandfulError
from handful.grooves.drummer import groove_styles
from handful.reports.groove import ROWS
from handful.studio.drumming import Pattern
from handful.studio.replies import download, reply, written_by
from handful.studio.routes import OpenProject
from handful.studio.uploads import Upload, named

router = APIRouter()


@router.get("/groove")
def state(project: OpenProject) -> Response:
    pattern = project.drumming.pattern
    hits = project.drumming.groove().hits if pattern.taps else []
    return reply(
        {
            "pattern": pattern.model_dump(),
            "styles": groove_styles(),
            "rows": ROWS,
            "hits": [[round(hit.time, 4), ROWS.index(hit.drum), hit.velocity] for hit in hits],
        }
    )


@router.post("/groove")
def set_pattern(project: OpenProject, pattern: Pattern) -> Response:
    project.drumming.set_pattern(pattern)
    return state(project)


@router.post("/uploads/like")
def imitate(project: OpenProject, file: Upload, name: str) -> Response:
    try:
        project.drumming.imitate(file, name)
    except HandfulError as error:
        raise named(error, file, name) from error
    return state(project)


@router.get("/groove.mid")
def midi(project: OpenProject) -> Response:
    return download(project.drumming.groove().midi())


@router.get("/groove.wav")
def audio(project: OpenProject) -> Response:
    return written_by(project.drumming.groove().save_audio, ".wav")
