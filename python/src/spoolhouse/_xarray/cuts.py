"""The samples around each event of a catalogue."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self

import pandas as pd

from .._calls import warn
from .._records import Record, flat_attrs, python_value
from .._samples.arrays import Merge
from .._samples.pieces import Member, merged
from .._samples.stored import Access
from .labels import data_array

if TYPE_CHECKING:
    import xarray as xr

# Each sample keeps the time that its own file gives it, and only what is true of all is said.
_EXACT = Merge("time", snap_coords=False, conflict="drop")
_WINDOWS_NAMED = 5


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

    def _read(self, groups: Iterable[list[Record]], access: Access) -> Iterator["xr.DataArray"]:
        for cut in (cut for group in groups for cut in group):
            if cut["members"]:
                piece = merged([Member.planned(one, access) for one in cut["members"]], _EXACT)
                facts = {"window": cut["window"], "whole": not cut["partial"]}
                yield data_array(piece.load(), facts | {"fraction": float(cut["fraction"])})
            else:
                row = {"window": cut["window"]}
                row |= {end: python_value("time", cut[end]) for end in ("start", "end")}
                self._missing.append(row | flat_attrs(cut["attrs"]) | row)
        if ids := list(dict.fromkeys(row["window"] for row in self._missing)):
            named = ", ".join(ids[:_WINDOWS_NAMED]) + ", …" * (len(ids) > _WINDOWS_NAMED)
            warn(
                f"A line had no data in {len(ids):,} of the windows: {named}. "
                "The cuts' `missing` lists them."
            )
