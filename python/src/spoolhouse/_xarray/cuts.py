"""The samples around each event of a catalogue."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Self

import pandas as pd

from .._calls import warn
from .._records import Record, flat_attrs, python_value
from .._samples.arrays import Array, Merge
from .._samples.pieces import Member, Piece, merged
from .._samples.read import known_dtype
from .._samples.stored import Access
from .labels import data_array

if TYPE_CHECKING:
    import xarray as xr

# Each sample keeps the time that its own file gives it, and only what is true of all is said.
_EXACT = Merge("time", snap_coords=False, conflict="drop")
_WINDOWS_NAMED = 5
_READ_AHEAD = 2
_MOST_SAMPLES_AHEAD = 25_000_000

_Planned = tuple[Piece, Record]


def _is_small(piece: Piece) -> bool:
    """Others are not read ahead: large ones for their memory, and DASCore's for its threads."""
    members = list(piece.members())
    sizes = [piece.size(dim) or 0 for dim in members[0].stored.sizes]
    has_addresses = all(known_dtype(member.stored) is not None for member in members)
    return has_addresses and math.prod(sizes) <= _MOST_SAMPLES_AHEAD


class Cuts(Iterator["xr.DataArray"]):
    """Reads one cut at a time, by line and then in time order. See `Selection.cuts`."""

    def __init__(self, groups: Iterable[list[Record]], access: Access) -> None:
        self._missing: list[Record] = []
        self._cuts = self._read(groups, access)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> "xr.DataArray":
        return next(self._cuts)

    @property
    def missing(self) -> pd.DataFrame:
        """So far, a row for each window in which a line had no data, with the line's attrs."""
        return pd.DataFrame(self._missing or {"window": [], "start": [], "end": []})

    def _planned(self, groups: Iterable[list[Record]], access: Access) -> Iterator[_Planned]:
        for cut in (cut for group in groups for cut in group):
            if cut["members"]:
                piece = merged([Member.planned(one, access) for one in cut["members"]], _EXACT)
                facts = {"window": cut["window"], "whole": not cut["partial"]}
                yield piece, facts | {"fraction": float(cut["fraction"])}
            else:
                row = {"window": cut["window"]}
                row |= {end: python_value("time", cut[end]) for end in ("start", "end")}
                self._missing.append(row | flat_attrs(cut["attrs"]) | row)

    def _read(self, groups: Iterable[list[Record]], access: Access) -> Iterator["xr.DataArray"]:
        ahead: deque[tuple[Future[Array], Record]] = deque()
        with ThreadPoolExecutor(_READ_AHEAD) as pool:
            for piece, facts in self._planned(groups, access):
                ahead.append((pool.submit(piece.load), facts))
                while len(ahead) > (_READ_AHEAD if _is_small(piece) else 0):
                    array, its_facts = ahead.popleft()
                    yield data_array(array.result(), its_facts)
            for array, facts in ahead:
                yield data_array(array.result(), facts)
        if ids := list(dict.fromkeys(row["window"] for row in self._missing)):
            named = ", ".join(ids[:_WINDOWS_NAMED]) + ", …" * (len(ids) > _WINDOWS_NAMED)
            warn(
                f"A line had no data in {len(ids):,} of the windows: {named}. "
                "The cuts' `missing` lists them."
            )
