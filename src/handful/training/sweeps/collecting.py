"""Checkpoints in the study's own database, so that one machine can collect all workers' models."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

import sqlalchemy as sql
from optuna.storages import RDBStorage
from sqlalchemy.exc import IntegrityError, ProgrammingError

from handful.files import atomic_write
from handful.training.trainer import kept_checkpoint

MOST_BYTES_PER_RUN = 100 << 20

_TABLE = sql.Table(
    "handful_checkpoints",
    sql.MetaData(),
    sql.Column("study", sql.String(255), primary_key=True),
    sql.Column("trial", sql.Integer, primary_key=True),
    sql.Column("step", sql.Integer, primary_key=True),
    sql.Column("data", sql.LargeBinary(1 << 30)),
)


def deposit(storage: RDBStorage, study: str, trial: int, run: Path, steps: Iterable[int]) -> None:
    """The first of the `steps`, and as many more as the limit allows."""
    with contextlib.suppress(IntegrityError, ProgrammingError):  # Another worker just made it.
        _TABLE.create(storage.engine, checkfirst=True)
    room = MOST_BYTES_PER_RUN
    with storage.engine.begin() as connection:
        connection.execute(_TABLE.delete().filter_by(study=study, trial=trial))
        for step in steps:
            data = (run / kept_checkpoint(step)).read_bytes()
            connection.execute(
                _TABLE.insert().values(study=study, trial=trial, step=step, data=data)
            )
            if (room := room - len(data)) < len(data):
                break


def collect(storage: RDBStorage, study: str, trial: int, run: Path) -> None:
    with storage.engine.connect() as connection:
        if not sql.inspect(connection).has_table(_TABLE.name):
            return
        for row in connection.execute(_TABLE.select().filter_by(study=study, trial=trial)):
            with atomic_write(run / kept_checkpoint(row.step)) as file:
                file.write(row.data)
