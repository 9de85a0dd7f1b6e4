"""One patch or cut, as a plan: which samples of which files. It pickles, and needs no Node."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._records import Record
from .._wire import BigInt
from .arrays import Array, Bounds, Merge, even_axis, load
from .axes import EvenAxis
from .read import known_dtype, read_each
from .stored import Access, Ranges, StoredArray


def _summarised(coord: Record, axis: EvenAxis) -> Record:
    kept = {key: coord[key] for key in coord.keys() & {"kind", "dtype", "dims", "units"}}
    number: Any = float if coord["kind"] == "numeric" else BigInt
    low, high = map(number, sorted([axis.first, axis.last]))
    ends = {"min": low, "max": high} if axis.count else {}
    return kept | ends | {"count": axis.count, "step": number(axis.step) if axis.step else None}


@dataclass(frozen=True)
class Member:
    """Some or all of the samples of one indexed patch."""

    stored: StoredArray
    ranges: Ranges = field(default_factory=dict)
    bounds: Bounds = field(default_factory=dict)

    @classmethod
    def planned(cls, member: Record, access: Access) -> "Member":
        """From a `SpoolMember` of src/plans/spool/pieces.ts."""

        def indices(given: Mapping[str, int]) -> range:
            return range(given["from"], given["to"])

        run = indices(member["run"]) if "run" in member else None
        stored = StoredArray(member["path"], member["array_id"], member["record"], run, access)
        ranges = {dim: indices(given) for dim, given in member["ranges"].items()}
        return cls(stored, ranges, member["bounds"])

    def size(self, dim: str) -> int | None:
        return len(self.ranges[dim]) if dim in self.ranges else self.stored.sizes.get(dim)

    def axis(self, dim: str) -> EvenAxis | None:
        axis = even_axis(dim, self.stored) if dim in self.stored.record["coords"] else None
        kept = self.ranges.get(dim)
        return axis if axis is None or kept is None else axis[kept.start : kept.stop]

    def members(self) -> Iterator["Member"]:
        yield self

    def summary(self) -> Record:
        """The record that a scan of the piece would give, as far as the index can tell."""
        record = self.stored.record
        coords = dict(record["coords"])
        for dim in self.ranges.keys() & coords.keys():
            axis = self.axis(dim)
            count = {"count": self.size(dim)}
            coords[dim] = coords[dim] | count if axis is None else _summarised(coords[dim], axis)
        for name, limits in self.bounds.items():
            low, high = coords[name]["min"], coords[name]["max"]
            ends = {"min": max(low, limits.get("start", low))}
            coords[name] = coords[name] | ends | {"max": min(high, limits.get("end", high))}
        shape = [self.size(dim) for dim in self.stored.sizes]
        return record | {"coords": coords} | ({"shape": shape} if "shape" in record else {})

    def cut(self, ranges: Ranges, bounds: Bounds) -> "Member":
        """`ranges` count from the piece's own first sample."""
        inner = dict(self.ranges)
        for dim, kept in ranges.items():
            inner[dim] = inner[dim][kept.start : kept.stop] if dim in inner else kept
        limits = {name: dict(one) for name, one in self.bounds.items()}
        for name, new in bounds.items():
            old = limits.setdefault(name, {})
            for end, value in new.items():
                both: list[Any] = [value, old.get(end, value)]
                old[end] = max(both) if end == "start" else min(both)
        return Member(self.stored, inner, limits)

    def load(self, out: NDArray[Any] | None = None) -> Array:
        return load(self.stored, self.ranges, self.bounds, out)


@dataclass(frozen=True)
class Concatenation:
    """Puts patches end to end whatever their coords, as DASCore's `concatenate` does."""

    dim: str
    check_behavior: str | None


@dataclass(frozen=True)
class Joined:
    """Pieces that lie end to end, in the order of the result's samples."""

    parts: Sequence["Piece"]
    how: Merge | Concatenation

    def size(self, dim: str) -> int | None:
        if dim != self.how.dim:
            return self.parts[0].size(dim)
        sizes = [part.size(dim) for part in self.parts]
        return None if None in sizes else sum(filter(None, sizes))

    def axis(self, dim: str) -> EvenAxis | None:
        if dim != self.how.dim:
            return self.parts[0].axis(dim)
        how = self.how if isinstance(self.how, Merge) else Merge(dim, snap_coords=False)
        return how.axis([part.axis(dim) for part in self.parts])[0]

    def members(self) -> Iterator[Member]:
        for part in self.parts:
            yield from part.members()

    def summary(self) -> Record:
        dim, each = self.how.dim, [part.summary() for part in self.parts]
        record: Record = each[0] | {"coords": dict(each[0]["coords"])}
        if isinstance(self.how, Merge):
            # A conflict is raised when the patch is read.
            how = self.how if self.how.conflict == "keep_first" else Merge(dim, conflict="drop")
            record["attrs"] = how.attrs([one["attrs"] for one in each])
        along = [one["coords"][dim] for one in each if "min" in one["coords"].get(dim, ())]
        if along and (axis := self.axis(dim)) is not None:
            record["coords"][dim] = _summarised(along[0], axis)
        elif along:
            ends = {"min": min(c["min"] for c in along), "max": max(c["max"] for c in along)}
            record["coords"][dim] = along[0] | ends | {"step": None, "count": self.size(dim)}
        if "shape" in record:
            record["shape"] = [self.size(name) for name in record["dims"]]
        return record

    def cut(self, ranges: Ranges, bounds: Bounds) -> "Piece":
        dim, first = self.how.dim, 0
        if dim not in ranges:
            return replace(self, parts=[part.cut(ranges, bounds) for part in self.parts])
        parts = []
        for part in self.parts:
            size = part.size(dim) or 0
            own = range(size)[max(ranges[dim].start - first, 0) : max(ranges[dim].stop - first, 0)]
            parts.append(part.cut({**ranges, dim: own}, bounds))
            first += size
        return joined([part for part in parts if part.size(dim)] or parts[:1], self.how)

    def load(self) -> Array:
        how, members = self.how, [part for part in self.parts if isinstance(part, Member)]
        if not isinstance(how, Merge):
            from .._spool.patches import concatenated_array

            return concatenated_array(self)
        # Attrs that conflict are known before any file is opened.
        how.attrs([member.stored.record["attrs"] for member in self.members()])
        stored = next(self.members()).stored
        out = _room_for(members, how.dim) if len(members) == len(self.parts) else None
        reads: list[Callable[[], Array]] = [part.load for part in self.parts]
        if out is not None:
            ends = np.cumsum([member.size(how.dim) or 0 for member in members[:-1]])
            places = np.split(out, ends, list(stored.sizes).index(how.dim))
            reads = [partial(one.load, place) for one, place in zip(members, places, strict=True)]
        return how.arrays(read_each(reads, is_remote=stored.is_remote), out)


def _room_for(members: Sequence[Member], dim: str) -> NDArray[Any] | None:
    """An array into which all can be read, which spares joining them. None if that is unknown."""
    dims = list(members[0].stored.sizes)
    forms = {
        (str(known_dtype(one.stored)), *(one.size(other) for other in dims if other != dim))
        for one in members
    }
    dtype = known_dtype(members[0].stored)
    if dtype is None or len(forms) > 1 or dim not in dims or any(one.bounds for one in members):
        return None
    shape = [members[0].size(name) or 0 for name in dims]
    shape[dims.index(dim)] = sum(one.size(dim) or 0 for one in members)
    return np.empty(shape, dtype)


Piece = Member | Joined


def joined(parts: Sequence[Piece], how: Merge | Concatenation) -> Piece:
    return parts[0] if len(parts) == 1 and isinstance(how, Merge) else Joined(parts, how)


def merged(rising: Sequence[Piece], how: Merge) -> Piece:
    """Plans list members upwards, but a descending coord must go on descending."""
    axis: Any = rising[0].axis(how.dim) if len(rising) > 1 else None
    return joined(rising[::-1] if axis and (axis.step or 0) < 0 else rising, how)
