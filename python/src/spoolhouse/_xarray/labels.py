"""The index's coords and attrs, as xarray takes them and as NetCDF and Zarr can hold them."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex

from .._records import Record, flat_attrs
from .._samples.arrays import Array, Coord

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


def data_array(array: Array, more: Record | None = None) -> xr.DataArray:
    coords = variables(array.coords)
    attrs = attrs_of(array.attrs) | (more or {})
    # To make the indexes itself, xarray copies and aligns each coord, which costs more than a read.
    indexes, labels = {}, dict(coords)
    for name, coord in coords.items():
        if coord.dims == (name,):
            indexes[name] = PandasIndex(pd.Index(coord.data, copy=False), name, coord.dtype)
            labels[name] = indexes[name].create_variables({name: coord})[name]
    labelled = xr.Coordinates(labels, indexes)
    return xr.DataArray(array.data, labelled, array.dims, name_of(array.attrs, coords), attrs)
