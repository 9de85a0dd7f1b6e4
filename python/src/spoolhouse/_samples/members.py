"""Reads members, and lays them side by side where the plan says."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._records import Record
from ..errors import InvalidInputError
from .axes import EvenAxis, values_of
from .coords import read_coord
from .places import Places
from .read import Request, known_dtype, read_many
from .stored import StoredArray

# Ranges are read as one, with what lies between, unless that is over this share of them all.
_WIDEST_GAP_READ = 1 / 8
_NAT = np.iinfo(np.int64).min

Place = tuple[slice | int, ...]


@dataclass(frozen=True)
class Member:
    """The samples that one patch gives to a piece."""

    stored: StoredArray
    ranges: Mapping[str, Sequence[range]]
    """Among the patch's own samples. A dim that is not here is whole."""
    at: Mapping[str, int]
    """Where it starts in the piece. It is 0 along a dim that is not here."""
    axes: Mapping[str, EvenAxis]
    """The patch's even coords."""
    factor: float | None
    mask: Sequence[Mapping[str, Sequence[Record]]] | None = None
    """Boxes of the patch's own samples, which are to be NaN. None unless it is masked."""
    places: Places | None = None

    @property
    def needs_floats(self) -> bool:
        return self.factor is not None or self.mask is not None

    def along(self, dim: str) -> Sequence[range]:
        return self.ranges.get(dim, [range(self.stored.sizes[dim] or 0)])

    def size(self, dim: str) -> int:
        return sum(map(len, self.along(dim)))

    def place(self, dims: Sequence[str]) -> Place:
        """Where it lies in an array with these dims. It may be stacked along one of them."""
        return tuple(
            slice(start, start + self.size(dim)) if dim in self.stored.sizes else start
            for dim in dims
            for start in [self.at.get(dim, 0)]
        )

    def within(self, box: Mapping[str, range]) -> "Member":
        """Its share of this portion of the piece, as a member of that portion."""
        ranges, at = dict(self.ranges), dict(self.at)
        for dim, kept in box.items():
            start = self.at.get(dim, 0)
            at[dim], ranges[dim] = max(start - kept.start, 0), []
            for own in self.along(dim):
                if portion := own[max(kept.start - start, 0) : max(kept.stop - start, 0)]:
                    ranges[dim] = [*ranges[dim], portion]
                start += len(own)
        return replace(self, ranges=ranges, at=at)

    def coord(self, name: str, dims: Sequence[str]) -> EvenAxis | NDArray[Any]:
        """Its share of a coord that runs along these dims."""
        axis = self.axes.get(name)
        if axis is not None and len(kept := self.along(dims[0])) == 1:
            return axis[kept[0].start : kept[0].stop]
        if axis is not None:
            return np.asarray(axis.at(_indices(self.along(dims[0]))))
        placed = self.places.coords.get(name) if self.places else None
        values = read_coord(self.stored, name) if placed is None else placed
        return values[np.ix_(*(_indices(self.along(dim)) for dim in dims))] if dims else values


def _indices(ranges: Sequence[range]) -> NDArray[np.int64]:
    return np.concatenate([np.arange(kept.start, kept.stop) for kept in [range(0), *ranges]])


@dataclass(frozen=True)
class _Span:
    """Ranges along one dim that are read as one."""

    read: range
    picked: NDArray[np.int64] | None
    """Which of the samples that are read are wanted, unless all are."""
    place: slice


def _spans(ranges: Sequence[range]) -> Iterator[_Span]:
    if len(ranges) == 1:
        yield _Span(ranges[0], None, slice(0, len(ranges[0])))
        return
    groups: list[list[range]] = []
    for kept in ranges:
        widest = _WIDEST_GAP_READ * (ranges[-1].stop - ranges[0].start)
        if groups and kept.start - groups[-1][-1].stop <= widest:
            groups[-1].append(kept)
        else:
            groups.append([kept])
    start = 0
    for group in groups:
        read, size = range(group[0].start, group[-1].stop), sum(map(len, group))
        picked = _indices(group) - read.start if len(group) > 1 else None
        yield _Span(read, picked, slice(start, start + size))
        start += size


def check_fill(fill: Any) -> None:
    if fill is not None and (np.ndim(fill) != 0 or np.asarray(fill).dtype.kind not in "biufc"):
        raise InvalidInputError(f"fill is a number, such as np.nan or 0, not {fill!r}.")


def dtype_for(stored: Sequence[np.dtype[Any]], *, needs_floats: bool, fill: Any) -> np.dtype[Any]:
    """It is the same whether or not anything is filled, so all a stream's arrays share it."""
    dtype = np.result_type(*stored, *([np.float32] if needs_floats else []))
    if fill is None or (dtype.kind in "fc" and not np.iscomplexobj(fill)):
        return dtype
    if np.iscomplexobj(fill) or not float(fill).is_integer():
        return np.result_type(dtype, np.complex64 if np.iscomplexobj(fill) else np.float32)
    fits = dtype.kind in "iu" and np.iinfo(dtype).min <= fill <= np.iinfo(dtype).max
    return dtype if fits else np.result_type(dtype, np.min_scalar_type(int(fill)))


Reading = tuple[list[Request], Callable[[Sequence[NDArray[Any]]], NDArray[Any]]]
"""What to read, and what makes one array of the answers."""


def read_members(
    members: Sequence[Member],
    sizes: Mapping[str, int],
    fill: Any = None,
    dtype: np.dtype[Any] | None = None,
) -> NDArray[Any]:
    """An array of these sizes, with `fill` where no member lies. By default the dtype fits all."""
    requests, finish = reading_of(members, sizes, fill, dtype)
    return finish(read_many(requests))


def reading_of(
    members: Sequence[Member],
    sizes: Mapping[str, int],
    fill: Any = None,
    dtype: np.dtype[Any] | None = None,
) -> Reading:
    needs_floats = any(member.needs_floats for member in members)
    known = [known_dtype(member.stored) for member in members]
    if dtype is None and all(own is not None for own in known):
        dtype = dtype_for(list(set(filter(None, known))), needs_floats=needs_floats, fill=fill)

    def allocated(dtype: np.dtype[Any]) -> NDArray[Any]:
        shape = tuple(sizes.values())
        return np.empty(shape, dtype) if fill is None else np.full(shape, fill, dtype)

    if len(members) == 1 and fill is None and not needs_floats and str(known[0]) == str(dtype):
        (only,) = members
        kept = {dim: only.along(dim) for dim in only.stored.sizes}
        if list(kept) == list(sizes) and all([*map(len, kept[d])] == [sizes[d]] for d in sizes):
            # What Node has decoded then needs no copy.
            return [(only.stored, {d: own[0] for d, own in kept.items()}, None)], itemgetter(0)

    out = None if dtype is None else allocated(dtype)
    boxes = []
    requests: list[Request] = []
    for member, own in zip(members, known, strict=True):
        dims = member.stored.sizes
        for spans in itertools.product(*(list(_spans(member.along(dim))) for dim in dims)):
            # Reading straight into the result spares a copy.
            is_direct = own is not None and own == dtype and all(s.picked is None for s in spans)
            place = _part(out, list(sizes), member, spans) if is_direct else None
            ranges = {dim: span.read for dim, span in zip(dims, spans, strict=True)}
            boxes.append((member, spans, place))
            requests.append((member.stored, ranges, place))

    def finish(found: Sequence[NDArray[Any]]) -> NDArray[Any]:
        nonlocal out
        if out is None:
            dtypes = list({samples.dtype for samples in found}) or [np.dtype(float)]
            out = allocated(dtype_for(dtypes, needs_floats=needs_floats, fill=fill))
        for (member, spans, place), samples in zip(boxes, found, strict=True):
            if place is None:
                if not np.can_cast(samples.dtype, out.dtype):
                    raise member.stored.error(
                        f"it holds {samples.dtype}, and its session {out.dtype}"
                    )
                for axis, span in enumerate(spans):
                    samples = samples if span.picked is None else samples.take(span.picked, axis)
                place = _part(out, list(sizes), member, spans)
                place[...] = samples
            if member.factor is not None:
                place *= member.factor
        for member in members:
            for box in member.mask or ():
                _blank(out[member.place(list(sizes))], member, box)
        return out

    return requests, finish


def _blank(samples: NDArray[Any], member: Member, box: Mapping[str, Sequence[Record]]) -> None:
    def places(dim: str) -> Iterator[slice]:
        passed = 0
        for kept in member.along(dim):
            for masked in box.get(dim, [{"from": kept.start, "to": kept.stop}]):
                start, stop = max(masked["from"], kept.start), min(masked["to"], kept.stop)
                if start < stop:
                    yield slice(passed + start - kept.start, passed + stop - kept.start)
            passed += len(kept)

    for place in itertools.product(*map(places, member.stored.sizes)):
        samples[place] = np.nan


def _part(out: Any, dims: Sequence[str], member: Member, spans: Sequence[_Span]) -> NDArray[Any]:
    portion: NDArray[Any] = out[member.place(dims)][tuple(span.place for span in spans)]
    return portion


def joined_coord(
    members: Sequence[Member], name: str, sizes: Mapping[str, int]
) -> EvenAxis | NDArray[Any]:
    """A coord along the dims of `sizes`. Where no member lies, it is NaN, NaT or empty."""
    dims, shape = list(sizes), tuple(sizes.values())
    by_place = {tuple(one.at.get(dim, 0) for dim in dims): one for one in reversed(members)}
    portions = [(member, member.coord(name, dims)) for member in by_place.values()]
    if len(portions) == 1 and all(portions[0][0].size(dim) == size for dim, size in sizes.items()):
        return portions[0][1]
    arrays = [values_of(values) for _, values in portions]
    dtype = np.result_type(*{values.dtype for values in arrays})
    if members[0].stored.record["coords"][name]["kind"] == "numeric":
        joined = np.full(shape, np.nan, np.result_type(dtype, np.float32))
    else:
        joined = np.full(shape, "" if dtype.kind == "U" else _NAT, dtype)
    for (member, _), values in zip(portions, arrays, strict=True):
        joined[member.place(dims)] = values
    return joined
