"""DASCore's ways to spell ranges and lengths, as the library takes them."""

from collections.abc import Mapping
from typing import Any

import dascore as dc
import numpy as np
import pandas as pd
from dascore.exceptions import ParameterError

from .._records import Record
from .._samples.pieces import Piece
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


def selectors_of(given: Mapping[str, Any], outline: Record) -> dict[str, Any]:
    selectors = {}
    for name, value in given.items():
        if value is None or value is ...:
            continue
        is_attr = name in outline["attrs"] and name != "time"
        kinds = [] if is_attr else outline["coords"].get(name.removeprefix("coord."), [])
        if set(kinds) - {"str"}:
            value = tuple(_position(end, kinds) for end in ends_of(name, value))
            if value[0] is None and value[1] is None:
                continue
        elif isinstance(value, slice):
            value = ends_of(name, value)
        elif isinstance(value, tuple) and all(isinstance(item, str) for item in value):
            value = list(value)
        selectors[_FIELDS.get(name, name)] = selector_value(name, value)
    return selectors


def from_columns(given: Mapping[str, Any], outline: Record) -> dict[str, Any]:
    """`time_min=a, time_max=b` is DASCore 0.1's other way to say `time=(a, b)`."""
    ranges = dict(given)
    for name in outline["coords"].keys() - given.keys():
        columns = [f"{name}_min", f"{name}_max"]
        if given.keys() & columns and not set(columns) & set(outline["attrs"]):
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


def by_index(slices: Mapping[str, slice], piece: Piece) -> Piece:
    stored = next(piece.members()).stored
    ranges = {}
    for dim in slices.keys() & stored.sizes.keys():
        size = piece.size(dim)
        if size is None or any(member.bounds for member in piece.members()):
            raise stored.error(f"the index cannot number its samples along {dim}")
        kept = range(size)[slices[dim]]
        ranges[dim] = range(kept.start, max(kept.start, kept.stop))
    return piece.cut(ranges, {})


def length(value: Any, kinds: list[str]) -> Any:
    if is_open(value):
        return None
    if is_quantity(value) and value.is_compatible_with("byte") and not value.unitless:
        return f"{value.to('byte').magnitude}B"
    return plain(value) if "numeric" in kinds else duration(value)
