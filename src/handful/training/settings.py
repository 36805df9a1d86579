"""A recipe's typed settings, from its defaults, a file and options."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from handful.errors import HandfulError, cause
from handful.files import PathLike, user_path


class Settings(BaseModel):
    """What every recipe has. `steps` counts updates, each from one batch per device.

    A run ends early once its validation figure reaches `stop_at`. With `keep_checkpoints`, the
    weights of every validation are kept, not only the best.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # A sweep validates no more often than this, where validating is slow.
    fewest_steps_between_validations: ClassVar[int] = 1

    steps: PositiveInt
    validate_every: PositiveInt
    learning_rate: float = Field(gt=0)
    stop_at: float | None = Field(None, gt=0, le=1)
    seed: int = Field(0, ge=0, lt=2**32)
    accelerator: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    devices: PositiveInt | Literal["auto"] = "auto"
    precision: Literal["auto", "32-true", "16-mixed", "bf16-mixed"] = "auto"
    profile: bool = False
    keep_checkpoints: bool = False


# A run may resume on another machine, so these may differ from its first start.
MACHINE_SETTINGS = {"accelerator", "devices", "precision", "profile", "keep_checkpoints"}

S = TypeVar("S", bound=Settings)


def resolve(kind: type[S], file: PathLike | None, overrides: Mapping[str, Any]) -> S:
    given = {**(read_settings(Path(file)) if file else {}), **overrides}
    try:
        return kind(**{plain_name(name): value for name, value in given.items()})
    except ValidationError as error:
        problem = error.errors()[0]
        name = problem["loc"][0] if problem["loc"] else "settings"
        if problem["type"] == "extra_forbidden":
            known = ", ".join(kind.model_fields)
            raise HandfulError(f"no setting {name!r}. This recipe has: {known}.") from error
        if not problem["loc"]:
            raise HandfulError(problem["msg"].removeprefix("Value error, ")) from error
        raise HandfulError(f"{name} = {problem['input']!r}: {problem['msg']}") from error


def plain_name(name: str) -> str:
    return name.replace("-", "_").lower()


def read_settings(file: Path) -> dict[str, Any]:
    try:
        text = user_path(file).read_text(encoding="utf-8-sig")
        values = json.loads(text) if file.suffix.lower() == ".json" else tomllib.loads(text)
    except OSError as error:
        raise HandfulError(f"cannot read {file}: {cause(error)}") from error
    except (ValueError, RecursionError) as error:
        raise HandfulError(f"{file} must be TOML, or JSON named .json: {error}") from error
    if not isinstance(values, dict):
        raise HandfulError(f"{file} must map settings to values")
    # A run's own config.json can be given again.
    nested = values.get("settings")
    return nested if isinstance(nested, dict) else values
