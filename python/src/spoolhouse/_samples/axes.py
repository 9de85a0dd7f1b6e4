"""The values of coords, from the index's summaries. Times and durations are ints of nanoseconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._records import Record

DTYPES = {"time": "datetime64[ns]", "duration": "timedelta64[ns]"}


@dataclass(frozen=True)
class EvenAxis:
    """Positions come from the ends, because a step in whole nanoseconds would drift."""

    first: Any
    last: Any
    count: int
    step: Any
    """Negative if it descends. None if it is one value with no stated step."""
    within: "tuple[EvenAxis, int] | None" = None
    """The axis that it was cut from, and where, so that cutting never moves a value."""

    @classmethod
    def of(cls, coord: Record, count: int | None) -> "EvenAxis | None":
        """None unless the summary says where every value lies."""
        step = coord.get("step") or None
        is_flat = len(coord.get("dims") or [None]) == 1
        if coord["kind"] == "str" or "min" not in coord or count is None or not is_flat:
            return None
        if step is None and count != 1:
            return None
        number: Any = float if coord["kind"] == "numeric" else int
        first, last = number(coord["min"]), number(coord.get("max", coord["min"]))
        ends = (last, first) if step and step < 0 else (first, last)
        return cls(*ends, count, step and number(step))

    def __len__(self) -> int:
        return self.count

    def at(self, index: Any) -> Any:
        """Takes an int, or an array of them."""
        if self.within:
            return self.within[0].at(self.within[1] + index)
        if not isinstance(self.first, float):
            return spread_ints(self.first, self.last, self.count, index)
        inner = self.first + (self.last - self.first) / max(self.count - 1, 1) * index
        values = np.where(index == self.count - 1, self.last, inner)
        return values if values.ndim else float(values)

    def __getitem__(self, part: slice) -> "EvenAxis":
        kept = range(self.count)[part]
        whole, start = self.within or (self, 0)
        first, last = self.at(kept.start), self.at(max(kept.start, kept.stop - 1))
        return EvenAxis(first, last, len(kept), self.step, (whole, start + kept.start))

    def values(self) -> NDArray[Any]:
        return np.asarray(self.at(np.arange(self.count, dtype=np.int64)))


def spread_ints(first: Any, last: Any, count: Any, index: Any) -> Any:
    """The int nearest to sample `index` of `count`. Any of these may be an array."""
    steps = count - 1 + (count == 1)
    whole, rest = divmod(last - first, steps)
    return first + whole * index + (2 * rest * index + steps) // (2 * steps)


def values_of(axis: EvenAxis | NDArray[Any]) -> NDArray[Any]:
    return axis.values() if isinstance(axis, EvenAxis) else axis


def straightened(axes: Sequence[EvenAxis]) -> tuple[EvenAxis, float]:
    """One even axis through all these, and the most steps by which that moves a value."""
    count = sum(map(len, axes))
    first, last = axes[0].first, axes[-1].last
    spacing = (last - first) / (count - 1) if count > 1 else axes[0].step
    line = EvenAxis(
        first, last, count, spacing if isinstance(first, float) else round(spacing or 0)
    )
    moved, index = 0.0, 0
    for axis in axes:
        ends = (axis.first - line.at(index), axis.last - line.at(index + len(axis) - 1))
        moved, index = max(moved, *map(abs, ends)), index + len(axis)
    # Rounding alone moves a time by a nanosecond, and a float by its last bits.
    noise = abs(spacing or 0) * 1e-9 if isinstance(first, float) else 1
    return line, (moved / abs(spacing) if spacing else np.inf) if moved > noise else 0.0
