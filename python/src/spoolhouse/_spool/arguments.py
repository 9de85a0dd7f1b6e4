"""DASCore's ways to spell ranges and lengths, as the library takes them."""

import operator
from collections.abc import Mapping
from typing import Any

import dascore as dc
import numpy as np
import pandas as pd
from dascore.exceptions import ParameterError

from .._records import Record
from .._selectors import selector_value
from .._values import duration, is_number, is_quantity, plain
from .contents import FIELDS

_FIELDS = {shown: name for name, shown in FIELDS.items()}


def is_open(end: Any) -> bool:
    return end is None or end is ... or (np.isscalar(end) and bool(pd.isna(end))) or end is pd.NaT


def ends_of(name: str, value: Any) -> tuple[Any, Any]:
    if isinstance(value, slice) and value.step in (None, 1):
        value = (value.start, value.stop)
    if not isinstance(value, tuple | list | np.ndarray) or len(value) != 2:
        raise ParameterError(
            f"{name} is a coord, so it takes a range (start, stop), not {value!r}."
        )
    start, stop = (None if is_open(end) else end for end in value)
    return start, stop


def _position(end: Any, kinds: list[str]) -> Any:
    """On a coord of times, DASCore takes a number for seconds."""
    if "numeric" in kinds or not (is_number(end) or is_quantity(end)):
        return end
    seconds = end.to("s").magnitude if is_quantity(end) else end
    if np.isinf(seconds):
        return None
    return dc.to_timedelta64(seconds) if "duration" in kinds else dc.to_datetime64(seconds)


def _on_coord(name: str, value: Any, kinds: list[str]) -> Any:
    """A range, one value, or a list of either. As in DASCore, a list of two values is a range."""
    if isinstance(value, tuple | slice):
        return tuple(_position(end, kinds) for end in ends_of(name, value))
    is_listed = isinstance(value, list | set | range | pd.Index | pd.Series)
    if not is_listed and (is_quantity(value) or np.ndim(value) == 0):
        return _position(value, kinds)
    has_ranges = any(isinstance(item, tuple | slice | list) for item in value)
    if isinstance(value, list | np.ndarray) and len(value) == 2 and not has_ranges:
        return _on_coord(name, tuple(value), kinds)
    return [_on_coord(name, item, kinds) for item in value]


def selectors_of(given: Mapping[str, Any], facts: Record) -> dict[str, Any]:
    selectors = {}
    for name, value in given.items():
        if value is None or value is ...:
            continue
        is_attr = name in facts["attrs"] and name != "time"
        kinds = [] if is_attr else facts["coords"].get(name.removeprefix("coord."), [])
        if set(kinds) - {"str"}:
            value = _on_coord(name, value, kinds)
            if isinstance(value, tuple) and value[0] is None and value[1] is None:
                continue
        elif isinstance(value, slice):
            value = ends_of(name, value)
        elif isinstance(value, tuple) and all(isinstance(item, str) for item in value):
            value = list(value)
        selectors[_FIELDS.get(name, name)] = selector_value(name, value)
    return selectors


def is_typed_range(name: str, selector: Any, facts: Record) -> bool:
    """Whether it is a range of a coord that the index has, with no text to be parsed."""
    is_range = isinstance(selector, dict) and selector.keys() == {"min", "max"}
    return is_range and name in facts["coords"] and str not in map(type, selector.values())


def from_columns(given: Mapping[str, Any], facts: Record) -> dict[str, Any]:
    """`time_min=a, time_max=b` is DASCore 0.1's other way to say `time=(a, b)`."""
    ranges = dict(given)
    for name in facts["coords"].keys() - given.keys():
        columns = [f"{name}_min", f"{name}_max"]
        if given.keys() & columns and not set(columns) & set(facts["attrs"]):
            ranges[name] = tuple(ranges.pop(column, None) for column in columns)
    return ranges


def from_relative(name: str, value: Any, contents: pd.DataFrame) -> tuple[Any, Any]:
    """Offsets count from the spool's first value or, if negative, back from its last."""
    if f"{name}_min" not in contents:
        raise ParameterError(f"A relative range needs a coord, and {name!r} is not one.")
    first, last = contents[f"{name}_min"].min(), contents[f"{name}_max"].max()

    def absolute(offset: Any) -> Any:
        if offset is None:
            return None
        if not is_number(first):
            offset = pd.Timedelta(duration(offset))
        elif is_quantity(offset):
            raise ParameterError(f"Give a relative range on {name} in the coord's own units.")
        return (last if offset < offset * 0 else first) + offset

    start, stop = ends_of(name, value)
    return absolute(start), absolute(stop)


def slice_of(name: str, value: Any) -> list[int | None]:
    """The start and the stop of a range in samples. One index keeps one sample."""
    if isinstance(value, int | np.integer):
        return [int(value), int(value) + 1 or None]
    try:
        return [None if end is None else operator.index(end) for end in ends_of(name, value)]
    except TypeError:
        raise ParameterError(f"With samples=True, {name} takes ints, not {value!r}.") from None


def length(value: Any, kinds: list[str]) -> Any:
    if is_open(value):
        return None
    if is_quantity(value) and value.is_compatible_with("byte") and not value.unitless:
        return f"{value.to('byte').magnitude}B"
    return plain(value) if "numeric" in kinds else duration(value)
