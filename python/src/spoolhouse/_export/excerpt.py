"""The samples that one exported file holds. They are read in blocks, however many there are."""

import functools
import math
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._records import Record, flat_attrs
from .._samples.arrays import Coord
from .._samples.axes import EvenAxis
from .._samples.members import Member, dtype_for, read_members
from .._samples.pieces import Piece
from .._samples.read import dtype_of
from ..errors import InvalidInputError

BLOCK_BYTES = 64 * 2**20
# A NetCDF file's times, and a SEG-Y trace, are in memory whole. This is an hour at 10 kHz.
MOST_ROWS = 40_000_000
_EXACT_IN_FLOAT = 2**53


def _start(member: Member) -> int:
    return member.at.get("time", 0)


@dataclass(frozen=True)
class Run:
    """Rows whose times are even."""

    rows: range
    first: int
    last: int
    spacing: float
    """In nanoseconds."""
    moved: float = 0
    """The most by which a sample's own time differs from the even one."""

    @classmethod
    def of(cls, axis: EvenAxis, start: int) -> "Run":
        gaps, length = axis.count - 1, axis.last - axis.first
        # The ends are rounded to nanoseconds, so a plain rate that fits them is the true one.
        plain = 1e9 / float(f"{1e9 / axis.step:.6g}")
        spacing = plain if abs(plain * gaps - length) <= 2 else length / gaps
        return cls(range(start, start + axis.count), int(axis.first), int(axis.last), spacing)

    def time_of(self, row: int) -> int:
        return self.first + round((row - self.rows.start) * self.spacing)


@dataclass(frozen=True)
class Excerpt:
    piece: Piece
    rows: range
    """Of the piece, along time."""
    line: str
    """The values of the attrs that tell its line from others."""
    fill: Any
    on_read: Callable[[int], None]
    """Is told how many samples each block has."""
    run: Run | None = None
    """The times of its rows, if the format has made them even."""

    @property
    def sizes(self) -> dict[str, int]:
        return self.piece.sizes | {"time": len(self.rows)}

    @functools.cached_property
    def attrs(self) -> Record:
        return flat_attrs(self.piece.about["attrs"])

    @property
    def is_dated(self) -> bool:
        return bool(self.piece.about["coords"]["time"]["kind"] == "time")

    @property
    def across(self) -> str | None:
        """The dim along which its channels lie. None if it is a single series."""
        return next((dim for dim in self.sizes if dim != "time"), None)

    @property
    def channels(self) -> int:
        return math.prod(size for dim, size in self.sizes.items() if dim != "time")

    def refusal(self, problem: str) -> InvalidInputError:
        return InvalidInputError(f"Cannot export {self.piece.members[0].stored.path}: {problem}.")

    def check_length(self, format: str) -> None:
        if len(self.rows) > MOST_ROWS:
            raise self.refusal(
                f"a {format} file would have {len(self.rows):,} samples a channel, and the limit "
                f'is {MOST_ROWS:,}. Make shorter files, as with every="1h"'
            )

    @functools.cached_property
    def dtype(self) -> np.dtype[Any]:
        members = self._members_in(self.rows)
        needs_floats = any(one.needs_floats for one in members)
        stored = {dtype_of(one.stored) for one in members}
        return dtype_for(list(stored), needs_floats=needs_floats, fill=self.fill)

    @functools.cached_property
    def labels(self) -> dict[str, Coord]:
        """The coords that have one value for each channel."""
        wanted = {n: dims for n, dims in self.piece.coord_dims().items() if dims == (self.across,)}
        found = {name: self.piece.coord(name, dims) for name, dims in wanted.items()}
        return {name: coord for name, coord in found.items() if coord is not None}

    def runs(self, format: str, *, steps: float = 0, nanoseconds: float = 0) -> list[Run]:
        """For a format of even traces. A run moves no sample by more than so much."""
        if len(self.sizes) > 2:
            raise self.refusal(f'{format} cannot hold {len(self.sizes)} dims. Use format="netcdf"')
        about = self.piece.about
        if "time" in about["axes"]:
            axes = [EvenAxis.of(about["axes"]["time"], "time")]
        else:
            axes = [
                one.axes["time"][kept.start : kept.stop]
                for one in self.piece.members
                for kept in one.along("time")
                if "time" in one.axes
            ]
        if sum(map(len, axes)) != self.piece.sizes["time"]:
            raise self.refusal(f'{format} cannot hold its uneven times. Use format="netcdf"')
        if not all((axis.step or 0) > 0 for axis in axes):
            raise self.refusal(f'{format} needs a sampling rate. Use format="netcdf"')
        runs: list[Run] = []
        for axis in axes:
            own = Run.of(axis, runs[-1].rows.stop if runs else 0)
            if runs:
                run = runs[-1]
                ends = ((own.rows[0], own.first), (own.rows[-1], own.last))
                moved = max(run.moved, *(abs(run.time_of(row) - time) for row, time in ends))
                if moved <= steps * run.spacing + nanoseconds:
                    rows = range(run.rows.start, own.rows.stop)
                    runs[-1] = replace(run, rows=rows, last=own.last, moved=moved)
                    continue
            runs.append(own)
        return runs

    def _members_in(self, rows: range) -> Sequence[Member]:
        """They lie one after another along time."""
        members = self.piece.members
        first = bisect_right(members, rows.start, key=lambda one: _start(one) + one.size("time"))
        return members[first : bisect_left(members, rows.stop, key=_start)]

    def blocks(self) -> list[range]:
        row_bytes = self.channels * max(self.dtype.itemsize, 4)
        rows = max(BLOCK_BYTES // max(row_bytes, 1), 1)
        return [self.rows[start : start + rows] for start in range(0, len(self.rows), rows)]

    def read(self, rows: range) -> NDArray[Any]:
        members = [one.within({"time": rows}) for one in self._members_in(rows)]
        samples = read_members(members, self.sizes | {"time": len(rows)}, self.fill, self.dtype)
        self.on_read(samples.size)
        return samples

    def _by_channel(self, rows: range, dtype: np.dtype[Any]) -> NDArray[Any]:
        samples = self.read(rows)
        is_wide = samples.dtype.kind in "iu" and samples.dtype.itemsize == 8
        if is_wide and max(int(samples.max()), -int(samples.min())) > _EXACT_IN_FLOAT:
            raise self.refusal('this format would round its 64-bit integers. Use format="netcdf"')
        turned = np.moveaxis(samples, list(self.sizes).index("time"), -1)
        return np.ascontiguousarray(turned.reshape(self.channels, len(rows)), dtype)

    def traces(self, dtype: np.dtype[Any], scratch: Path) -> Iterator[Iterator[NDArray[Any]]]:
        """Each channel's samples, as consecutive portions.

        Most sources are stored by time, so a long excerpt is turned on disk, and read only once.
        """
        blocks = self.blocks()
        if len(blocks) == 1:
            yield from (iter([trace]) for trace in self._by_channel(self.rows, dtype))
            return
        with tempfile.TemporaryFile(dir=scratch) as file:
            for rows in blocks:
                file.write(self._by_channel(rows, dtype).data)

            def portions(channel: int) -> Iterator[NDArray[Any]]:
                # Each portion but the last is about as large as a block.
                for start in range(0, len(blocks), self.channels):
                    group = blocks[start : start + self.channels]
                    portion = np.empty(group[-1].stop - group[0].start, dtype)
                    for rows in group:
                        passed = (rows.start - self.rows.start) * self.channels
                        file.seek((passed + channel * len(rows)) * dtype.itemsize)
                        file.readinto(portion[rows.start - group[0].start :][: len(rows)].data)
                    yield portion

            yield from map(portions, range(self.channels))

    def dtype_among(self, format: str, *held: str) -> np.dtype[Any]:
        """The first of these that holds every sample exactly."""
        for dtype in map(np.dtype, held):
            if np.can_cast(self.dtype, dtype):
                return dtype
        raise self.refusal(f'{format} cannot hold samples of {self.dtype}. Use format="netcdf"')
