"""Samples in memory, with the index's coords and attrs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._records import Record
from .axes import DTYPES, EvenAxis, values_of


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
