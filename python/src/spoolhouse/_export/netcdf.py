"""NetCDF-4 through xarray. A file holds what a cut does."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import dask
import dask.array as da
import h5netcdf  # noqa: F401
import xarray as xr

from .._xarray.cuts import window_attrs
from .._xarray.labels import attrs_of, name_of, variables
from .excerpt import Excerpt
from .writer import Writer

_METADATA_BYTES = 2**20
_TIME_UNITS = {"M": "nanoseconds since 1970-01-01", "m": "nanoseconds"}


def _check_room(path: Path, size: int) -> None:
    """HDF5 may crash the process when a write fails, so a full disk has to be found first."""
    if shutil.disk_usage(path.parent).free < size:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    # Only this shows a quota.
    if hasattr(os, "posix_fallocate"):
        with tempfile.TemporaryFile(dir=path.parent) as file:
            os.posix_fallocate(file.fileno(), 0, size)


class NetcdfWriter(Writer):
    extensions = ("nc",)

    def files_of(self, excerpt: Excerpt) -> Iterator[tuple[Excerpt, int]]:
        excerpt.check_length("NetCDF")
        yield excerpt, int(excerpt.piece.about["coords"]["time"]["min"])

    def write(self, excerpt: Excerpt, path: Path) -> None:
        about, sizes, blocks = excerpt.piece.about, excerpt.sizes, excerpt.blocks()
        chunks = [(*map(len, blocks),) if dim == "time" else (size,) for dim, size in sizes.items()]
        tasks = {
            ("export", *(at * (dim == "time") for dim in sizes)): (partial(excerpt.read, rows),)
            for at, rows in enumerate(blocks)
        }
        samples = da.Array(tasks, "export", chunks, excerpt.dtype)
        coords = variables(excerpt.piece.coords())
        attrs = attrs_of(about["attrs"]) | (window_attrs(about) if "window" in about else {})
        name = name_of(about["attrs"], coords) or "data"
        held = samples.astype("f4") if samples.dtype == "f2" else samples
        dataset = xr.Dataset({name: (list(sizes), held, attrs)}, coords, {"Conventions": "CF-1.8"})
        encoding = {
            key: {"units": _TIME_UNITS[coord.dtype.kind], "dtype": "int64"}
            for key, coord in coords.items()
            if coord.dtype.kind in _TIME_UNITS
        }
        _check_room(path, dataset.nbytes + _METADATA_BYTES)
        # A cluster's workers may not see the folder, and one block at a time bounds the memory.
        with dask.config.set(scheduler="synchronous"):
            dataset.to_netcdf(path, engine="h5netcdf", encoding=encoding)
