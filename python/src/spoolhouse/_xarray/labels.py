"""The index's coords and attrs, as xarray takes them."""

from typing import Any

import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex

from .._records import Record, flat_attrs
from .._samples.arrays import Array, Coord


def variable(coord: Coord) -> tuple[tuple[str, ...], Any, Record]:
    units = coord.summary.get("units")
    # Times carry their unit in their dtype, and xarray refuses to save them with another.
    attrs = {"units": units} if units and coord.summary["kind"] == "numeric" else {}
    return coord.dims, coord.typed_values(), attrs


def attrs_of(attrs: Record) -> Record:
    """`units` is where xarray looks for the label of a colour bar."""
    flat = flat_attrs(attrs)
    return ({"units": flat["data_units"]} if "data_units" in flat else {}) | flat


def name_of(attrs: Record) -> str | None:
    name = attrs.get("variable") or attrs.get("data_type")
    return name if isinstance(name, str) and name else None


def data_array(array: Array, more: Record) -> xr.DataArray:
    """It is put together by hand, since xarray's checks and copies cost as much as the read."""
    coords: dict[Any, xr.Variable] = {}
    indexes: dict[Any, xr.Index] = {}
    for name, coord in array.coords.items():
        dims, values, attrs = variable(coord)
        if dims == (name,):
            indexes[name] = PandasIndex(pd.Index(values, name=name), name, values.dtype)
            coords |= indexes[name].create_variables()
            coords[name].attrs = attrs
        elif dims or values.size == 1:
            coords[name] = xr.Variable(dims, values if dims else values.reshape(()), attrs)
    samples = xr.Variable(array.dims, array.data, attrs_of(array.attrs) | more, fastpath=True)
    return xr.DataArray(samples, coords, name=name_of(array.attrs), indexes=indexes, fastpath=True)
