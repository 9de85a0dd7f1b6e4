"""The index has only the ends of an uneven coord, so only the files can show that theirs differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InvalidInputError
from .arrays import Coord
from .axes import EvenAxis, values_of
from .members import Member

# As for the ends, in spec/sessions.md.
_SHARE_OF_STEP = 0.01


@dataclass(frozen=True)
class SharedCoord:
    """A coord that an array takes from one member, and that those beside it must have too."""

    first: Member
    name: str
    dims: tuple[str, ...]
    values: EvenAxis | NDArray[Any]

    def check(self, member: Member) -> None:
        if self._is_settled(member):
            return
        if not self._fits(member):
            raise InvalidInputError(
                f"Cannot join {member.stored.path} to {self.first.stored.path}: their values of "
                f"{self.name!r} differ between its ends. Select them apart, by time or source_path."
            )

    def _summaries(self, member: Member) -> list[dict[str, Any]]:
        return [one.stored.record["coords"][self.name] for one in (self.first, member)]

    def _is_settled(self, member: Member) -> bool:
        """Whether the index knows enough."""
        if self.name in self.first.axes and self.name in member.axes:
            return True
        ours, theirs = self._summaries(member)
        is_hashed = ours.get("hash") not in (None, "mirrored")
        return is_hashed and ours["hash"] == theirs.get("hash")

    def _fits(self, member: Member) -> bool:
        values, found = values_of(self.values), values_of(member.coord(self.name, self.dims))
        if values.shape != found.shape or values.dtype.kind not in "if":
            return np.array_equal(values, found)
        ours, theirs = self._summaries(member)
        shift = max(abs(ours.get(end, 0) - theirs.get(end, 0)) for end in ("min", "max"))
        steps = np.abs(np.diff(values[np.isfinite(values)]))
        mean = (ours["max"] - ours["min"]) / ours.get("count", np.inf)
        slack = shift + _SHARE_OF_STEP * steps.astype(float).min(initial=mean)
        is_blank = np.isnan(values) & np.isnan(found)
        return bool((is_blank | (values == found) | (np.abs(values - found) <= slack)).all())


def shared_coords(first: Member, coords: Mapping[str, Coord]) -> tuple[SharedCoord, ...]:
    """Of the coords of an array that starts with this member, those in which files may differ."""
    placed = first.places.coords if first.places else ()
    summaries = first.stored.record["coords"]
    varied = {
        name for name, own in summaries.items() if own.get("max") not in (None, own.get("min"))
    }
    return tuple(
        SharedCoord(replace(first, places=None), name, coord.dims, coord.values)
        for name, coord in coords.items()
        if name in varied and name not in placed
    )
