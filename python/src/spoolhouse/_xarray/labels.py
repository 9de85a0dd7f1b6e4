"""The index's coords and attrs, as xarray takes them and as NetCDF and Zarr can hold them."""

import functools
import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from xarray.indexes import PandasIndex

from .._records import Record, flat_attrs
from .._samples.arrays import Array, Coord
from .._samples.axes import EvenAxis

_LONGEST_SHARED = 2**22
# A reader would apply these to the samples, or the file's library keeps them for itself.
_RESERVED = re.compile(
    r"_.*|scale_factor|add_offset|missing_value|valid_(range|min|max)|coordinates|calendar|dtype"
    r"|CLASS|NAME|(DIMENSION|REFERENCE)_LIST|DIMENSION_LABELS"
)


def _name(name: str) -> str:
    plain = re.sub(r"[/\x00-\x1f\x7f]", "_", name).strip()
    return plain if re.match(r"\w", plain) and not _RESERVED.fullmatch(plain) else f"attr_{plain}"


def saveable(flat: Mapping[str, Any]) -> Record:
    """A boolean becomes 1 or 0, a time text, and a duration seconds."""
    attrs: Record = {}
    for given, value in flat.items():
        name = _name(given)
        if isinstance(value, np.timedelta64):
            attrs[name], attrs[f"{name}_units"] = float(value / np.timedelta64(1, "s")), "s"
        elif isinstance(value, np.datetime64 | str):
            attrs[name] = str(value).replace("\0", "")
        else:
            attrs[name] = int(value) if isinstance(value, bool) else value
    return attrs


def attrs_of(attrs: Record) -> Record:
    """`units` is where xarray looks for the label of a colour bar."""
    flat = flat_attrs(attrs)
    return saveable(({"units": flat["data_units"]} if "data_units" in flat else {}) | flat)


def coord_attrs(summary: Record) -> Record:
    # Times carry their unit in their dtype, and xarray refuses to save them with another.
    units = summary.get("units")
    return {"units": units} if units and summary["kind"] == "numeric" else {}


def variables(coords: Mapping[str, Coord]) -> dict[str, xr.Variable]:
    """A coord along no dim has a place in xarray only if it has one value."""
    found = {}
    for name, coord in coords.items():
        values = coord.typed_values()
        if coord.dims or values.size == 1:
            shaped = values if coord.dims else values.reshape(())
            found[name] = xr.Variable(coord.dims, shaped, coord_attrs(coord.summary))
    return found


def name_of(attrs: Record, coords: Mapping[str, Any]) -> str | None:
    names = (attrs.get("variable"), attrs.get("data_type"))
    return next((_name(n) for n in names if isinstance(n, str) and n and n not in coords), None)


def _index(name: str, values: NDArray[Any]) -> PandasIndex:
    return PandasIndex(pd.Index(values, name=name, copy=False), name, values.dtype)


@functools.lru_cache(4)
def _shared_index(name: str, axis: EvenAxis, kind: str, dtype: str) -> PandasIndex:
    """The cuts of one window have the same times, which outweigh a channel's samples."""
    values = Coord((name,), axis, {"kind": kind, "dtype": dtype}).typed_values()
    values.flags.writeable = False
    return _index(name, values)


def _index_of(name: str, coord: Coord) -> PandasIndex:
    axis, summary = coord.values, coord.summary
    if isinstance(axis, EvenAxis) and name == "time" and len(axis) <= _LONGEST_SHARED:
        return _shared_index(name, axis, summary["kind"], summary.get("dtype", ""))
    return _index(name, coord.typed_values())


def data_array(array: Array, more: Record | None = None) -> xr.DataArray:
    indexes: dict[Hashable, PandasIndex] = {}
    coords: dict[Any, xr.Variable] = {}
    for name, coord in array.coords.items():
        if coord.dims == (name,):
            indexes[name] = _index_of(name, coord)
            coords |= indexes[name].create_variables()
            coords[name].attrs = coord_attrs(coord.summary)
        else:
            coords |= variables({name: coord})
    samples = xr.Variable(array.dims, array.data, attrs_of(array.attrs) | (more or {}))
    # Otherwise xarray copies and aligns each coord, which costs more than a read.
    return xr.DataArray(
        samples, coords, name=name_of(array.attrs, coords), indexes=indexes, fastpath=True
    )
