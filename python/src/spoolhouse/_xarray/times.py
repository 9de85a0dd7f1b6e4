"""The times of a long session, which are worked out only when they are asked for."""

import bisect
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from xarray.indexes import CoordinateTransform, CoordinateTransformIndex, PandasIndex

from .._samples.axes import spread_ints
from .metaclasses import EqualToUsual

# So many times take 80 MB. With no more, an array gets xarray's ordinary index.
MOST_LISTED = 10_000_000


@dataclass(frozen=True)
class Times:
    """For each member: the ends and the count of its patch, and where the patch would start."""

    first: NDArray[np.int64]
    last: NDArray[np.int64]
    count: NDArray[np.int64]
    origin: NDArray[np.int64]
    starts: NDArray[np.int64]
    """The row of the session at which each member takes over."""
    dtype: np.dtype[Any]
    rows: range

    def at(self, positions: Any) -> NDArray[Any]:
        rows = self.rows.start + self.rows.step * np.asarray(positions, np.int64)
        member = np.searchsorted(self.starts, rows, "right") - 1
        ends = self.first[member], self.last[member]
        times = spread_ints(*ends, self.count[member], rows - self.origin[member])
        return np.asarray(times).view(self.dtype)

    def before(self, times: NDArray[Any]) -> NDArray[np.int64]:
        """How many samples lie before each of these times."""
        low, high = np.zeros(times.shape, np.int64), np.full(times.shape, len(self.rows))
        while (is_open := low < high).any():
            middle = (low + high) // 2
            is_before = is_open & (self.at(np.minimum(middle, len(self.rows) - 1)) < times)
            low, high = np.where(is_before, middle + 1, low), np.where(is_before, high, middle)
        return low


def _end_to_end(each: Sequence[Times]) -> Times | None:
    """None unless the times go on rising, and none has been left out."""
    ends = np.concatenate([times.at([0, len(times.rows) - 1]) for times in each])
    if (ends[2::2] <= ends[1:-1:2]).any() or any(times.rows.step != 1 for times in each):
        return None
    columns, passed = [], 0
    for times in each:
        rows, shift = times.rows, passed - times.rows.start
        first, last = np.searchsorted(times.starts, [rows.start, rows.stop - 1], "right") - 1
        moved = times.origin + shift, np.maximum(times.starts + shift, passed)
        columns.append(
            np.stack([times.first, times.last, times.count, *moved])[:, first : last + 1]
        )
        passed += len(rows)
    firsts, lasts, counts, origins, starts = np.concatenate(columns, axis=1)
    return Times(firsts, lasts, counts, origins, starts, each[0].dtype, range(passed))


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


def _ordinary(index: Any) -> PandasIndex:
    return PandasIndex(index.index, index.dim) if isinstance(index, TimeIndex) else index


class TimeIndex(CoordinateTransformIndex, metaclass=EqualToUsual):
    """Selecting lists only the times that it keeps. What needs all of them is left to pandas."""

    usual = PandasIndex
    transform: _Transform

    @classmethod
    def of(cls, times: Times, name: Hashable = "time", dim: str = "time") -> "TimeIndex":
        return cls(_Transform(times, name, dim))

    # An ordinary index reads these three of another that it is joined to.
    @property
    def index(self) -> "pd.Index[Any]":
        return self._listed(np.arange(len(self.transform.times.rows))).index

    @property
    def dim(self) -> str:
        return self.transform.dims[0]

    @property
    def coord_dtype(self) -> np.dtype[Any]:
        return self.transform.times.dtype

    def _listed(self, positions: Any) -> PandasIndex:
        times = self.transform.times.at(positions)
        return PandasIndex(pd.Index(times, name=self.transform.coord_names[0]), self.dim)

    def to_pandas_index(self) -> "pd.Index[Any]":
        return self.index

    def isel(self, indexers: Mapping[Any, Any]) -> xr.Index | None:
        times, key = self.transform.times, indexers[self.dim]
        if isinstance(key, slice):
            kept = range(len(times.rows))[key]
            if len(kept) > MOST_LISTED and kept.step > 0:
                sliced = replace(times, rows=times.rows[key])
                return self.of(sliced, self.transform.coord_names[0], self.dim)
            return self._listed(np.arange(kept.start, kept.stop, kept.step))
        if np.ndim(key) != 1 or getattr(key, "dims", (self.dim,)) != (self.dim,):
            return None
        positions = np.flatnonzero(key) if np.asarray(key).dtype == bool else np.asarray(key)
        return self._listed(positions % len(times.rows))

    def _between(self, low: Any, high: Any) -> range:
        """pandas judges each time that is tried, so that "2024-01-02" is all of that day."""

        def is_within(position: int, low: Any, high: Any) -> bool:
            one = self._listed([position]).index
            return len(one[one.slice_indexer(low, high)]) == 1

        rows = range(len(self.transform.times.rows))
        start = bisect.bisect(rows, False, key=lambda at: is_within(at, low, None))
        return rows[
            start : bisect.bisect(rows, False, key=lambda at: not is_within(at, None, high))
        ]

    def _near(self, labels: Any) -> NDArray[np.int64]:
        """The neighbours of these times. pandas chooses among those as it would among all."""
        times = self.transform.times
        convert: Any = pd.to_timedelta if times.dtype.kind == "m" else pd.to_datetime
        after = times.before(convert(np.ravel(labels)).to_numpy(times.dtype))
        return np.unique(np.clip([after - 1, after, after + 1], 0, len(times.rows) - 1))

    def sel(self, labels: dict[Any, Any], method: Any = None, tolerance: Any = None) -> Any:
        ((name, label),) = labels.items()
        if isinstance(label, slice) and method is None and tolerance is None:
            ends = [label.start, label.stop]
            ends = [end.values[()] if isinstance(end, xr.DataArray) else end for end in ends]
            order = -1 if (label.step or 1) < 0 else 1
            kept = self._between(*ends[::order])[:: label.step]
            found = slice(kept.start, kept.stop if kept.stop >= 0 else None, kept.step)
            return xr.IndexSelResult({self.dim: found if kept else slice(0)})
        if isinstance(label, slice):
            return self._listed([0]).sel(labels, method, tolerance)
        if np.asarray(label).dtype == bool:
            return xr.IndexSelResult({self.dim: np.asarray(label)})
        if (
            isinstance(label, str)
            and method is None
            and len(kept := self._between(label, label)) > 1
        ):
            return xr.IndexSelResult({self.dim: slice(kept.start, kept.stop)})
        near = self._near(label)
        result = self._listed(near).sel({name: label}, method, tolerance)
        picked = result.dim_indexers[self.dim]
        is_labelled = isinstance(picked, xr.DataArray | xr.Variable)
        result.dim_indexers[self.dim] = (
            picked.copy(data=near[picked]) if is_labelled else near[picked]
        )
        return result

    def reindex_like(self, other: Any, method: Any = None, tolerance: Any = None) -> Any:
        wanted = _ordinary(other)
        is_few = 0 < len(wanted.index) < len(self.transform.times.rows) // 100
        near = self._near(wanted.index) if is_few else np.arange(len(self.transform.times.rows))
        (found,) = self._listed(near).reindex_like(wanted, method, tolerance).values()
        return {self.dim: np.where(found < 0, -1, near[found])}

    def join(self, other: Any, how: Any = "inner") -> Any:
        return _ordinary(self).join(_ordinary(other), how)

    def roll(self, shifts: Mapping[Any, int]) -> Any:
        return _ordinary(self).roll(shifts)

    @classmethod
    def concat(
        cls, indexes: Sequence[Any], dim: Hashable, positions: Iterable[Iterable[int]] | None = None
    ) -> Any:
        are_lazy = positions is None and all(isinstance(one, TimeIndex) for one in indexes)
        if are_lazy and (times := _end_to_end([one.transform.times for one in indexes])):
            return cls.of(times, indexes[0].transform.coord_names[0], str(dim))
        return PandasIndex.concat([_ordinary(one) for one in indexes], dim, positions)
