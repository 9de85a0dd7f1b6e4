"""Each session of a selection, as one lazy array."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import xarray as xr
from numpy.typing import NDArray

from .._calls import warn
from .._records import Record
from .._samples.arrays import Coord, dims_of, even_axis
from .._samples.axes import DTYPES
from .._samples.pieces import Member
from .._samples.read import known_dtype, read_samples
from .._samples.stored import Access
from ..errors import InvalidInputError
from .files import Files, read_files
from .labels import attrs_of, name_of, variable
from .session_array import SessionArray, lazily, stored_array
from .times import TimeIndex, Times


def _streams(parts: Iterable[Any]) -> Iterator[tuple[Record, Iterable[pa.Buffer]]]:
    stream: Record = {}
    for is_table, group in itertools.groupby(parts, lambda part: isinstance(part, pa.Buffer)):
        if is_table:
            yield stream, group
            continue
        for stream in group:
            if not stream["isEven"]:
                warn(
                    f"Left out {stream['first']['path']} and the patches like it, since the index "
                    "does not have their uneven times. A spool reads them."
                )


def _dtype(
    files: Files, addresses: NDArray[np.int64], sizes: dict[str, int], access: Access
) -> np.dtype[Any]:
    """One that holds every file's samples. Without an address, a file has to be asked."""
    dtypes = set()
    changes = np.flatnonzero(np.diff(addresses, prepend=-1))
    for at in changes[np.unique(addresses[changes], return_index=True)[1]]:
        array = stored_array(files.part(at, at + 1).listed()[0], sizes, access)
        dtype = known_dtype(array)
        corner = dict.fromkeys(sizes, range(1))
        dtypes.add(read_samples(array, corner).dtype if dtype is None else dtype)
    return np.result_type(*dtypes)


def _other_coords(first: Member) -> dict[str, Any]:
    coords = {}
    for name, summary in first.stored.record["coords"].items():
        dims, axis = dims_of(name, summary, first.stored), even_axis(name, first.stored)
        if axis is not None and dims != ("time",):
            kept = first.ranges.get(dims[0], range(len(axis)))
            coords[name] = variable(Coord(dims, axis[kept.start : kept.stop], summary))
    return coords


def _sessions(
    stream: Record, messages: Iterable[pa.Buffer], access: Access
) -> Iterator[xr.DataArray]:
    first = Member.planned(stream["first"], access)
    record = first.stored.record
    if first.bounds:
        raise InvalidInputError(
            f"Only the files know which samples a range on {min(first.bounds)!r} keeps. "
            "Leave it out and use `isel`, or use a spool."
        )
    if "time" not in first.stored.sizes or None in first.stored.sizes.values():
        raise first.stored.error("the index lacks its shape, or time is not one of its dims")
    sizes = {dim: size or 0 for dim, size in first.stored.sizes.items()}
    kept = {dim: first.ranges.get(dim, range(size)) for dim, size in sizes.items()}
    coords = _other_coords(first)
    all_files, numbers = read_files(messages)
    starts = np.flatnonzero(np.diff(numbers.pop("session"), prepend=-1))
    for start, stop in itertools.pairwise([*starts, len(numbers["first"])]):
        files = all_files.part(start, stop)
        own = {name: values[start:stop] for name, values in numbers.items()}
        rows, origin = range(files.edges[-1]), files.edges[:-1] - own["from"]
        time_dtype = np.dtype(DTYPES[record["coords"]["time"]["kind"]])
        times = Times(
            own["first"], own["last"], own["count"], origin, files.edges, time_dtype, rows
        )
        dtype = _dtype(files, own["address"], sizes, access)
        data = lazily(SessionArray(files, sizes, kept | {"time": rows}, dtype, access))
        labels = xr.Coordinates.from_xindex(TimeIndex.of(times)).assign(coords)
        array = xr.DataArray(data, labels, list(sizes), attrs=attrs_of(record["attrs"]))
        # Left to itself, xarray would take the name of Dask's tasks.
        array.name = name_of(record["attrs"])
        yield array


def session_arrays(parts: Iterable[Any], access: Access) -> list[xr.DataArray]:
    """From the parts of `SpoolPlan.sessionFiles`, by line and then in time order."""
    found = [
        (stream["line"], int(array["time"][0].values.view("i8")), array)
        for stream, messages in _streams(parts)
        for array in _sessions(stream, messages, access)
    ]
    return [array for *_, array in sorted(found, key=lambda one: one[:2])]
