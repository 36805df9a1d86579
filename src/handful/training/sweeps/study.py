"""A sweep's folder and its Optuna study, embedded or on a server."""

import contextlib
import json
import time
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import optuna
import sqlalchemy
from optuna.storages import RDBStorage
from optuna.trial import FrozenTrial
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from handful.errors import HandfulError
from handful.files import write_text
from handful.training.learner import Learner
from handful.training.recipes import choose_recipe
from handful.training.run import SCRATCH
from handful.training.settings import MACHINE_SETTINGS, Settings
from handful.training.sweeps.space import Space

PLAN, DATABASE, RUNS = "sweep.json", "study.db", "runs"

_MOODS = "airy bold brisk calm deep eager fond gentle hazy jolly keen lively mellow nimble plain proud quiet rapid sunny tidy vivid warm witty"  # noqa: E501
_THINGS = "anthem ballad banjo bongo cadence canon carol cello chord conga cornet cymbal etude fiddle fugue gong harp jig lute lyre oboe polka reel rondo sitar tabla tango viola waltz"  # noqa: E501
_SETUP_ATTEMPTS = 5


def run_name(number: int) -> str:
    """The lists' lengths share no factor, so a pair of words comes round only after 667 runs."""
    moods, things = _MOODS.split(), _THINGS.split()
    return f"{number:03}-{moods[7 * number % len(moods)]}-{things[11 * number % len(things)]}"


@dataclass(frozen=True)
class Plan:
    """`storage` is the server's URL without its password, or None for the folder's own file."""

    recipe: str
    data: str
    searched: dict[str, Any]
    fixed: dict[str, Any]
    name: str
    storage: str | None
    worker: str

    @property
    def shared(self) -> dict[str, Any]:
        """What every worker on a study must agree on."""
        fixed = {k: v for k, v in self.fixed.items() if k not in MACHINE_SETTINGS}
        return {"recipe": self.recipe, "space": self.searched, "settings": fixed}

    @property
    def learner_type(self) -> type[Learner]:
        return choose_recipe(self.recipe)

    @property
    def space(self) -> Space:
        return Space(self.searched, self.fixed)

    def settings(self, chosen: dict[str, Any]) -> Settings:
        return self.space.settings(self.learner_type.settings_type, chosen)

    def learner(self, settings: Settings, folder: Path) -> Learner:
        return self.learner_type(settings, self.data, folder / SCRATCH)


def read_plan(folder: Path) -> Plan:
    try:
        return Plan(**json.loads((folder / PLAN).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise HandfulError(f"{folder} is not the folder of a sweep") from error


def new_plan(recipe: str, data: str, space: Space, name: str | None, storage: str | None) -> Plan:
    url = storage and _url(storage)
    hidden = url._replace(password=None).difference_update_query(["password"]) if url else None
    address = hidden.render_as_string() if hidden else None
    return Plan(
        recipe, data, space.searched, space.fixed, name or recipe, address, uuid.uuid4().hex
    )


def write_plan(folder: Path, plan: Plan) -> None:
    write_text(folder / PLAN, json.dumps(asdict(plan), indent=1))


def differences(earlier: dict[str, Any], now: dict[str, Any]) -> str:
    return ", ".join(f"{key} {earlier.get(key)}" for key in now if earlier.get(key) != now[key])


@contextlib.contextmanager
def connected(folder: Path, plan: Plan, storage: str | None) -> Iterator[RDBStorage]:
    """Turns the database's errors into ours, which never hold the password."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    address = storage or plan.storage
    url = (
        _url(address)
        if address
        else sqlalchemy.URL.create("sqlite", database=str(folder / DATABASE))
    )
    try:
        with contextlib.ExitStack() as stack:
            opened = _opened(url)
            stack.callback(opened.engine.dispose)
            stack.callback(opened.remove_session)
            yield opened
    except ImportError as error:
        raise HandfulError(
            f"{url.drivername} needs a driver. For PostgreSQL: pip install 'psycopg[binary]'"
        ) from error
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError) as error:
        reason = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        raise HandfulError(f"cannot use {plan.storage or folder / DATABASE}: {reason}") from error


def _opened(url: sqlalchemy.URL) -> RDBStorage:
    options = {"connect_args": {"timeout": 60}} if url.drivername == "sqlite" else {}
    text = url.render_as_string(hide_password=False)
    # Workers that start together race to make the tables, and the loser only has to look again.
    for _ in range(_SETUP_ATTEMPTS):
        with contextlib.suppress(sqlalchemy.exc.IntegrityError, sqlalchemy.exc.ProgrammingError):
            return RDBStorage(text, options | {"pool_pre_ping": True})
        time.sleep(0.5)
    return RDBStorage(text, options)


def _url(text: str) -> sqlalchemy.URL:
    try:
        url = sqlalchemy.make_url(text)
    except (ArgumentError, ValueError) as error:
        raise HandfulError("storage is a URL such as postgresql://user@host/database") from error
    return (
        url.set(drivername="postgresql+psycopg")
        if url.drivername in ("postgres", "postgresql")
        else url
    )


def folder_of(folder: Path, trial: FrozenTrial | optuna.Trial) -> Path:
    return folder / RUNS / run_name(trial.number)
