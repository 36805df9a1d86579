"""Drum performances to train and measure on: the Groove MIDI Dataset, or a folder of MIDI."""

import csv
import hashlib
import io
import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from numpy.random import Generator

from handful.errors import HandfulError, UnreadableError, needs_extra
from handful.files import PathLike, user_path
from handful.grooves.bars import bar_of
from handful.grooves.grid import WINDOW_STEPS
from handful.grooves.hits import STEP, Hits
from handful.grooves.slots import Bar
from handful.media.items import Item, Packed
from handful.media.notation import read_score
from handful.media.score import Meter
from handful.media.walk import gather

log = logging.getLogger(__name__)

NAME = "groove"
URL = "https://storage.googleapis.com/magentadata/datasets/groove/groove-v1.0.0-midionly.zip"
CHECKSUM = "sha256:651cbc524ffb891be1a3e46d89dc82a1cecb09a57c748c7b45b844c4841dcc1e"
SPLITS = ("train", "validation", "test")
WINDOW_BEATS = WINDOW_STEPS * STEP

_INDEX = "info.csv"
_LONGEST_BEATS = 40_000


@dataclass(frozen=True, eq=False)
class Performance:
    source: str
    hits: Hits
    bar: Bar
    style: str
    split: str
    is_beat: bool

    @property
    def bars(self) -> int:
        return int(self.hits.steps[-1] * STEP // self.bar.beats) + 1


@dataclass(frozen=True, eq=False)
class Window:
    """Two bars of a 4/4 beat, from the bar numbered `first`."""

    performance: Performance
    first: int
    hits: Hits

    @property
    def taps(self) -> Hits:
        return self.hits.loudest(self.hits.steps)

    def other_bars(self, rng: Generator) -> Hits:
        """Two bars of the same performance that do not overlap these. Empty if it has none."""
        apart = [n for n in range(self.performance.bars - 1) if abs(n - self.first) >= 2]
        if not apart:
            return self.hits[:0]
        start = 4 * apart[rng.integers(len(apart))]
        return self.performance.hits.between(start, start + WINDOW_BEATS)


class DrumData:
    """`skipped` names the files that cannot be used, each with its cause."""

    def __init__(self, data: PathLike) -> None:
        self._name = os.fspath(data)
        path = user_path(data)
        if self._name == NAME and not path.exists():
            with needs_extra("train", "Downloading a data set"):
                from handful.library.downloads import data_folder, fetch
            path = fetch(URL, CHECKSUM, data_folder(NAME))
        if not path.exists():
            raise HandfulError(f"{data}: no such file or folder")
        self.skipped: dict[str, str] = {}
        self.performances = list(self._read(path))
        if not self.performances:
            raise HandfulError(f"{data} holds no MIDI files with drums on channel 10")

    def windows(self, split: str) -> list[Window]:
        """One bar apart, leaving out the silent ones."""
        if split not in SPLITS:
            raise HandfulError(f"no split {split!r}. The splits are: {', '.join(SPLITS)}.")
        windows = [
            Window(played, first, hits)
            for played in self.performances
            if played.split == split and played.is_beat and played.bar[:2] == Bar()[:2]
            for first in range(max(played.bars - 1, 1))
            if len(hits := played.hits.between(4 * first, 4 * first + WINDOW_BEATS))
        ]
        if not windows:
            raise HandfulError(
                f"{self._name} has no beat in 4/4 for its {split} split. "
                "A folder of your own needs three different files at the least."
            )
        return windows

    def _read(self, path: Path) -> Iterator[Performance]:
        items = gather(path, "melody")
        index = _index(path, items)
        found: dict[bytes, tuple[Item, Hits, Bar]] = {}
        for item in items:
            try:
                score = read_score(item.file())
                if not len(hits := Hits.of_drums(score)):
                    raise UnreadableError("it has no drums on channel 10")
                if hits.beats[-1] > _LONGEST_BEATS:
                    raise UnreadableError(f"it is longer than {_LONGEST_BEATS:,} beats")
            except UnreadableError as error:
                log.warning("%s: %s", item.name, error)
                self.skipped[item.name] = str(error)
                continue
            bar = bar_of((*score.meters, Meter(0, 4, 4))[0], float(score.bpm_at(0)))
            if row := index.get(PurePath(item.name).parts[-3:]):
                style, is_beat = row["style"].partition("/")[0], row["beat_type"] == "beat"
                yield Performance(item.name, hits, bar, style, row["split"], is_beat)
            elif not index:
                # Copies of one file must not land in two splits.
                notes = hits.beats.tobytes() + hits.voices.tobytes()
                found.setdefault(hashlib.sha256(notes).digest(), (item, hits, bar))
        for turn, key in enumerate(sorted(found)):
            item, hits, bar = found[key]
            folders = PurePath(item.name).parts[len(path.parts) : -1]
            split = {1: "validation", 2: "test"}.get(turn % 10, "train")
            yield Performance(item.name, hits, bar, "".join(folders[:1]).lower(), split, True)


def _index(path: Path, items: list[Item]) -> dict[tuple[str, ...], dict[str, str]]:
    """The data set's table by file, or nothing for a user's own folder."""
    archive = items[0].content.archive if items and isinstance(items[0].content, Packed) else None
    if archive:
        members = (m for m in archive.infolist() if PurePath(m.filename).name == _INDEX)
        data = next((Packed(archive, member).read() for member in members), b"")
    else:
        data = next((f.read_bytes() for f in [*path.glob(_INDEX), *path.glob(f"*/{_INDEX}")]), b"")
    table = csv.DictReader(io.StringIO(data.decode("utf-8-sig", "replace")), restval="")
    if not {"midi_filename", "style", "beat_type", "split"} <= set(table.fieldnames or ()):
        return {}
    return {PurePath(row["midi_filename"]).parts: row for row in table}
