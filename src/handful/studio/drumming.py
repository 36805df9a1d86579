"""A project's groove: its taps, its settings and the bars that it imitates."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from handful.grooves.drummer import DEFAULT_TEMPERATURE, Groove, groove, groove_styles
from handful.grooves.imitation import example_of
from handful.studio.storage import Record, read_record, write_private


class Pattern(Record):
    """Taps are (beat, velocity), so that they follow a change of tempo."""

    taps: Annotated[list[tuple[float, float]], Field(max_length=2000)] = []  # noqa: RUF012
    bpm: Annotated[float, Field(ge=40, le=240)] = 100
    bars: Annotated[int, Field(ge=1, le=8)] = 2
    meter: str = "4/4"
    style: str | None = None
    temperature: float = DEFAULT_TEMPERATURE
    tighten: float = 0
    fill: bool = True
    seed: int = 0
    like: str | None = None
    """The name of the example bars, while they are in use."""


class Drumming:
    def __init__(self, folder: Path) -> None:
        self._file, self._like = folder / "groove.json", folder / "like.mid"
        self.pattern = read_record(self._file, Pattern)
        if self.pattern.style not in groove_styles():
            self.pattern.style = None  # A newer drummer may know other styles.
        self._made: tuple[Pattern, Groove] | None = None

    def set_pattern(self, pattern: Pattern) -> None:
        """A pattern that the drummer refuses is not kept."""
        if pattern.taps:
            self._made = pattern, self._played(pattern)
        pattern.write(self._file)
        self.pattern = pattern

    def imitate(self, midi: Path, name: str) -> None:
        example_of(midi)
        write_private(self._like, midi.read_bytes())
        self.set_pattern(self.pattern.model_copy(update={"like": name}))

    def groove(self) -> Groove:
        pattern, made = self.pattern, self._made
        if made is None or made[0] is not pattern:
            made = self._made = pattern, self._played(pattern)
        return made[1]

    def _played(self, pattern: Pattern) -> Groove:
        return groove(
            [(beat * 60 / pattern.bpm, velocity) for beat, velocity in pattern.taps],
            like=self._like if pattern.like and self._like.exists() else None,
            **pattern.model_dump(exclude={"taps", "bars", "like"}),
        )
