"""The samples of a session, as a Dask array that reads only the files that a slice needs."""

import uuid
from dataclasses import dataclass, replace
from typing import Any, Self

import dask
import dask.array as da
import numpy as np
from dask.utils import parse_bytes
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from .._samples.agreement import SharedCoord
from .._samples.axes import values_of
from .._samples.members import joined_coord, read_members
from .._samples.plan import PackedPlan
from .metaclasses import EqualToUsual

# Dask's own bookkeeping grows with the number of chunks.
_MOST_CHUNKS = 500_000


def _hull(kept: range) -> range:
    return range(min(kept[0], kept[-1]), max(kept[0], kept[-1]) + 1) if kept else range(0)


@dataclass(frozen=True)
class SessionArray:
    """It pickles with its plan, so a worker needs no index."""

    plan: PackedPlan
    starts: NDArray[np.int64]
    """The row of the session at which each member starts."""
    kept: dict[str, range]
    """By dim, in order: the indices in the whole session. They may have steps."""
    dtype: np.dtype[Any]
    fill: Any
    coord: str | None = None
    """With this, it has the values of that coord, and not the samples."""
    shared: tuple[SharedCoord, ...] = ()
    """The coords that it has from its first member. Each file is checked as it is read."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.kept.values()))

    @property
    def ndim(self) -> int:
        return len(self.kept)

    def narrowed(self, key: tuple[slice, ...]) -> Self:
        kept = {
            dim: old[portion] for (dim, old), portion in zip(self.kept.items(), key, strict=True)
        }
        rows = _hull(kept["time"])
        first = max(int(np.searchsorted(self.starts, rows.start, "right")) - 1, 0)
        stop = int(np.searchsorted(self.starts, rows.stop)) if rows else first
        plan, starts = self.plan.sliced(first, stop), self.starts[first:stop]
        return replace(self, plan=plan, starts=starts, kept=kept)

    def _read(self) -> NDArray[Any]:
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        box = {dim: _hull(kept) for dim, kept in self.kept.items()}
        sizes = {dim: len(hull) for dim, hull in box.items()}
        members = []
        for whole in self.plan.members():
            if (member := whole.within(box)).size("time"):
                members.append(member)
                for coord in self.shared:
                    coord.check(whole)
        if self.coord is None:
            values = read_members(members, sizes, self.fill, self.dtype)
        elif members:
            values = values_of(joined_coord(members, self.coord, sizes)).astype(self.dtype)
        else:
            values = np.full(tuple(sizes.values()), self.fill, self.dtype)
        return values[tuple(slice(None, None, kept.step) for kept in self.kept.values())]

    def __getitem__(self, key: tuple[Any, ...]) -> NDArray[Any]:
        bounds, rest = _split(key, self.shape)
        return np.asarray(self.narrowed(bounds)._read()[rest])

    def chunks(self) -> tuple[int, ...]:
        """Of about Dask's usual size, and all of one length, which Zarr needs."""
        rows = self.kept["time"]
        width = int(np.prod([len(_hull(own)) for dim, own in self.kept.items() if dim != "time"]))
        row_bytes = max(1, self.dtype.itemsize * width * abs(rows.step))
        usual = parse_bytes(dask.config.get("array.chunk-size")) // row_bytes
        length = max(usual, len(rows) // _MOST_CHUNKS, 1)
        # With whole files in a chunk, a compressed one is not unpacked for two chunks.
        file_rows = int(np.diff(self.starts[:3])[-1]) if len(self.starts) > 1 else length
        length -= length % file_rows if file_rows <= length else 0
        return tuple(length if dim == "time" else -1 for dim in self.kept)


def _split(key: tuple[Any, ...], shape: tuple[int, ...]) -> tuple[tuple[slice, ...], Any]:
    """Slices that hold what the key picks, and the key that then picks it."""
    bounds: list[slice] = []
    rest: list[Any] = []
    for portion, size in zip(key, shape, strict=True):
        is_listed = (
            isinstance(portion, np.ndarray) and portion.dtype.kind == "i" and portion.size > 0
        )
        if isinstance(portion, slice):
            bounds.append(portion)
            rest.append(slice(None))
        elif isinstance(portion, int | np.integer):
            bounds.append(slice(range(size)[portion], range(size)[portion] + 1))
            rest.append(0)
        elif is_listed and -size <= portion.min() <= portion.max() < size:
            at = portion % size
            bounds.append(slice(int(at.min()), int(at.max()) + 1))
            rest.append(at - at.min())
        else:
            bounds.append(slice(None))
            rest.append(portion)
    return tuple(bounds), tuple(rest)


class _Sliceable(da.Array, metaclass=EqualToUsual):
    """Slicing narrows the plan. Dask by itself would read whole chunks, and keep a year's graph."""

    usual = da.Array
    _session: SessionArray
    _session_name: str | None = None

    def __getitem__(self, key: Any) -> Any:
        portions = key if isinstance(key, tuple) else (key,)
        is_plain = len(portions) == self.ndim and not any(
            one is None or one is ... for one in portions
        )
        # Assigning to the array gives it another name.
        if not is_plain or self._session_name != self.name:
            return _evenly_chunked(da.Array.__getitem__(self, key))
        bounds, rest = _split(portions, self.shape)
        narrowed = lazily(self._session.narrowed(bounds))
        is_all = all(isinstance(portion, slice) for portion in rest)
        return narrowed if is_all else _evenly_chunked(da.Array.__getitem__(narrowed, rest))


def _sliceable(array: Any) -> Any:
    meta = np.empty((0,) * array.ndim, array.dtype)
    subclass: Any = _Sliceable
    return subclass(array.dask, array.name, array.chunks, meta=meta)


def _evenly_chunked(array: Any) -> Any:
    uneven = {
        axis: max(lengths)
        for axis, lengths in enumerate(array.chunks)
        if not np.isnan(sum(lengths)) and any(one != max(lengths) for one in lengths[:-1])
    }
    return _sliceable(array.rechunk(uneven) if uneven else array)


def lazily(session: SessionArray) -> Any:
    name, meta = f"spoolhouse-{uuid.uuid4().hex}", np.empty((0,) * session.ndim, session.dtype)
    array = _sliceable(da.from_array(session, session.chunks(), name, fancy=False, meta=meta))
    array._session, array._session_name = session, array.name
    return array


class _CoordValues(BackendArray):
    def __init__(self, session: SessionArray) -> None:
        self._session, self.shape, self.dtype = session, session.shape, session.dtype

    def __getitem__(self, key: Any) -> Any:
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(
            key, self.shape, support, self._session.__getitem__
        )


def lazy_coord(session: SessionArray) -> Any:
    """As xarray's guide to backends has it. In Dask, a test of the coord could not be a mask."""
    return indexing.LazilyIndexedArray(_CoordValues(session))
