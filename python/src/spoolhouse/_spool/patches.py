"""Turns pieces into DASCore's patches."""

import functools
from dataclasses import replace
from typing import Any

import dascore as dc
import numpy as np
from dascore.core.coords import CoordMonotonicArray
from dascore.exceptions import CoordMergeError
from dascore.utils.mapping import FrozenDict

from .._calls import warn
from .._records import Record, python_attr, python_value
from .._samples.arrays import Array, Coord
from .._samples.axes import DTYPES, EvenAxis, values_of
from .._samples.pieces import Piece
from .._samples.read import read_private_attrs

_COORD_FIELDS = ("min", "max", "step", "units", "dtype", "len")
_NAMES_OF_STRUCTURE = ("dims", "coords")
# `PatchSummary` came with the 0.2 line.
_IS_NEW_LINE = hasattr(dc, "PatchSummary")


# Making a unit or a coord takes DASCore as long as it takes to read a short cut. Neither changes.
_quantity = functools.lru_cache(256)(dc.get_quantity)


@functools.lru_cache(64, typed=True)
def _even_coord(start: Any, step: Any, count: int, units: str | None) -> Any:
    return dc.get_coord(start=start, step=step, shape=(count,), units=_quantity(units))


def _units(text: str | None) -> Any:
    """The index keeps a unit that it does not know as written, which DASCore would refuse."""
    try:
        return _quantity(text)
    except Exception:
        warn(f"DASCore does not know the unit {text!r}, so the patch goes without it.")
        return None


def _coord(coord: Coord) -> Any:
    kind, axis = coord.summary["kind"], coord.values
    units = _units(coord.summary.get("units"))
    if isinstance(axis, EvenAxis) and axis.step and axis.count:
        start, step = python_value(kind, axis.first), axis.step
        if kind in DTYPES:
            step = python_value("duration", step)
        elif coord.is_int and start % 1 == step % 1 == 0:
            start, step = int(start), int(step)
        return _even_coord(
            start, step, axis.count, None if units is None else coord.summary["units"]
        )
    values = coord.typed_values()
    gaps = np.diff(values_of(axis)) if kind != "str" and values.ndim == 1 else np.array([])
    if len(gaps) > 1 and np.ptp(gaps) and ((gaps > 0).all() or (gaps < 0).all()):
        # `get_coord` would round values that are nearly even.
        return CoordMonotonicArray(values=values, units=units, shape=values.shape)
    return dc.get_coord(data=values, units=units)


def _attr(attr: Any) -> Any:
    value = python_attr(attr)
    if not isinstance(value, dict):
        return value
    units = _units(value.get("units", value["value"]))
    return units if value["kind"] == "unit" else value["value"] * (units or 1)


def _attrs(array: Array) -> Record:
    # DASCore 0.1 would take these for changes to the coords.
    taken = {f"{name}_{field}" for name in (*array.coords, *array.dims) for field in _COORD_FIELDS}
    taken |= {f"d_{name}" for name in array.dims} | set(_NAMES_OF_STRUCTURE)
    attrs = {name: _attr(attr) for name, attr in array.attrs.items() if name not in taken}
    if isinstance(attrs.get("data_units"), str):
        attrs["data_units"] = _units(attrs["data_units"])
    for name in attrs.keys() & dc.PatchAttrs.model_fields.keys():
        field = dc.PatchAttrs.model_fields[name]
        attrs[name] = str(attrs[name]) if field.annotation is str else attrs[name]
        most = [rule.max_length for rule in field.metadata if hasattr(rule, "max_length")]
        if most and len(attrs[name]) > most[0]:
            warn(f"DASCore takes a {name} of {most[0]} letters at most, so not {attrs[name]!r}.")
            del attrs[name]
    return attrs


def _without_text_coords(array: Array) -> Array:
    """One that has a single value, such as miniSEED's `location`, becomes an attr."""
    coords, attrs = dict(array.coords), dict(array.attrs)
    for name in [name for name, coord in coords.items() if coord.summary["kind"] == "str"]:
        labels = np.unique(coords.pop(name).typed_values())
        if len(labels) == 1:
            attrs.setdefault(name, str(labels[0]))
        else:
            warn(f"DASCore 0.1 has no coords of text, so {name} is left out. `to_xarray` has it.")
    return replace(array, coords=coords, attrs=attrs)


def _patch(array: Array) -> Any:
    array = array if _IS_NEW_LINE else _without_text_coords(array)
    sizes = dict(zip(array.dims, array.data.shape, strict=True))
    coords = {name: (coord.dims, _coord(coord)) for name, coord in array.coords.items()}
    coords |= {d: ((d,), dc.get_coord(shape=(sizes[d],))) for d in sizes.keys() - coords.keys()}
    # Given a dict, DASCore 0.1 overwrites `gauge_length` with the value of `gauge_length_units`.
    attrs = dc.PatchAttrs(**_attrs(array))
    manager = dc.get_coord_manager(coords, dims=array.dims)
    if _IS_NEW_LINE:
        return dc.Patch(data=array.data, coords=manager, attrs=attrs)
    # In 0.1 attrs repeat the coords, and the constructor would validate them all a second time.
    summaries = {"coords": FrozenDict(manager.to_summary_dict()), "dims": ",".join(array.dims)}
    return dc.Patch.from_parts(array.data, manager, attrs.model_copy(update=summaries))


def read_patch(piece: Piece, fill: Any = np.nan) -> Any:
    first = piece.members[0].stored
    if conflicts := piece.about["conflicts"]:
        raise CoordMergeError(
            f"Cannot merge {first.path} with the files after it, because the values of "
            f"{conflicts[0]} are not equal. Give chunk conflict='drop' or 'keep_first'."
        )
    array = piece.load(fill)
    return _patch(replace(array, attrs=read_private_attrs(first) | array.attrs))
