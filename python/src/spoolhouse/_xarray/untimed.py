"""Patches with no time axis, such as correlograms and spectra, each as one lazy array."""

import functools
from collections.abc import Iterable

import dask.array as da
import xarray as xr
from dask.delayed import delayed

from .._samples.axes import DTYPES
from .._samples.members import dtype_for, read_members
from .._samples.pieces import Piece
from .._samples.read import dtype_of
from .labels import attrs_of, name_of, variables


def _array(piece: Piece) -> xr.DataArray:
    (member,), sizes, about = piece.members, piece.sizes, piece.about
    dtype = dtype_for([dtype_of(member.stored)], needs_floats=member.needs_floats, fill=None)
    read = delayed(functools.partial(read_members, [member], sizes, None, dtype))
    samples = da.from_delayed(read(), tuple(sizes.values()), dtype)
    coords = variables(piece.coords())
    found = xr.DataArray(samples, coords, list(sizes), attrs=attrs_of(about["attrs"]))
    found.name = name_of(about["attrs"], coords)
    return found


def untimed_arrays(patches: Iterable[Piece]) -> list[xr.DataArray]:
    """Passes over those that have a time axis, and those of which the selectors leave nothing."""
    return [
        _array(piece)
        for piece in patches
        if piece.about["coords"].get("time", {}).get("kind") not in DTYPES
        and 0 not in piece.about["shape"]
    ]
