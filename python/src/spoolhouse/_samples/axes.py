"""The values of even coords. Times and durations are ints of nanoseconds."""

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
    """The axis that it was sliced from, and where, so that slicing never moves a value."""

    @classmethod
    def of(cls, axis: Record, kind: str) -> "EvenAxis":
        """From an `EvenAxis` of src/plans/piece.ts."""
        number: Any = int if kind in DTYPES else float
        step = axis["step"] and number(axis["step"])
        return cls(number(axis["first"]), number(axis["last"]), axis["count"], step)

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

    def __getitem__(self, portion: slice) -> "EvenAxis":
        kept = range(self.count)[portion]
        whole, start = self.within or (self, 0)
        first, last = self.at(kept.start), self.at(max(kept.start, kept.stop - 1))
        return EvenAxis(first, last, len(kept), self.step, (whole, start + kept.start))

    def values(self) -> NDArray[Any]:
        whole = self.within[0] if self.within else self
        if not isinstance(whole.first, float) and whole.count > 1:
            step, rest = divmod(whole.last - whole.first, whole.count - 1)
            if step and not rest:
                values = np.arange(self.count, dtype=np.int64)
                values *= step
                values += self.first
                return values
        return np.asarray(self.at(np.arange(self.count, dtype=np.int64)))


def spread_ints(first: Any, last: Any, count: Any, index: Any) -> Any:
    """The int nearest to sample `index` of `count`. Any of these may be an array."""
    steps = count - 1 + (count == 1)
    whole, rest = divmod(last - first, steps)
    return first + whole * index + (2 * rest * index + steps) // (2 * steps)


def values_of(axis: EvenAxis | NDArray[Any]) -> NDArray[Any]:
    return axis.values() if isinstance(axis, EvenAxis) else axis
