"""Saves one array as NetCDF-4. xarray's own writers take several times as long over a small one."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np

from .._values import plain
from ..errors import InvalidInputError

if TYPE_CHECKING:
    import xarray as xr

_BARE_DIM = "This is a netCDF dimension but not a netCDF variable."
_TIME_ATTRS = {
    "M": {"units": "nanoseconds since 1970-01-01", "calendar": "proleptic_gregorian"},
    "m": {"units": "nanoseconds", "dtype": "timedelta64[ns]"},
}
# They say how the input was stored, and a reader would apply them to the result.
_ENCODING_ATTRS = {"scale_factor", "add_offset", "missing_value", "coordinates"}


def _set_attrs(variable: h5py.Dataset, attrs: Mapping[Any, Any]) -> None:
    for name, value in attrs.items():
        if value is None or name in _ENCODING_ATTRS or str(name).startswith("_"):
            continue
        numbers = np.asarray(value) if isinstance(value, list | tuple | np.ndarray) else None
        if numbers is not None and numbers.ndim == 1 and numbers.dtype.kind in "iuf":
            variable.attrs[str(name)] = numbers
        elif isinstance(simple := plain(value), bool):
            variable.attrs[str(name)] = np.int8(simple)
        else:
            variable.attrs[str(name)] = simple if isinstance(simple, int | float) else str(simple)


def _add(file: h5py.File, name: str, variable: "xr.Variable") -> h5py.Dataset:
    values, attrs = np.asarray(variable.values), dict(variable.attrs)
    kind = values.dtype.kind
    if kind in _TIME_ATTRS:
        values, attrs = values.astype(f"{kind}8[ns]").view("i8"), attrs | _TIME_ATTRS[kind]
    elif kind == "b":
        values, attrs = values.astype("i1"), attrs | {"dtype": "bool"}
    elif kind in "UO":
        values = values.astype(str).astype(h5py.string_dtype())
    elif values.dtype == np.float16:
        values = values.astype("f4")
    dataset = file.create_dataset(name, data=values)
    _set_attrs(dataset, attrs)
    return dataset


def write_netcdf(array: "xr.DataArray", path: Path) -> None:
    """The samples are the variable `data`."""
    names = [str(name) for name in (*array.dims, *array.coords)]
    if clash := next((name for name in names if name == "data" or "/" in name), None):
        raise InvalidInputError(f"NetCDF cannot hold a coord called {clash!r} here. Rename it.")
    variables = {**array.coords.variables, "data": array.variable}
    with h5py.File(path, "x") as file:
        file.attrs["Conventions"] = "CF-1.8"
        stored = {name: _add(file, str(name), one) for name, one in variables.items()}
        for dim, size in array.sizes.items():
            if dim in stored:
                stored[dim].make_scale(str(dim))
            else:
                stored[dim] = file.create_dataset(str(dim), (size,), "f4")
                stored[dim].make_scale(f"{_BARE_DIM}{size:10}")
        for name, variable in variables.items():
            for axis, dim in enumerate(() if name in array.dims else variable.dims):
                stored[name].dims[axis].attach_scale(stored[dim])
        if others := [str(name) for name in array.coords if name not in array.dims]:
            stored["data"].attrs["coordinates"] = " ".join(others)
