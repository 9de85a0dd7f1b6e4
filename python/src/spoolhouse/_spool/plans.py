"""The pieces of a spool, in order. Plans are lazy, and Node decides what each piece holds."""

import abc
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._calls import Steps, Table
from .._records import Record
from .._samples.arrays import Merge
from .._samples.pieces import Concatenation, Joined, Member, Piece, joined, merged
from .._samples.stored import Access
from .._selection import Selection
from ..errors import InvalidInputError
from . import contents

Selectors = dict[str, Any]

_PIECES_AT_ONCE = 2048
_MOST_PLANNED_AFRESH = 200_000


@dataclass(frozen=True)
class Chunking:
    options: Record
    """The library's `ChunkOptions`."""
    merge: Merge


def in_groups(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    rest = iter(items)
    while group := list(itertools.islice(rest, size)):
        yield group


class Plan(abc.ABC):
    @abc.abstractmethod
    def __len__(self) -> int: ...

    @abc.abstractmethod
    def at(self, positions: Sequence[int]) -> Iterator[Piece]:
        """The pieces at these positions, which are within bounds, in any order."""

    def __iter__(self) -> Iterator[Piece]:
        return self.at(range(len(self)))

    def contents(self) -> pd.DataFrame:
        return contents.of_records(piece.summary() for piece in self)

    def select(self, selectors: Selectors) -> "Plan":
        """Judges each member by itself, so that snapped coords cannot move a cut."""
        pieces = _gathered(self)
        members = [member for piece in pieces for member in piece.members()]
        found = dict(one for (one,) in _plan_afresh(members, {"later": [selectors]}))
        numbers = itertools.count()

        def what_is_left(piece: Piece) -> Piece | None:
            if isinstance(piece, Member):
                return found.get(next(numbers))
            parts = [part for part in map(what_is_left, piece.parts) if part is not None]
            parts = [part for part in parts if part.size(piece.how.dim) != 0]
            return joined(parts, piece.how) if parts else None

        return Listed([piece for piece in map(what_is_left, pieces) if piece is not None])

    def chunk(self, how: Chunking, usual_groups: Sequence[str]) -> "Plan":
        def unjoined(piece: Piece) -> list[Piece]:
            is_along = isinstance(piece, Joined) and piece.how.dim == how.merge.dim
            if isinstance(piece, Joined) and is_along and piece.size(how.merge.dim) is not None:
                return [one for part in piece.parts for one in unjoined(part)]
            return [piece]

        pieces = [one for piece in _gathered(self) for one in unjoined(piece)]
        attrs = {name for p in pieces for m in p.members() for name in m.stored.record["attrs"]}
        by = [n for n in how.options.get("by", usual_groups) if n in attrs or n == "set"]
        planned = _plan_afresh(pieces, {"chunk": how.options | {"by": by}})
        return Listed([merged([part for _, part in piece], how.merge) for piece in planned])


def _gathered(plan: Plan) -> list[Piece]:
    if len(plan) > _MOST_PLANNED_AFRESH:
        raise InvalidInputError(
            f"A spool that has been sliced, concatenated or chunked can be cut again only up to "
            f"{_MOST_PLANNED_AFRESH:,} patches, and this has {len(plan):,}. Select first."
        )
    return list(plan)


def union(*plans: Plan) -> Plan:
    def identity(piece: Piece) -> str:
        return repr(
            [
                (m.stored.path, m.stored.array_id, m.stored.run, sorted(m.ranges.items()), m.bounds)
                for m in piece.members()
            ]
        )

    return Listed(list({identity(p): p for plan in plans for p in _gathered(plan)}.values()))


def _plan_afresh(pieces: Sequence[Piece], options: Record) -> Iterator[list[tuple[int, Piece]]]:
    """Each new piece, as the numbers of the old ones that it takes from, and what it takes."""
    records = []
    for number, piece in enumerate(pieces):
        record = piece.summary()
        if all(piece.size(dim) != 0 for dim in record.get("dims", ())):
            array_id = next(piece.members()).stored.array_id
            record |= {"base_uri": str(number), "source_patch_id": array_id, "condition": None}
            records.append(record)
    if not records:
        return
    for group in Steps().then("planAfresh", records, options).parts():
        for planned in group:
            members = [Member.planned(member, Access()) for member in planned]
            numbers = [int(member.stored.record["base_uri"]) for member in members]
            yield [
                (number, pieces[number].cut(member.ranges, member.bounds))
                for number, member in zip(numbers, members, strict=True)
            ]


@dataclass(frozen=True, eq=False)
class Listed(Plan):
    """The only plan that needs no Node to be read."""

    pieces: Sequence[Piece]

    def __len__(self) -> int:
        return len(self.pieces)

    def at(self, positions: Sequence[int]) -> Iterator[Piece]:
        return (self.pieces[position] for position in positions)


@dataclass(frozen=True, eq=False)
class Queried(Plan):
    """A selection, perhaps chunked, and then perhaps selected again."""

    selection: Selection
    """Of one snapshot, so that the length and the pieces agree while others write."""
    access: Access
    chunking: Chunking | None = None
    later: tuple[Selectors, ...] = ()

    @property
    def steps(self) -> Steps:
        options = {"later": self.later} | (
            {"chunk": self.chunking.options} if self.chunking else {}
        )
        return self.selection._plan(options)

    @cached_property
    def _length(self) -> int:
        return int(self.steps.then("count").value())

    def __len__(self) -> int:
        return self._length

    def _stream(self, positions: Any) -> Iterator[Piece]:
        for group in self.steps.then("pieces", positions).parts():
            for planned in group:
                members = [Member.planned(member, self.access) for member in planned]
                yield merged(members, self.chunking.merge) if self.chunking else members[0]

    def __iter__(self) -> Iterator[Piece]:
        return self._stream({"start": 0, "step": 1})

    def at(self, positions: Sequence[int]) -> Iterator[Piece]:
        if isinstance(positions, range) and positions.step > 0:
            start, stop, step = positions.start, positions.stop, positions.step
            yield from self._stream({"start": start, "stop": stop, "step": step})
            return
        for group in in_groups(map(int, positions), _PIECES_AT_ONCE):
            rising = sorted(set(group))
            found = dict(zip(rising, self._stream(rising), strict=True))
            yield from (found[position] for position in group)

    def contents(self) -> pd.DataFrame:
        if self.chunking:
            return super().contents()
        return contents.of_table(Table(self.steps.then("contents")).arrow())

    def select(self, selectors: Selectors) -> Plan:
        if self.chunking:
            return replace(self, later=(*self.later, selectors))
        return replace(self, selection=self.selection._then("select", selectors))

    def chunk(self, how: Chunking, usual_groups: Sequence[str]) -> Plan:
        old = self.chunking
        if old and (old.merge.dim != how.merge.dim or "size" in old.options):
            return super().chunk(how, usual_groups)
        # Merging left out no sample, so the new pieces can be cut from the patches themselves.
        return Queried(self.selection._then("select", *self.later), self.access, how)


@dataclass(frozen=True, eq=False)
class Picked(Plan):
    plan: Plan
    positions: Sequence[int]

    def __len__(self) -> int:
        return len(self.positions)

    def at(self, positions: Sequence[int]) -> Iterator[Piece]:
        if isinstance(positions, range) and positions.step > 0:
            return self.plan.at(self.positions[positions.start : positions.stop : positions.step])
        return self.plan.at([self.positions[position] for position in positions])


@dataclass(frozen=True, eq=False)
class Sorted(Plan):
    plan: Plan
    column: str

    def __len__(self) -> int:
        return len(self.plan)

    def _sorted(self) -> pd.DataFrame:
        frame = self.plan.contents()
        return frame.sort_values(self.column, kind="stable") if self.column in frame else frame

    @cached_property
    def _picked(self) -> Picked:
        order: Any = np.asarray(self._sorted().index)
        return Picked(self.plan, order)

    def at(self, positions: Sequence[int]) -> Iterator[Piece]:
        return self._picked.at(positions)

    def contents(self) -> pd.DataFrame:
        return self._sorted().reset_index(drop=True)

    def select(self, selectors: Selectors) -> Plan:
        return Sorted(self.plan.select(selectors), self.column)

    def chunk(self, how: Chunking, usual_groups: Sequence[str]) -> Plan:
        return self.plan.chunk(how, usual_groups)


@dataclass(frozen=True, eq=False)
class Changed(Plan):
    plan: Plan
    change: Callable[[Piece], Piece]

    def __len__(self) -> int:
        return len(self.plan)

    def at(self, positions: Sequence[int]) -> Iterator[Piece]:
        return map(self.change, self.plan.at(positions))


@dataclass(frozen=True, eq=False)
class Concatenated(Plan):
    plan: Plan
    how: Concatenation
    size: int

    def __len__(self) -> int:
        return -(-len(self.plan) // self.size)

    def __iter__(self) -> Iterator[Piece]:
        return (Joined(group, self.how) for group in in_groups(self.plan, self.size))

    def at(self, positions: Sequence[int]) -> Iterator[Piece]:
        inner = range(len(self.plan))
        groups = [inner[at * self.size : (at + 1) * self.size] for at in positions]
        pieces = self.plan.at([position for group in groups for position in group])
        return (Joined(list(itertools.islice(pieces, len(group))), self.how) for group in groups)
