"""What a sweep searches: for each setting a list of choices, a range, or one fixed value."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from handful.errors import HandfulError
from handful.files import PathLike
from handful.training.learner import Learner
from handful.training.settings import Settings, plain_name, read_settings, resolve

SpaceInput = PathLike | Mapping[str, Any] | None

_VALIDATIONS = 10
# With these, runs would be measured on different things, and could not be ranked or pruned.
_OF_VALIDATION = ("seed", "steps", "validate_every", "way", "shot", "queries", "stop_at")
# Their one value is itself a list or a table.
_NEVER_CHOICES = ("train_classes", "validation_classes", "shards")


@dataclass(frozen=True)
class Space:
    searched: dict[str, Any]
    fixed: dict[str, Any]

    @classmethod
    def of(cls, recipe: type[Learner], given: SpaceInput, fixed: Mapping[str, Any]) -> "Space":
        """The recipe's own space, under what a file says, under the fixed settings."""
        changes = given if isinstance(given, Mapping | None) else read_settings(Path(given))
        entries = recipe.search_space | {plain_name(k): v for k, v in (changes or {}).items()}
        pinned = {plain_name(name): value for name, value in fixed.items()}
        searched = {
            name: entry
            for name, entry in entries.items()
            if name not in (*pinned, *_NEVER_CHOICES) and isinstance(entry, list | dict)
        }
        pinned = {name: entry for name, entry in entries.items() if name not in searched} | pinned
        if not searched:
            raise HandfulError("every setting is fixed, so there is nothing to search")
        for name in searched:
            if name in _OF_VALIDATION or name.startswith("validation_"):
                raise HandfulError(f"{name} cannot be searched: it changes how runs are measured")
        space = cls(searched, pinned)
        space.check(recipe.settings_type)
        # In their own types, so that 0.5 and "0.5" are the same sweep.
        typed = space.settings(recipe.settings_type, space.first()).model_dump(mode="json")
        return cls(searched, {name: typed[name] for name in pinned})

    def distributions(self, kind: type[Settings]) -> dict[str, BaseDistribution]:
        return {name: _distribution(name, entry, kind) for name, entry in self.searched.items()}

    def first(self) -> dict[str, Any]:
        return {k: v[0] if isinstance(v, list) else v["low"] for k, v in self.searched.items()}

    def settings(self, kind: type[Settings], chosen: Mapping[str, Any]) -> Settings:
        """A trial's. Each trains on one device, to its end, and is validated about ten times."""
        steps = resolve(kind, None, self.fixed | dict(chosen)).steps
        interval = max(kind.fewest_steps_between_validations, steps // _VALIDATIONS)
        usual = {"validate_every": interval, "stop_at": None}
        forced = {"devices": 1, "keep_checkpoints": True}
        return resolve(kind, None, usual | self.fixed | dict(chosen) | forced)

    def check(self, kind: type[Settings]) -> None:
        self.distributions(kind)
        for name, entry in self.searched.items():
            for value in entry if isinstance(entry, list) else (entry["low"], entry["high"]):
                self.settings(kind, self.first() | {name: value})


def _distribution(name: str, entry: Any, kind: type[Settings]) -> BaseDistribution:
    try:
        if isinstance(entry, list):
            if not all(isinstance(choice, bool | int | float | str) for choice in entry):
                raise ValueError("a choice is a number, a text, true or false")
            return CategoricalDistribution(entry)
        field = kind.model_fields.get(name)
        whole = field is not None and field.annotation is int
        return (IntDistribution if whole else FloatDistribution)(**entry)
    except (TypeError, ValueError) as error:
        raise HandfulError(
            f"the space for {name} is a list of choices, or a range such as "
            f"{{low = 0.001, high = 0.1, log = true}}: {error}"
        ) from error
