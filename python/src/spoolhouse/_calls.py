"""Calls into the TypeScript library, and the shapes in which Python takes their answers."""

import inspect
import json
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from ._pipe import exchange
from ._wire import Tagged, encode
from .errors import SpoolhouseWarning

SIGNAL = Tagged("signal")
"""An `AbortSignal`, which Ctrl-C aborts."""
WARN = Tagged("callback", "warning")
"""A callback whose text becomes a warning."""


def warn(message: str) -> None:
    """Points at the user's line, however deep in this package it is called."""
    level, frame = 1, inspect.currentframe()
    ours = ("spoolhouse.", "contextlib")
    while frame and frame.f_globals.get("__name__", "").startswith(ours):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, SpoolhouseWarning, stacklevel=level)


@dataclass(frozen=True)
class Steps:
    """A chain of method calls. Nothing runs until an answer is asked for."""

    steps: tuple[tuple[Any, ...], ...] = ()

    def then(self, name: str, *arguments: Any) -> "Steps":
        return Steps((*self.steps, (name, *arguments)))

    def as_argument(self) -> Tagged:
        return Tagged("steps", self.steps)

    def replies(self, **listeners: Callable[..., None]) -> Iterator[Any]:
        """The items of a stream."""
        with closing(exchange(encode(self.steps), {"warning": warn, **listeners})) as items:
            yield from items

    def value(self, **listeners: Callable[..., None]) -> Any:
        (value,) = self.replies(**listeners)
        return value

    def table(self, name: str, *arguments: Any) -> "Table":
        """The answer of a method of `index.tables` or `selection.tables`."""
        return Table(self.then("tables").then(name, *arguments))


@dataclass(frozen=True)
class Table:
    steps: Steps

    def _tables(self) -> Iterator[pa.Table]:
        for item in self.steps.then("arrowBatches").replies():
            yield pa.ipc.open_stream(item).read_all()

    def batches(self) -> Iterator[pa.RecordBatch]:
        for item in self._tables():
            yield from item.to_batches()

    def arrow(self) -> pa.Table:
        return pa.concat_tables(self._tables())

    def frame(self, *nested: str) -> pd.DataFrame:
        """The columns in `nested` hold JSON, which becomes lists and dicts."""
        table = self.arrow()
        frame = to_frame(table)
        for name in set(nested) & set(table.column_names):
            cells = [text and json.loads(text) for text in table[name].to_pylist()]
            frame[name] = pd.Series(cells, dtype=object)
        return frame

    def row(self, *nested: str) -> dict[str, Any]:
        row: dict[str, Any] = self.arrow().to_pylist()[0]
        return row | {name: row[name] and json.loads(row[name]) for name in nested}


_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def to_frame(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        # pandas would otherwise round ints to floats, for the sake of one missing value.
        if column.null_count and column.type in _NULLABLE:
            frame[name] = column.to_pandas(types_mapper=_NULLABLE.get)
    return frame


@contextmanager
def progress_bar(title: str, unit: str, shown: bool | None) -> Iterator[Callable[..., None]]:
    """By default, work that lasts a second shows a bar in a terminal or a notebook."""
    from tqdm import tqdm

    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    with tqdm(
        desc=title,
        unit=f" {unit}",
        disable=not (is_watched if shown is None else shown),
        delay=0 if shown else 1,
        miniters=0,
        leave=False,
    ) as bar:

        def report(done: int, total: int | None = None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report
