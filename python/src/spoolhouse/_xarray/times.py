"""The times of a session, which are worked out only when they are asked for."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from xarray.core.indexing import IndexSelResult
from xarray.indexes import CoordinateTransform, CoordinateTransformIndex, PandasIndex

from .._samples.axes import spread_ints

# So many times take 80 MB. With no more, a slice gets the ordinary index that all of xarray knows.
_MOST_LISTED = 10_000_000


@dataclass(frozen=True)
class Times:
    """For each file: the ends and the count of its patch, and where the patch would start."""

    first: NDArray[np.int64]
    last: NDArray[np.int64]
    count: NDArray[np.int64]
    origin: NDArray[np.int64]
    edges: NDArray[np.int64]
    """The row of the session at which each file takes over, and then the session's length."""
    dtype: np.dtype[Any]
    rows: range

    def at(self, positions: Any) -> NDArray[Any]:
        rows = self.rows.start + self.rows.step * np.asarray(positions, np.int64)
        file = np.searchsorted(self.edges, rows, "right") - 1
        ends = self.first[file], self.last[file]
        times = spread_ints(*ends, self.count[file], rows - self.origin[file])
        return np.asarray(times).view(self.dtype)

    def before(self, times: NDArray[Any]) -> NDArray[np.int64]:
        """How many samples lie before each of these times."""
        low, high = np.zeros(times.shape, np.int64), np.full(times.shape, len(self.rows))
        while (is_open := low < high).any():
            middle = (low + high) // 2
            is_before = is_open & (self.at(np.minimum(middle, len(self.rows) - 1)) < times)
            low, high = np.where(is_before, middle + 1, low), np.where(is_before, high, middle)
        return low


class _Transform(CoordinateTransform):
    def __init__(self, times: Times, name: Hashable, dim: str) -> None:
        super().__init__([name], {dim: len(times.rows)}, times.dtype)
        self.times = times

    def forward(self, dim_positions: dict[str, Any]) -> dict[Hashable, Any]:
        positions = np.asarray(dim_positions[self.dims[0]])
        return {self.coord_names[0]: self.times.at(positions % len(self.times.rows))}

    def equals(self, other: CoordinateTransform, **_: Any) -> bool:
        return isinstance(other, _Transform) and all(
            mine is theirs or (mine == theirs if name == "rows" else np.array_equal(mine, theirs))
            for name, mine in vars(self.times).items()
            for theirs in [getattr(other.times, name)]
        )

    def __deepcopy__(self, _: Any) -> "_Transform":
        return _Transform(self.times, self.coord_names[0], self.dims[0])

    def __repr__(self) -> str:
        return f"<{len(self.times.rows):,} times>"


class TimeIndex(CoordinateTransformIndex):
    transform: _Transform

    @classmethod
    def of(cls, times: Times, name: Hashable = "time", dim: str = "time") -> "TimeIndex":
        return cls(_Transform(times, name, dim))

    def _listed(self, positions: NDArray[np.int64]) -> PandasIndex:
        (name,), (dim,) = self.transform.coord_names, self.transform.dims
        return PandasIndex(pd.Index(self.transform.times.at(positions), name=name), dim)

    def to_pandas_index(self) -> "pd.Index[Any]":
        return self._listed(np.arange(len(self.transform.times.rows))).index

    def isel(self, indexers: Mapping[Any, Any]) -> xr.Index | None:
        (name,), (dim,) = self.transform.coord_names, self.transform.dims
        times, key = self.transform.times, indexers[dim]
        if isinstance(key, slice):
            kept = range(len(times.rows))[key]
            if len(kept) > _MOST_LISTED and kept.step > 0:
                return self.of(replace(times, rows=times.rows[key]), name, dim)
            return self._listed(np.arange(kept.start, kept.stop, kept.step))
        if np.ndim(key) != 1 or getattr(key, "dims", (dim,)) != (dim,):
            return None
        positions = np.flatnonzero(key) if np.asarray(key).dtype == bool else np.asarray(key)
        return self._listed(positions % len(times.rows))

    def _span(self, label: Any) -> tuple[int, int]:
        """The samples that a label covers. As in pandas, "2024-01-02" is all of that day."""
        times = self.transform.times
        if times.dtype.kind == "m":
            ends: list[Any] = [pd.Timedelta(label)] * 2
        elif isinstance(label, str) and pd.Timestamp(label).tz is None:
            period = pd.Period(label)
            ends = [period.start_time, (period + 1).start_time.as_unit("ns") - pd.Timedelta(1)]
        else:
            ends = [pd.Timestamp(label)] * 2
        first, last = (end.as_unit("ns").value for end in ends)
        start, stop = times.before(np.array([first, last + 1]).view(times.dtype))
        return int(start), int(stop)

    def sel(self, labels: dict[Any, Any], method: Any = None, tolerance: Any = None) -> Any:
        ((name, label),), (dim,) = labels.items(), self.transform.dims
        times = self.transform.times
        if isinstance(label, slice):
            start, stop = (
                None if end is None else self._span(np.asarray(end)[()] if is_wrapped else end)[at]
                for at, end in enumerate([label.start, label.stop])
                for is_wrapped in [isinstance(end, xr.DataArray)]
            )
            return IndexSelResult({dim: slice(start, stop, label.step)})
        if isinstance(label, str) and method is None:
            start, stop = self._span(label)
            if stop - start > 1:
                return IndexSelResult({dim: slice(start, stop)})
        # pandas chooses among the neighbours of each time, as it would among them all.
        convert: Any = pd.to_timedelta if times.dtype.kind == "m" else pd.to_datetime
        after = times.before(convert(np.ravel(label)).to_numpy(times.dtype))
        near = np.unique(np.clip([after - 1, after], 0, len(times.rows) - 1))
        result = self._listed(near).sel({name: label}, method, tolerance)
        found = result.dim_indexers[dim]
        is_labelled = isinstance(found, xr.DataArray | xr.Variable)
        result.dim_indexers[dim] = found.copy(data=near[found]) if is_labelled else near[found]
        return result
