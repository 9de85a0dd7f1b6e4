"""Each session of a selection, as one lazy array."""

import itertools
import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xarray as xr
from numpy.typing import NDArray

from .._records import Record
from .._samples.agreement import shared_coords
from .._samples.axes import DTYPES
from .._samples.members import dtype_for
from .._samples.pieces import Piece
from .._samples.places import Places
from .._samples.plan import PackedPlan, blocks_of, tables_in
from .._samples.read import dtype_of
from .._samples.stored import Access
from .._wire import decode
from . import times
from .labels import attrs_of, coord_attrs, name_of, variables
from .session_array import SessionArray, lazily, lazy_coord
from .times import TimeIndex, Times

_NUMBERS = ("first", "last", "count", "from", "at")


@dataclass(frozen=True)
class _Session:
    about: Record
    plan: PackedPlan
    numbers: dict[str, NDArray[np.int64]]
    """A column for each of `_NUMBERS`, with -1 for null. Members stored alike share a `storage`."""


def _read_sessions(messages: Iterable[pa.Buffer], access: Access) -> list[_Session]:
    blocks: list[tuple[int, bytes]] = []
    # These grow in place, where joining them at the end would hold everything twice.
    numbers = {name: array("q") for name in (*_NUMBERS, "storage")}
    storages: dict[str, int] = {}
    ends: list[tuple[int, Record]] = []
    places: dict[str, Places] = {}
    for table in tables_in(messages, places):
        is_member, passed = table["path"].is_valid(), len(numbers["at"])
        stops = np.cumsum(is_member.to_numpy())[table["piece"].is_valid().to_numpy()] + passed
        abouts = (decode(text.encode()) for text in table["piece"].drop_null().to_pylist())
        ends += zip(stops.tolist(), abouts, strict=True)
        members = table.filter(is_member) if table["path"].null_count else table
        if len(members) == 0:
            continue
        blocks += blocks_of(members)
        for name in _NUMBERS:
            numbers[name].frombytes(pc.fill_null(members[name], -1).to_numpy().tobytes())
        addresses = members["array_address"].fill_null("").combine_chunks().dictionary_encode()
        alike = (re.sub(r'"offset":\d+', "", text) for text in addresses.dictionary.to_pylist())
        codes = np.array([storages.setdefault(text, len(storages)) for text in alike], np.int64)
        numbers["storage"].frombytes(codes[addresses.indices].tobytes())
    plan = PackedPlan.of(blocks, access, places)
    columns = {name: np.frombuffer(values, np.int64) for name, values in numbers.items()}
    return [
        _Session(
            about,
            plan.sliced(start, stop),
            {name: values[start:stop] for name, values in columns.items()},
        )
        for (start, _), (stop, about) in itertools.pairwise([(0, {}), *ends])
    ]


def _dtype(session: _Session, fill: Any) -> np.dtype[Any]:
    """One that holds every member's samples."""
    storage = session.numbers["storage"]
    changes = np.flatnonzero(np.diff(storage, prepend=-1))
    firsts = changes[np.unique(storage[changes], return_index=True)[1]].tolist()
    members = [session.plan.sliced(at, at + 1).members()[0] for at in firsts]
    stored = [dtype_of(member.stored) for member in members]
    return dtype_for(stored, needs_floats=members[0].needs_floats, fill=fill)


def _even_times(session: _Session, rows: int) -> Times:
    about, numbers = session.about, session.numbers
    if grid := about.get("grid"):
        numbers = {name: np.array([grid.get(name, 0)], np.int64) for name in _NUMBERS}
    ends = numbers["first"], numbers["last"], numbers["count"]
    dtype = np.dtype(DTYPES[about["coords"]["time"]["kind"]])
    return Times(*ends, numbers["at"] - numbers["from"], numbers["at"], dtype, range(rows))


def _array(session: _Session, fill: Any, *, lists_times: bool) -> xr.DataArray:
    about, plan = session.about, session.plan
    is_even = (session.numbers["count"] > 0).all()
    # Only the files have uneven times, and an index needs them all.
    piece = Piece(about, (plan.sliced(0, 1) if is_even else plan).members())
    starts = session.numbers["at"] if is_even else [one.at["time"] for one in piece.members]
    kept = {dim: range(size) for dim, size in piece.sizes.items()}
    # Every task of Dask gets the plan, and none needs the places.
    plan = replace(plan, places={})
    samples = SessionArray(plan, np.asarray(starts), kept, _dtype(session, fill), fill)
    listed, lazy = {}, {}
    for name, dims in piece.coord_dims().items():
        summary = about["coords"][name]
        if "time" not in dims or (name == "time" and not is_even):
            if coord := piece.coord(name, dims):
                listed[name] = coord
        elif name != "time":
            dtype = np.dtype(
                DTYPES.get(summary["kind"], object if summary["kind"] == "str" else float)
            )
            along = {dim: kept[dim] for dim in dims}
            blank = {"f": np.nan, "O": ""}.get(dtype.kind, "NaT")
            values = replace(samples, kept=along, dtype=dtype, fill=blank, coord=name)
            lazy[name] = xr.Variable(dims, lazy_coord(values), coord_attrs(summary))
    across = {name: coord for name, coord in listed.items() if "time" not in coord.dims}
    samples = replace(samples, shared=shared_coords(piece.members[0], across))
    others = variables(listed) | lazy
    if not is_even:
        coords = xr.Coordinates(others)
    elif lists_times:
        stamps = _even_times(session, len(kept["time"])).at(np.arange(len(kept["time"])))
        coords = xr.Coordinates({"time": stamps} | others)
    else:
        index = TimeIndex.of(_even_times(session, len(kept["time"])))
        coords = xr.Coordinates.from_xindex(index).assign(others)
    found = xr.DataArray(lazily(samples), coords, list(kept), attrs=attrs_of(about["attrs"]))
    # Left to itself, xarray would take the name of Dask's tasks.
    found.name = name_of(about["attrs"], about["coords"])
    return found


def session_arrays(messages: Iterable[pa.Buffer], access: Access, fill: Any) -> list[xr.DataArray]:
    """From the table of `SpoolPlan.sessions`."""
    sessions = _read_sessions(messages, access)
    rows = sum(one.about["shape"][one.about["dims"].index("time")] for one in sessions)
    return [_array(one, fill, lists_times=rows <= times.MOST_LISTED) for one in sessions]
