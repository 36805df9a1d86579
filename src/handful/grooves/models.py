"""Drummers stored as ONNX: the shipped one, and those that `handful train` exports."""

import functools
import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handful.arrays import Floats
from handful.encoders.onnx import METADATA_KEY, open_session
from handful.errors import HandfulError, cause
from handful.files import PathLike, user_path
from handful.grooves.hits import STEP
from handful.grooves.kit import (
    MANNERS,
    SCORED_AS,
    SCORED_STROKES,
    STICK,
    STROKES,
    VOICES,
    WITHOUT_CYMBALS,
)
from handful.grooves.slots import COLUMNS, Slots, features, padded
from handful.grooves.strokes import Expectation

SHIPPED, RUN_DRUMMER_NAME = "groove", "drummer.onnx"
# What a model takes. Users keep such models, so a name never changes its meaning.
SLOTS, GRID = "drum-slots-1", "drum-grid-1"

# Taps imply a style of their own, so the one asked for is exaggerated (Ho and Salimans, 2022):
# in the choice of strokes and of the manner.
_GUIDANCE, _PLAUSIBLE = 3, 3
_STROKES, _MANNERS = 0, 3
_BREAK_HANDICAP = 3


class DrummerModel:
    def __init__(self, name: str, model: bytes) -> None:
        self.name, self._session = name, open_session(name, model)
        try:
            description = json.loads(
                self._session.get_modelmeta().custom_metadata_map[METADATA_KEY]
            )
            self.styles: list[str] = list(description["styles"])
            self.threshold, features = float(description["threshold"]), description["features"]
        except (LookupError, TypeError, ValueError) as error:
            raise HandfulError(f"{name} is no drummer from `handful train`") from error
        if features not in (SLOTS, GRID):
            raise HandfulError(f"{name} needs a newer Handful, with '{features}' features")
        self.imitates = features == SLOTS

    def style_number(self, style: str | None) -> int:
        if style is None:
            return 0
        plain = ["".join(filter(str.isalnum, name.lower())) for name in [style, *self.styles]]
        if plain[0] not in plain[1:]:
            known = f"The styles are: {', '.join(self.styles)}." if self.styles else "It has none."
            raise HandfulError(f"the model {self.name} has no style {style!r}. {known}")
        return plain.index(plain[0], 1)

    def expect(
        self, windows: Sequence[Slots], example: Floats | None, style: int, *, fill: bool
    ) -> list[Expectation]:
        if not self.imitates:
            return [self._from_grid(slots) for slots in windows]
        shown = np.zeros((1, COLUMNS), np.float32) if example is None else example
        inputs = {
            "slots": padded([features(slots, fill=fill) for slots in windows]),
            "example": padded([shown] * len(windows)),
            "style": np.full(len(windows), style, np.int64),
        }
        outputs = self._session.run(None, inputs)
        if style:
            plain = self._session.run(None, inputs | {"style": 0 * inputs["style"]})
            for n in (_STROKES, _MANNERS):
                # What is unlikely even in the style is only noise, and must not be magnified.
                doubt = np.minimum(outputs[n] - outputs[n].max(-1, keepdims=True) + _PLAUSIBLE, 0)
                outputs[n] = plain[n] + _GUIDANCE * (outputs[n] - plain[n]) + 2 * doubt
        if fill and example is None:
            # Such bars are mostly fills and breaks, and a manner lasts for a whole piece.
            outputs[_MANNERS] -= _BREAK_HANDICAP * WITHOUT_CYMBALS
        rows = zip(windows, *outputs, strict=True)
        return [Expectation(*(array[: len(slots)] for array in arrays)) for slots, *arrays in rows]

    def _from_grid(self, slots: Slots) -> Expectation:
        """The reference's network judges each voice alone, and knows only sixteenths."""
        steps = np.floor(slots.beats / STEP + 0.5).astype(np.int64).clip(0)
        early = slots.beats / STEP - steps
        taps = np.zeros((1, steps[-1] + 1, 3), np.float32)
        taps[0, steps] = np.stack([slots.tapped, slots.velocities, early], axis=1)
        hits, velocities, offsets = (x[0, steps] for x in self._session.run(None, {"taps": taps}))
        return Expectation(
            hits @ SCORED_STROKES.T - 30 * STROKES[:, STICK:].sum(axis=1),
            velocities[:, SCORED_AS],
            (offsets[:, SCORED_AS] - early[:, None]) * STEP,
            np.zeros((len(slots), MANNERS), np.float32),
            np.zeros((len(slots), MANNERS, len(VOICES)), np.float32),
        )


def choose_model(choice: PathLike | None) -> DrummerModel:
    name = SHIPPED if choice is None else os.fspath(choice)
    path = user_path(name)
    if choice is None or (name == SHIPPED and not (path / RUN_DRUMMER_NAME).exists()):
        path = Path(__file__).with_name("weights")
    file = path / RUN_DRUMMER_NAME if path.is_dir() else path
    try:
        return _loaded(name, file.resolve(), file.stat().st_mtime_ns)
    except OSError as error:
        raise HandfulError(
            f"cannot read the model {file}: {cause(error)}. "
            f"Give {SHIPPED}, or the folder of a groove or tap2drum run."
        ) from error


@functools.lru_cache(maxsize=4)
def _loaded(name: str, file: Path, modified: int) -> DrummerModel:
    return DrummerModel(name, file.read_bytes())
