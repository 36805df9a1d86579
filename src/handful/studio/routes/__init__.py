"""The page's requests, one module per screen."""

from pathlib import Path
from typing import Annotated

from fastapi import Body, Depends, Request

from handful.errors import HandfulError
from handful.studio.project import Project
from handful.studio.workspace import Workspace


def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


OpenWorkspace = Annotated[Workspace, Depends(_workspace)]


def _project(workspace: OpenWorkspace, project_id: str) -> Project:
    return workspace.project(project_id)


OpenProject = Annotated[Project, Depends(_project)]
Text = Annotated[str, Body(embed=True, max_length=20_000)]
Numbers = Annotated[list[int], Body(embed=True, max_length=100)]


def typed_path(text: str) -> Path:
    """File managers put quotes around a path that they copy."""
    if not (bare := text.strip().strip('"')):
        raise HandfulError("type the path of a folder")
    try:
        return Path(bare).expanduser().resolve()
    except (ValueError, RuntimeError) as error:
        raise HandfulError(f"{bare} is not a path") from error
