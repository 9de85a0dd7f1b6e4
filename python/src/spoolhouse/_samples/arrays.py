"""Samples in memory, with the index's coords and attrs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .._calls import warn
from .._records import Record
from .axes import DTYPES, EvenAxis, straightened, values_of
from .coords import read_coord
from .read import read_private_attrs, read_samples
from .stored import Ranges, StoredArray

Bounds = Mapping[str, Mapping[str, Any]]
"""For coords that only the file has: the `start` and `end` of the values to keep."""

# The index makes these itself, or joins across them, so they never stop a merge.
_MAY_DIFFER = {"acquisition_id", "header_conflicts"}
_USUAL_TOLERANCE = 1.5


@dataclass(frozen=True)
class Coord:
    dims: tuple[str, ...]
    values: EvenAxis | NDArray[Any]
    summary: Record
    """For its `kind`, `dtype` and `units`."""

    @property
    def is_int(self) -> bool:
        return self.summary["kind"] == "numeric" and "int" in self.summary.get("dtype", "")

    def typed_values(self) -> NDArray[Any]:
        values = values_of(self.values)
        if self.summary["kind"] in DTYPES:
            return values.view(DTYPES[self.summary["kind"]])
        return values.astype(np.int64) if self.is_int and not (values % 1).any() else values


@dataclass(frozen=True)
class Array:
    data: NDArray[Any]
    dims: tuple[str, ...]
    coords: dict[str, Coord]
    attrs: Record

    def keeping(self, dim: str, kept: NDArray[np.bool_]) -> "Array":
        (at,) = np.nonzero(kept)
        is_unbroken = len(at) > 0 and at[-1] - at[0] == len(at) - 1

        def cut(coord: Coord) -> Coord:
            if dim not in coord.dims:
                return coord
            if is_unbroken and isinstance(coord.values, EvenAxis):
                return replace(coord, values=coord.values[int(at[0]) : int(at[-1]) + 1])
            return replace(coord, values=values_of(coord.values).take(at, coord.dims.index(dim)))

        coords = {name: cut(coord) for name, coord in self.coords.items()}
        return replace(self, data=self.data.take(at, self.dims.index(dim)), coords=coords)


def dims_of(name: str, coord: Record, stored: StoredArray) -> tuple[str, ...]:
    return (name,) if name in stored.sizes else tuple(coord.get("dims") or ())


def even_axis(name: str, stored: StoredArray) -> EvenAxis | None:
    coord = stored.record["coords"][name]
    dims = dims_of(name, coord, stored)
    return EvenAxis.of(coord, stored.sizes.get(dims[0])) if len(dims) == 1 else None


def load(
    stored: StoredArray, ranges: Ranges, bounds: Bounds, out: NDArray[Any] | None = None
) -> Array:
    """`out` is as for `read_samples`."""
    data, coords = read_samples(stored, ranges, out), {}
    for name, summary in stored.record["coords"].items():
        if "min" not in summary:
            continue
        dims = dims_of(name, summary, stored)
        values: Any = even_axis(name, stored)
        if values is None:
            values = read_coord(stored, name)
        index = [
            slice(ranges[d].start, ranges[d].stop) if d in ranges else slice(None) for d in dims
        ]
        coords[name] = Coord(dims, values[index[0] if len(dims) == 1 else tuple(index)], summary)
    array = Array(
        data, tuple(stored.sizes), coords, read_private_attrs(stored) | stored.record["attrs"]
    )
    for name, limits in bounds.items():
        coord = array.coords[name]
        if len(coord.dims) != 1:
            raise stored.error(f"a range on {name!r} cannot trim it, as that is not along one dim")
        values = values_of(coord.values)
        kept = (values >= limits.get("start", -np.inf)) & (values <= limits.get("end", np.inf))
        array = array.keeping(coord.dims[0], kept)
    return array


class MergeConflict(Exception):
    """Holds the name of an attr or coord that differs among the arrays."""


@dataclass(frozen=True)
class Merge:
    """The arguments of DASCore's `chunk` that say how members become one patch."""

    dim: str
    snap_coords: bool = True
    tolerance: float = _USUAL_TOLERANCE
    conflict: Literal["drop", "raise", "keep_first"] = "raise"

    def attrs(self, each: Sequence[Record]) -> Record:
        if all(attrs == each[0] for attrs in each):
            return each[0]
        merged = {}
        for name in dict.fromkeys(name for attrs in each for name in attrs):
            values = [attrs.get(name) for attrs in each]
            # Unlike the values themselves, their texts are equal for two NaNs.
            if len({repr(_comparable(value)) for value in values}) == 1 or (
                self.conflict == "keep_first" and name in each[0]
            ):
                merged[name] = values[0]
            elif self.conflict == "raise" and name not in _MAY_DIFFER:
                raise MergeConflict(name)
        return merged

    def axis(self, axes: Sequence[EvenAxis | NDArray[Any] | None]) -> tuple[EvenAxis | None, float]:
        """The even axis that they become, if any, and by how many steps that moves a value."""
        even = [axis for axis in axes if isinstance(axis, EvenAxis)]
        if len(even) < len(axes) or (len(even) > 1 and not all(axis.step for axis in even)):
            return None, 0
        line, moved = straightened(even)
        return (line, moved) if moved <= self.snap_coords * self.tolerance else (None, 0)

    def _coord(self, name: str, each: Sequence[Coord | None]) -> Coord | None:
        coords = [coord for coord in each if coord is not None]
        first = coords[0]
        if len(coords) == len(each) and self.dim in first.dims:
            line, moved = self.axis([c.values for c in coords]) if name == self.dim else (None, 0)
            if moved > _USUAL_TOLERANCE:
                warn(f"Snapping {name} across a gap moved samples by up to {moved:,.0f} steps.")
            along = first.dims.index(self.dim)
            values = line or np.concatenate([values_of(c.values) for c in coords], along)
            return replace(first, values=values)
        # The planner has already judged that the other dims agree closely enough.
        is_same = len(coords) == len(each) and (
            first.dims == (name,)
            or all(_equal(values_of(c.values), values_of(first.values)) for c in coords)
        )
        if not is_same and self.conflict == "raise":
            raise MergeConflict(name)
        return first if is_same else None

    def arrays(self, each: Sequence[Array], data: NDArray[Any] | None = None) -> Array:
        """`data` is their samples, if those already lie end to end."""
        first = each[0]
        attrs = self.attrs([array.attrs for array in each])
        names = dict.fromkeys(name for array in each for name in array.coords)
        coords = {name: self._coord(name, [a.coords.get(name) for a in each]) for name in names}
        if data is None:
            data = np.concatenate([array.data for array in each], first.dims.index(self.dim))
        return Array(data, first.dims, {name: c for name, c in coords.items() if c}, attrs)


def _comparable(attr: Any) -> Any:
    is_whole = isinstance(attr, dict) and attr["kind"] == "float" and attr["value"] % 1 == 0
    return {"kind": "int", "value": int(attr["value"])} if is_whole else attr


def _equal(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return np.array_equal(a, b, equal_nan=a.dtype.kind == "f")
