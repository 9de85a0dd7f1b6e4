"""The pieces of a spool, in order. Plans are lazy, and Node decides what each piece holds."""

import abc
import itertools
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._calls import WARN, Steps, Table
from .._records import Record
from .._samples.pieces import Piece
from .._samples.plan import as_listed, pieces_of
from .._samples.stored import Access
from ..errors import InvalidInputError
from . import contents

Step = Record
"""A `Step` of src/plans/spool/steps.ts."""

_PIECES_AT_ONCE = 2048
_MOST_SENT_BACK = 200_000


def in_groups(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    rest = iter(items)
    while group := list(itertools.islice(rest, size)):
        yield group


class Plan(abc.ABC):
    @abc.abstractmethod
    def __len__(self) -> int: ...

    @abc.abstractmethod
    def at(self, positions: Sequence[int]) -> Iterator[Piece]:
        """The pieces at these positions, in any order. Only a rising range may go past the end."""

    def __iter__(self) -> Iterator[Piece]:
        return self.at(range(len(self)))

    def contents(self) -> pd.DataFrame:
        return contents.of_pieces(self)

    def then(self, step: Step, path_attrs: Sequence[str]) -> "Plan":
        """Sends the pieces back to Node, which needs no index to work on them."""
        pieces = _gathered(self)
        listed, origins = as_listed(pieces)
        if not listed:
            return self
        # With pieces from several indexes, no credentials are used unless all of them allow it.
        access = {
            "anonymous": any(origin.anonymous for origin in origins),
            "requesterPays": all(origin.requester_pays for origin in origins),
        }
        how = {"steps": [step], "pathAttrs": path_attrs, "access": access, "onWarning": WARN}
        replies = Steps().then("listedPlan", listed, how).replies()
        return Listed(list(pieces_of(replies, *origins, sent_back=pieces)))


def _gathered(plan: Plan) -> list[Piece]:
    if len(plan) > _MOST_SENT_BACK:
        raise InvalidInputError(
            f"A spool that has been sliced, sorted or added can be worked on again only up to "
            f"{_MOST_SENT_BACK:,} patches, and this has {len(plan):,}. Select first."
        )
    return list(plan)


def union(*plans: Plan) -> Plan:
    def identity(piece: Piece) -> str:
        arrays = [(one.stored.path, one.stored.array_id, one.stored.run) for one in piece.members]
        return repr([arrays, [list(map(one.along, one.stored.sizes)) for one in piece.members]])

    return Listed(list({identity(p): p for plan in plans for p in _gathered(plan)}.values()))


@dataclass(frozen=True, eq=False)
class Listed(Plan):
    """The only plan that needs no Node to be read."""

    pieces: Sequence[Piece]

    def __len__(self) -> int:
        return len(self.pieces)

    def at(self, positions: Sequence[int]) -> Iterator[Piece]:
        return (self.pieces[position] for position in positions if position < len(self))


@dataclass(frozen=True, eq=False)
class Queried(Plan):
    """A selection, and the steps that have been applied to it."""

    selection: Steps
    """Of one snapshot, so that the length and the pieces agree while others write."""
    access: Access
    applied: tuple[Step, ...] = ()
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def is_of_patches(self) -> bool:
        """Each piece is one patch, and they are in time order."""
        return all("select" in step for step in self.applied)

    @property
    def steps(self) -> Steps:
        access = {"anonymous": self.access.anonymous, "requesterPays": self.access.requester_pays}
        how = {"steps": self.applied, "token": self.token, "access": access, "onWarning": WARN}
        return Steps().then("spoolPlan", self.selection.as_argument(), how)

    @cached_property
    def _length(self) -> int:
        return int(self.steps.then("count").value())

    def __len__(self) -> int:
        return self._length

    def _stream(self, positions: Any) -> Iterator[Piece]:
        return pieces_of(self.steps.then("pieces", positions).replies(), self.access)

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
        if not self.is_of_patches:
            return super().contents()
        return contents.of_table(Table(self.steps.then("contents")).arrow())

    def then(self, step: Step, path_attrs: Sequence[str]) -> Plan:
        return replace(self, applied=(*self.applied, step), token=uuid.uuid4().hex)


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

    def then(self, step: Step, path_attrs: Sequence[str]) -> Plan:
        if "samples" in step:
            return replace(self, plan=self.plan.then(step, path_attrs))
        return super().then(step, path_attrs)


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

    def then(self, step: Step, path_attrs: Sequence[str]) -> Plan:
        if "select" in step:
            return Sorted(self.plan.then(step, path_attrs), self.column)
        return (self.plan if "chunk" in step else self._picked).then(step, path_attrs)
