"""Python's values, as the TypeScript library takes them."""

import datetime as dt
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._wire import BigInt, Tagged
from .errors import InvalidInputError

Location = str | os.PathLike[str]
Duration = str | float | dt.timedelta | np.timedelta64
"""Text such as `"5s"`, a number of seconds, or any timedelta."""


def time_ns(value: Any) -> BigInt | None:
    """None unless it is a time. One with no zone is in UTC."""
    if type(value).__name__ == "UTCDateTime":
        return BigInt(value.ns)
    return _nanoseconds(pd.Timestamp, value) if isinstance(value, dt.date | np.datetime64) else None


def duration_ns(value: Any) -> BigInt | None:
    """None unless it is a timedelta."""
    is_one = isinstance(value, dt.timedelta | np.timedelta64)
    return _nanoseconds(pd.Timedelta, value) if is_one else None


def _nanoseconds(kind: Any, value: Any) -> BigInt:
    if pd.isna(value):
        raise InvalidInputError("NaT is no time. For a range with an open end, use None.")
    try:
        return BigInt(kind(value).as_unit("ns").value)
    except (ValueError, OverflowError) as error:
        raise InvalidInputError(f"{value!r} does not fit in nanoseconds: {error}") from None


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and not isinstance(
        value, bool | np.timedelta64
    )


def is_quantity(value: Any) -> bool:
    return hasattr(value, "magnitude") and hasattr(value, "units")


def duration(value: Any) -> Any:
    """A number means seconds. Text is for the library to judge."""
    if is_quantity(value):
        value = value.to("s").magnitude
    if is_number(value):
        return f"{round(float(value) * 1e9)}ns" if np.isfinite(value) else str(value)
    return plain(value)


def plain(value: Any) -> Any:
    """For an option. Times and durations become text, which keeps their nanoseconds."""
    if value is None or isinstance(value, str | Tagged | BigInt):
        return value
    if (time := time_ns(value)) is not None:
        return f"{np.datetime64(int(time), 'ns')}Z"
    if (length := duration_ns(value)) is not None:
        return f"{int(length)}ns"
    if is_quantity(value):
        return f"{float(value.magnitude)!r} {value.units:~C}"
    if isinstance(value, os.PathLike):
        return place(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def typed(value: Any) -> Any:
    """For an attr, or a selector's value, where text is not a time."""
    if (time := time_ns(value)) is not None:
        return {"kind": "time", "value": time}
    if (length := duration_ns(value)) is not None:
        return {"kind": "duration", "value": length}
    if is_quantity(value):
        return {"kind": "quantity", "value": float(value.magnitude), "units": f"{value.units:~C}"}
    if isinstance(value, float | np.floating):
        return {"kind": "float", "value": float(value)}
    return os.fspath(value) if isinstance(value, os.PathLike) else plain(value)


def options(**given: Any) -> dict[str, Any]:
    """Leaves out those that are None, and spells the names in camel case."""

    def camel(name: str) -> str:
        first, *rest = name.split("_")
        return first + "".join(word.title() for word in rest)

    return {camel(name): plain(value) for name, value in given.items() if value is not None}


def known(given: Mapping[str, Any], kind: Any) -> Mapping[str, Any]:
    """Python does not check keywords against a `TypedDict`, and Node would ignore a wrong one."""
    if unknown := given.keys() - kind.__optional_keys__:
        raise TypeError(f"There is no option {min(unknown)!r}.")
    return given


def names(value: Any) -> list[str] | None:
    """One name stands for a list of it."""
    return [value] if isinstance(value, str) else None if value is None else list(value)


def place(location: Location) -> str:
    """A URL, or a path that still holds after the working folder changes."""
    text = str(location) if "://" in str(location) else os.fspath(location)
    return text if "://" in text else os.path.abspath(os.path.expanduser(text))  # noqa: PTH100, PTH111
