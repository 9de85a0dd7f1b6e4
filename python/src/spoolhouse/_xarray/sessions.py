"""Each session of a selection, as one lazy array."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xarray as xr

from .._calls import warn
from .._records import Record
from .._samples.arrays import Coord, dims_of, even_axis
from .._samples.axes import DTYPES
from .._samples.pieces import Member
from .._samples.read import known_dtype, read_samples
from .._samples.stored import Access
from ..errors import InvalidInputError
from .labels import attrs_of, name_of, variable
from .session_array import Files, SessionArray, lazily, stored_array
from .times import TimeIndex, Times

_REPETITIVE = ("array_id", "source_format", "array_address")


def _compact(part: pa.Buffer) -> pa.Table:
    """A copy, since any view would keep the whole message and its repeated text."""
    table = pa.ipc.open_stream(part).read_all()
    for name in _REPETITIVE:
        at = table.column_names.index(name)
        table = table.set_column(at, name, table[name].dictionary_encode())
    return table.filter(pc.less(table["from"], table["to"]))


def _streams(parts: Iterable[Any]) -> Iterator[tuple[Record, pa.Table]]:
    stream: Record = {}
    for is_table, group in itertools.groupby(parts, lambda part: isinstance(part, pa.Buffer)):
        if is_table:
            yield stream, pa.concat_tables(map(_compact, group))
            continue
        for stream in group:
            if not stream["isEven"]:
                warn(
                    f"Left out {stream['first']['path']} and the patches like it, since the index "
                    "does not have their uneven times. A spool reads them."
                )


def _dtype(table: pa.Table, sizes: dict[str, int], access: Access) -> np.dtype[Any]:
    """One that holds every file's samples. Without an address, a file has to be asked."""
    dtypes, seen = set(), set()
    for batch in table.to_batches():
        column = batch["array_address"]
        codes, rows = np.unique(column.indices.fill_null(-1).to_numpy(), return_index=True)
        for code, row in zip(codes, rows, strict=True):
            address = None if code < 0 else column.dictionary[code].as_py()
            if address not in seen:
                seen.add(address)
                array = stored_array(batch.slice(row, 1).to_pylist()[0], sizes, access)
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


def _sessions(stream: Record, table: pa.Table, access: Access) -> Iterator[xr.DataArray]:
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
    starts = np.flatnonzero(np.diff(table["session"].to_numpy(), prepend=-1))
    for start, stop in itertools.pairwise([*starts, len(table)]):
        own = table.slice(start, stop - start)
        files = Files(own.drop_columns(["session", "first", "last"]))
        rows, origin = range(files.edges[-1]), files.edges[:-1] - own["from"].to_numpy()
        ends = (own[name].to_numpy() for name in ("first", "last", "count"))
        time_dtype = np.dtype(DTYPES[record["coords"]["time"]["kind"]])
        times = Times(next(ends), next(ends), next(ends), origin, files.edges, time_dtype, rows)
        dtype = _dtype(own, sizes, access)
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
        for stream, table in _streams(parts)
        for array in _sessions(stream, table, access)
    ]
    return [array for *_, array in sorted(found, key=lambda one: one[:2])]
