"""Asks a declared question. The methods in `_generated` are each one use of `Call`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
import pandas as pd
import pyarrow as pa

from . import results
from ._calls import Steps, Table, progress_bar, warn
from ._display import Drawing
from ._records import python_record, python_value
from ._uploads import as_file
from ._values import Upload, plain
from ._wire import BigInt

Result = TypeVar("Result")

_PROBLEMS_SHOWN = 5


class Askable:
    """An index or a selection."""

    @property
    def _steps(self) -> Steps:
        raise NotImplementedError


class Bar(NamedTuple):
    title: str
    unit: str
    is_shown: bool | None


_fields_of = cache(get_type_hints)


def as_declared(kind: Any, value: Any) -> Any:
    """Gives a result the keys and the types of its class in `results`."""
    if value is None:
        return None
    if kind is results.PatchRecord:
        return python_record(value)
    if kind is np.datetime64:
        return python_value("time", value)
    if is_typeddict(kind) or (isinstance(kind, type) and is_dataclass(kind)):
        fields = _fields_of(kind)
        keys = {re.sub("[A-Z]", r"_\g<0>", key).lower(): key for key in value}
        named = {name: as_declared(fields.get(name), value[key]) for name, key in keys.items()}
        return kind(**named)
    if get_origin(kind) is list:
        return [as_declared(get_args(kind)[0], item) for item in value]
    if isinstance(kind, UnionType) or type(None) in get_args(kind):
        return as_declared(get_args(kind)[0], value)
    return int(value) if isinstance(value, BigInt) else value


def _warn_of(problems: list[dict[str, str]]) -> None:
    lines = [f"  {one['path']}: {one['reason']}" for one in problems[:_PROBLEMS_SHOWN]]
    warn("\n".join([f"{len(problems):,} of the files could not be scanned, such as:", *lines]))


@dataclass(frozen=True)
class Call:
    """Nothing is sent until one of its methods is used."""

    key: str
    target: Steps | None
    given: Mapping[str, Any]
    bar: Bar | None = None

    @contextmanager
    def _steps(self) -> Iterator[Steps]:
        """The files of uploads last until this is left."""
        with ExitStack() as files:
            given = {
                name: files.enter_context(as_file(one.rows)) if isinstance(one, Upload) else one
                for name, one in self.given.items()
                if one is not None
            }
            target = self.target and self.target.as_argument()
            yield Steps().then("ask", self.key, target, plain(given))

    def _items(self) -> Iterator[Any]:
        problems: list[dict[str, str]] = []
        with self._steps() as steps, ExitStack() as stack:
            listeners: dict[str, Any] = {"problem": problems.append, "progress": lambda *_: None}
            if self.bar:
                listeners["progress"] = stack.enter_context(progress_bar(*self.bar))
            yield from steps.replies(**listeners)
        if problems:
            _warn_of(problems)

    def value(self) -> Any:
        (value,) = self._items()
        return value

    def drawing(self) -> Drawing:
        return Drawing(self.value())

    def joined(self) -> list[Any]:
        """A list, which may come as several."""
        return [item for group in self._items() for item in group]

    def one(self, kind: type[Result]) -> Result:
        result: Result = as_declared(kind, self.value())
        return result

    def each(self, kind: type[Result]) -> Iterator[Result]:
        for item in self._items():
            yield as_declared(kind, item)

    def frame(self, *nested: str) -> pd.DataFrame:
        with self._steps() as steps:
            return Table(steps).frame(*nested)

    def row(self, *nested: str) -> Any:
        with self._steps() as steps:
            return Table(steps).row(*nested)

    def arrow(self) -> pa.Table:
        with self._steps() as steps:
            return Table(steps).arrow()

    def batches(self) -> Iterator[pa.RecordBatch]:
        with self._steps() as steps:
            yield from Table(steps).batches()
