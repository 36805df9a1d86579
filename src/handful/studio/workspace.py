"""The folder of projects."""

import contextlib
import re
import secrets
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from handful.errors import HandfulError
from handful.library.draft import Draft
from handful.studio.project import ABOUT_FILE, About, Project
from handful.studio.storage import private_folder, read_record

_ID = re.compile(r"[0-9a-f]{8}")


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = private_folder(folder)
        self._open: dict[str, Project] = {}
        self._lock = threading.RLock()

    def listing(self) -> list[dict[str, Any]]:
        """The latest first."""
        rows = []
        for file in self.folder.glob(f"*/{ABOUT_FILE}"):
            about = About(name="Damaged project")
            with contextlib.suppress(HandfulError):
                about = read_record(file, About)
            changed = file.parent.stat().st_mtime
            rows.append(about.model_dump() | {"id": file.parent.name, "changed": changed})
        return sorted(rows, key=lambda row: -row["changed"])

    def create(
        self, name: str, draft: Draft, furnish: Callable[[Project], None] | None = None
    ) -> str:
        """Returns its id. A project that cannot be furnished leaves nothing behind."""
        with self._lock:
            taken = {row["name"] for row in self.listing()}
            names = [name, *(f"{name} {n}" for n in range(2, len(taken) + 2))]
            folder = private_folder(self.folder / secrets.token_hex(4))
            free = next(name for name in names if name not in taken)
            about = About(name=free, kind=draft.encoder.kind, encoder=draft.encoder.name)
            about.write(folder / ABOUT_FILE)
        try:
            project = self._open[folder.name] = Project(folder, draft)
            if furnish:
                furnish(project)
            project.teaching.state()  # It waits for the first save.
        except BaseException:
            self.delete(folder.name)
            raise
        return folder.name

    def project(self, name: str) -> Project:
        with self._lock:
            if name not in self._open:
                self._open[name] = Project(self._folder_of(name))
            return self._open[name]

    def delete(self, name: str) -> None:
        with self._lock:
            folder = self._folder_of(name)
            if project := self._open.pop(name, None):
                project.close()
            shutil.rmtree(folder)

    def close(self) -> None:
        for project in self._open.values():
            project.close()

    def _folder_of(self, name: str) -> Path:
        if not (_ID.fullmatch(name) and (self.folder / name / ABOUT_FILE).is_file()):
            raise HandfulError("there is no such project")
        return self.folder / name
