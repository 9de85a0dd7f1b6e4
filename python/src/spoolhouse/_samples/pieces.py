"""One array, as a plan: which samples of which files. It pickles, and needs no index."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from .._calls import warn
from .._records import Record
from ..errors import SourceChangedError, SourceError
from .agreement import shared_coords
from .arrays import Array, Coord
from .axes import EvenAxis
from .members import Member, joined_coord, reading_of
from .read import read_many


@dataclass(frozen=True)
class Piece:
    about: Record
    """The `piece` column of src/plans/member-table.ts. It has all that the index can tell."""
    members: Sequence[Member]

    @cached_property
    def sizes(self) -> dict[str, int]:
        if not self.about["dims"] or None in self.about["shape"]:
            raise self.members[0].stored.shapeless()
        return dict(zip(self.about["dims"], self.about["shape"], strict=True))

    @cached_property
    def _joined_dims(self) -> set[str]:
        return {dim for member in self.members for dim, start in member.at.items() if start}

    def coord_dims(self) -> dict[str, tuple[str, ...]]:
        """For each coord that has values."""
        return {
            name: (name,) if name in self.about["dims"] else tuple(summary.get("dims") or ())
            for name, summary in self.about["coords"].items()
            if "min" in summary
        }

    def coord(self, name: str, dims: tuple[str, ...]) -> Coord | None:
        """None, with a warning, if its values are in a file that gives only samples."""
        summary = self.about["coords"][name]
        if name in self.about["axes"]:
            return Coord(dims, EvenAxis.of(self.about["axes"][name], summary["kind"]), summary)
        try:
            sizes = {dim: self.sizes[dim] for dim in dims}
            if self._joined_dims.intersection(dims):
                return Coord(dims, joined_coord(self.members, name, sizes), summary)
            first, *others = self.members
            coord = Coord(dims, joined_coord([first], name, sizes), summary)
            for shared in shared_coords(first, {name: coord}) if others else ():
                for member in others:
                    shared.check(member)
            return coord
        except SourceChangedError:
            raise
        except SourceError as error:
            warn(f"The samples come without the values of {name}. {error}")
            return None

    def coords(self) -> dict[str, Coord]:
        found = {name: self.coord(name, dims) for name, dims in self.coord_dims().items()}
        return {name: coord for name, coord in found.items() if coord is not None}

    def load(self, fill: Any = np.nan) -> Array:
        """`fill` counts only if the piece was planned on a grid."""
        return load_together([self], fill)[0]


def load_together(pieces: Sequence[Piece], fill: Any) -> list[Array]:
    """They share one call to Node, which costs more than a small read."""
    coords = [piece.coords() for piece in pieces]
    readings = [
        reading_of(piece.members, piece.sizes, fill if "grid" in piece.about else None)
        for piece in pieces
    ]
    found = iter(read_many([request for requests, _ in readings for request in requests]))
    return [
        Array(
            finish(list(islice(found, len(requests)))),
            tuple(piece.about["dims"]),
            own,
            piece.about["attrs"],
        )
        for piece, own, (requests, finish) in zip(pieces, coords, readings, strict=True)
    ]
