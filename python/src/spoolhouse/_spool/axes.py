"""The values of coords, from the index's summaries. Times and durations are ints of nanoseconds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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

    def at(self, index: int) -> Any:
        span, steps = self.last - self.first, self.count - 1
        if index == steps or not steps:
            return self.last
        if isinstance(span, float):
            return self.first + span / steps * index
        return self.first + (2 * span * index + steps) // (2 * steps)

    def __getitem__(self, part: slice) -> "EvenAxis":
        kept = range(self.count)[part]
        first, last = self.at(kept.start), self.at(max(kept.start, kept.stop - 1))
        return replace(self, first=first, last=last, count=len(kept))

    def values(self) -> NDArray[Any]:
        if isinstance(self.first, float):
            return np.linspace(self.first, self.last, self.count)
        whole, rest = divmod(self.last - self.first, max(self.count - 1, 1))
        index = np.arange(self.count, dtype=np.int64)
        extra = np.floor(index * (rest / max(self.count - 1, 1)) + 0.5).astype(np.int64)
        values: NDArray[Any] = self.first + whole * index + extra
        return values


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
