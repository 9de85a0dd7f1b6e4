"""The index's coords and attrs, as xarray takes them."""

from typing import Any

import numpy as np
import xarray as xr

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
    name = attrs.get("data_type")
    return name if isinstance(name, str) and name else None


def data_array(array: Array, more: Record) -> xr.DataArray:
    return xr.DataArray(
        np.asarray(array.data),
        {name: variable(coord) for name, coord in array.coords.items()},
        array.dims,
        name_of(array.attrs),
        attrs_of(array.attrs) | more,
    )
