"""The samples of a session, as an array that reads its files when it is sliced."""

import functools
import json
import uuid
from dataclasses import dataclass, replace
from typing import Any, Self

import dask
import dask.array as da
import numpy as np
from dask.utils import parse_bytes
from numpy.typing import NDArray

from .._samples.read import known_dtype, read_each, read_samples
from .._samples.stored import Access, StoredArray
from .files import Files

# Dask's own bookkeeping grows with the number of chunks.
_MOST_CHUNKS = 500_000


def stored_array(row: dict[str, Any], sizes: dict[str, int], access: Access) -> StoredArray:
    fields = {key: row[key] for key in ("source_format", "size_bytes", "mtime_ns", "array_address")}
    record = {key: value for key, value in fields.items() if value is not None}
    if "array_address" in record:
        record["array_address"] = json.loads(record["array_address"])
    shape = list((sizes | {"time": row["count"]}).values())
    record |= {"dims": list(sizes), "shape": shape, "coords": {}}
    run = None if row["run"] is None else range(row["run"], row["run"] + row["count"])
    return StoredArray(row["path"], row["array_id"], record, run, access)


@dataclass(frozen=True)
class SessionArray:
    """It pickles with its plan, so a worker needs neither Node nor the index."""

    files: Files
    sizes: dict[str, int]
    """Of each patch, but for time."""
    kept: dict[str, range]
    """By dim, in order. Along time these are rows of `files`."""
    dtype: np.dtype[Any]
    access: Access

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.kept.values()))

    @property
    def ndim(self) -> int:
        return len(self.kept)

    def narrowed(self, key: tuple[slice, ...]) -> Self:
        """The slices have no steps."""
        kept = {dim: old[part] for (dim, old), part in zip(self.kept.items(), key, strict=True)}
        rows, edges = kept["time"], self.files.edges
        first = int(np.searchsorted(edges, rows.start, "right")) - 1
        stop = int(np.searchsorted(edges, rows.stop)) if rows else first
        start = rows.start - int(edges[first])
        kept["time"] = range(start, start + len(rows))
        return replace(self, files=self.files.part(first, stop), kept=kept)

    def _read(self) -> NDArray[Any]:
        out = np.empty(self.shape, self.dtype)
        rows, axis = self.kept["time"], list(self.kept).index("time")

        def fill(row: dict[str, Any], edge: int) -> None:
            start, stop = max(rows.start, edge), min(rows.stop, edge + row["to"] - row["from"])
            own = range(row["from"] + start - edge, row["from"] + stop - edge)
            place = out[(slice(None),) * axis + (slice(start - rows.start, stop - rows.start),)]
            array = stored_array(row, self.sizes, self.access)
            dtype = known_dtype(array)
            is_direct = dtype is not None and dtype == self.dtype
            found = read_samples(array, self.kept | {"time": own}, place if is_direct else None)
            if not np.can_cast(found.dtype, self.dtype):
                raise array.error(f"it holds {found.dtype}, and its session {self.dtype}")
            if not is_direct:
                place[...] = found

        listed = self.files.listed()
        edges = self.files.edges[:-1].tolist()
        reads = [functools.partial(fill, *one) for one in zip(listed, edges, strict=True)]
        read_each(reads, is_remote=any("://" in row["path"] for row in listed))
        return out

    def __getitem__(self, key: tuple[Any, ...]) -> NDArray[Any]:
        bounds, rest = _split(key, self.shape)
        return np.asarray(self.narrowed(bounds)._read()[rest])

    def chunks(self) -> tuple[tuple[int, ...], ...]:
        """Of about Dask's usual size, and cut where files end unless those are much larger."""
        rows, edges = self.kept["time"], self.files.edges
        row_bytes = self.dtype.itemsize * max(1, int(np.prod(self.shape)) // max(1, len(rows)))
        usual = parse_bytes(dask.config.get("array.chunk-size")) // row_bytes
        length = max(usual, len(rows) // _MOST_CHUNKS, 1)
        marks = np.arange(rows.start + length, rows.stop, length)
        file = np.searchsorted(edges, marks, "right") - 1
        marks = np.where(np.diff(edges)[file] <= 2 * length, edges[file], marks)
        cuts = np.unique([rows.start, *marks[marks > rows.start].tolist(), rows.stop])
        along = tuple(np.diff(cuts).tolist()) or (0,)
        return tuple(along if dim == "time" else (len(kept),) for dim, kept in self.kept.items())


def _split(key: tuple[Any, ...], shape: tuple[int, ...]) -> tuple[tuple[slice, ...], Any]:
    """Slices with no steps that hold what the key picks, and the key that then picks it."""
    bounds: list[slice] = []
    rest: list[Any] = []
    for part, size in zip(key, shape, strict=True):
        if isinstance(part, int | np.integer):
            at = range(size)[part]
            bounds.append(slice(at, at + 1))
            rest.append(0)
        elif isinstance(part, slice) and (kept := range(size)[part]).step > 0:
            bounds.append(slice(kept.start, kept[-1] + 1 if kept else kept.start))
            rest.append(slice(None, None, part.step))
        else:
            bounds.append(slice(None))
            rest.append(part)
    return tuple(bounds), tuple(rest)


class _Sliceable(da.Array):
    """Slicing narrows the plan. Dask by itself would read whole chunks, and keep a year's graph."""

    _session: SessionArray
    _session_name: str

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        # Assigning to the array gives it another name.
        is_plain = getattr(self, "_session_name", None) == self.name and len(parts) == self.ndim
        if not is_plain or any(part is None or part is ... for part in parts):
            return da.Array.__getitem__(self, key)
        bounds, rest = _split(parts, self.shape)
        narrowed = lazily(self._session.narrowed(bounds))
        is_all = all(isinstance(part, slice) and part == slice(None) for part in rest)
        return narrowed if is_all else da.Array.__getitem__(narrowed, rest)


def lazily(session: SessionArray) -> Any:
    name, meta = f"spoolhouse-{uuid.uuid4().hex}", np.empty((0,) * session.ndim, session.dtype)
    plain = da.from_array(session, session.chunks(), name, fancy=False, meta=meta)
    array = da.Array.__new__(_Sliceable, plain.dask, name, plain.chunks, meta=meta)
    array._session, array._session_name = session, name
    return array
