"""One piece of work: a classifier, a library, a marked recording and a groove, in one folder."""

import functools
import threading
from pathlib import Path

from handful.errors import HandfulError
from handful.library.draft import Draft
from handful.media.kinds import Kind
from handful.studio.browsing import Browsing
from handful.studio.drumming import Drumming
from handful.studio.finding import Finding
from handful.studio.storage import Record, read_record
from handful.studio.teaching import Teaching

ABOUT_FILE = "project.json"


class About(Record):
    name: str = "Untitled"
    kind: Kind = "sound"
    encoder: str = "sound"
    library: str | None = None


class Project:
    def __init__(self, folder: Path, start: Draft | None = None) -> None:
        self.folder = folder
        for unfinished in folder.glob(".handful-*.part"):
            unfinished.unlink()
        self.about = read_record(folder / ABOUT_FILE, About)
        self.teaching = Teaching(folder, self.about.encoder, start)
        self._browsing: Browsing | None = None
        self._lock = threading.RLock()

    # A damaged file of one part must not keep the others from opening.
    @functools.cached_property
    def finding(self) -> Finding:
        return Finding(self.folder)

    @functools.cached_property
    def drumming(self) -> Drumming:
        return Drumming(self.folder)

    def update(self, **changes: str | None) -> None:
        with self._lock:
            about = self.about.model_copy(update=changes)
            about.write(self.folder / ABOUT_FILE)
            self.about = about

    def point_at(self, library: Path) -> Browsing:
        with self._lock:
            earlier, self._browsing = self._browsing, Browsing(library, self.teaching.draft.encoder)
            if earlier:
                earlier.close()
            self.update(library=str(library))
            return self._browsing

    def browsing(self) -> Browsing:
        """After a restart the library is read again, which the cache makes quick."""
        with self._lock:
            if self.about.library is None:
                raise HandfulError("first choose a library")
            return self._browsing or self.point_at(Path(self.about.library))

    def close(self) -> None:
        if self._browsing:
            self._browsing.close()
        self.teaching.close()
