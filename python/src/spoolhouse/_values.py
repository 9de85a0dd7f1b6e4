"""Python's values, as the TypeScript library takes them."""

import datetime as dt
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import pandas as pd

from ._wire import BigInt, Tagged
from .errors import InvalidInputError

Location = str | os.PathLike[str]
Duration = str | float | dt.timedelta | np.timedelta64
"""Text such as `"5s"`, a number of seconds, or any timedelta."""
AsOf = int | str | dt.datetime | np.datetime64
"""A version, a time or a tag."""
Names = str | Sequence[str]
Rows = pd.DataFrame | Location | Iterable[Mapping[str, Any]] | Any
"""A frame, anything that exports an Arrow stream, a file, or dicts."""


@dataclass(frozen=True)
class Upload:
    """Rows that Node is to read from a file."""

    rows: Rows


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
    if value is None:
        return None
    is_one = isinstance(value, str | os.PathLike | Mapping)
    return [plain(one) for one in ([value] if is_one else value)]


@overload
def place(location: Location) -> str: ...
@overload
def place(location: None) -> None: ...
def place(location: Location | None) -> str | None:
    """A URL, or a path that still holds after the working folder changes."""
    if location is None:
        return None
    text = str(location) if "://" in str(location) else os.fspath(location)
    try:
        return text if "://" in text else os.path.abspath(os.path.expanduser(text))  # noqa: PTH100, PTH111
    except FileNotFoundError:
        raise InvalidInputError(
            f"The path {text!r} is relative, and the working folder has been deleted."
        ) from None


# The declarations in src/api/questions name the rest. Each passes None through.


def places(locations: Iterable[Location]) -> list[str]:
    return [place(location) for location in locations]


def texts(paths: Location | Iterable[Location] | None) -> list[str] | None:
    """Paths as they were given, since they may start from an archive's root."""
    if paths is None:
        return None
    return [str(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def upload(rows: Rows) -> Upload | None:
    return None if rows is None else Upload(rows)


def text(value: Any) -> str | None:
    """Such as a length, which may be a number or one of pint's quantities."""
    return None if value is None else str(value)


def document(value: Any) -> Any:
    """A dict, or the path of a JSON file."""
    return value if value is None or isinstance(value, Mapping) else place(value)


def milliseconds(length: Any) -> float | None:
    if length is None:
        return None
    return 1000 * float(length if is_number(length) else pd.Timedelta(length).total_seconds())


def size(value: Any, dim: str) -> Any:
    """A number means seconds only along time."""
    return duration(value) if dim == "time" else value


def shard(share: tuple[int, int] | None) -> dict[str, int] | None:
    return None if share is None else {"index": share[0], "count": share[1]}


def attrs(values: Mapping[str, Any] | None) -> dict[str, Any] | None:
    return None if values is None else {name: typed(value) for name, value in values.items()}
