"""A DASCore spool whose contents and plans come from an index."""

import math
import operator
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, Unpack, cast

import numpy as np
import pandas as pd

try:
    import dascore as dc
except ModuleNotFoundError as error:
    raise ImportError("A spool needs DASCore: `pip install dascore`.") from error
from dascore.exceptions import ChunkError, InvalidSpoolError, ParameterError

from .._calls import Steps
from .._connection import Connection, access_in
from .._derive.options import DeriveOptions
from .._derive.passes import DeriveReport, derive
from .._display import ROWS_SHOWN, as_html, as_text, counted
from .._generated.functions import ArchiveOptions, reconcile, update
from .._query import Query
from .._records import Record
from .._samples.pieces import Piece
from .._values import Duration, Location, known, names, options, place
from ..errors import InvalidInputError, NotAnIndexError
from . import arguments
from .cache import cached_index, is_read_only_folder
from .contents import IDENTITY, of_pieces
from .patches import read_patch
from .plans import Listed, Picked, Plan, Queried, Sorted, Step, in_groups, union

_PIECES_A_PAGE = 256


@dataclass(frozen=True)
class _Origin:
    """Where a spool's patches come from, and how to bring that up to date."""

    selection: Query
    location: str
    how: ArchiveOptions
    sorted_by: str | None = None


@dataclass(frozen=True)
class _State:
    plan: Plan
    facts: Record
    """The `IndexFacts` of src/api/spool-plan.ts."""


class Spool(dc.BaseSpool):
    """A lazy DASCore spool, from `spoolhouse.spool` or `Selection.spool`.

    It shows the index as it was when the spool was first used, or last updated.
    """

    def __init__(self, origin: _Origin | None, state: _State | None = None) -> None:
        self._origin = origin
        self._known_state = state
        self._page: tuple[range, list[Piece]] = (range(0), [])

    @classmethod
    def of(cls, selection: Query) -> Self:
        index = selection._index
        how: Any = index._access
        spool = cls(_Origin(selection, index._opened_as[0], how))
        spool._pin()
        return spool

    def _pin(self) -> _State:
        assert self._origin is not None
        selection = self._origin.selection
        pinned, access, facts = selection._pinned()
        plan: Plan = Queried(pinned._steps, access)
        if any(name == "limit" for name, *_ in selection._narrowing):
            # Later selectors must narrow these patches, and not pick others up to the limit.
            plan = Picked(plan, range(len(plan)))
        if self._origin.sorted_by not in (None, "time_min"):
            plan = Sorted(plan, str(self._origin.sorted_by))
        self._known_state, self._page = _State(plan, facts), (range(0), [])
        return self._known_state

    @property
    def _state(self) -> _State:
        try:
            return self._known_state or self._pin()
        except NotAnIndexError:
            # DASCore too indexes a folder when it is first asked about it.
            assert self._origin is not None
            if not Path(self._origin.location).is_dir():
                raise
            return self.update()._state

    @property
    def _plan(self) -> Plan:
        return self._state.plan

    def _with(self, plan: Plan) -> Self:
        return type(self)(None, replace(self._state, plan=plan))

    def _then(self, step: Step) -> Self:
        return self._with(self._plan.then(step, self._state.facts["pathAttrs"]))

    def update(self, progress: Any = "standard") -> Self:
        """Indexes new and changed files, and drops those that have gone.

        An index that is published, is read-only or names no archive is only read again.
        """
        if self._origin is None:
            raise InvalidSpoolError(
                "update() is only allowed on a root spool, sorted or not. "
                "Update that, and select again."
            )
        archive: str | None = self._origin.location
        how = self._origin.how
        is_published = self._origin.location.startswith(("http://", "https://"))
        try:
            # Opened afresh, since the index may have been deleted or made anew.
            with Connection(how.get("index") or self._origin.location, **access_in(how)) as index:
                *_, found = Query(index)._pinned()
        except NotAnIndexError:
            if is_published:
                raise
            found = None
        if found and not how.get("index"):
            is_inside = found["location"].rstrip("/") != self._origin.location.rstrip("/")
            archive = archive if is_inside else found.get("archive")
            how = how | {"index": found["location"]}
        index_place = place(how.get("index") or archive or "")
        is_read_only = (
            how.get("anonymous") if "://" in index_place else is_read_only_folder(index_place)
        )
        if archive is not None and not is_published and not is_read_only:
            # With no patches to lose, an empty folder is no cause for alarm.
            run = reconcile if found and found["coords"] else update
            run(archive, progress=None if progress else False, **how)
        selection = self._origin.selection
        index = Connection(selection._index._opened_as[0], **access_in(how))
        self._origin = replace(self._origin, selection=replace(selection, _index=index))
        self._pin()
        return self

    def select(
        self,
        *,
        samples: bool = False,
        relative: bool = False,
        _attrs: Mapping[str, Any] | None = None,
        _coords: Mapping[str, Any] | None = None,
        **given: Any,
    ) -> Self:
        """Keeps the patches that match, and trims them to the ranges on their coords.

        With `samples`, ranges are indices in each patch. With `relative`, they are offsets from
        the spool's first value or, if negative, from its last.
        """
        facts = self._state.facts
        given = arguments.from_columns(given, facts)
        for scope, named in (("attr", _attrs), ("coord", _coords)):
            if not isinstance(named, Mapping):
                if unknown := set(names(named) or ()) - given.keys():
                    raise ParameterError(f"_{scope}s names {unknown.pop()!r}, which has no value.")
                named = {name: given.pop(name) for name in names(named) or ()}
            is_bare = scope == "coord" and (samples or relative)
            given |= {name if is_bare else f"{scope}.{name}": one for name, one in named.items()}
        if samples:
            if unknown := given.keys() - facts["coords"].keys():
                raise ParameterError(f"samples=True is for coords only, not {min(unknown)!r}.")
            slices = {dim: arguments.slice_of(dim, ends) for dim, ends in given.items()}
            return self._then({"samples": slices})
        if relative and len(self):
            contents = self.get_contents()
            for name in given.keys() & facts["coords"].keys():
                given[name] = arguments.from_relative(name, given[name], contents)
        selectors = arguments.selectors_of(given, facts)
        selected = self._then({"select": selectors}) if selectors else self._with(self._plan)
        is_plain = all(arguments.is_typed_range(*each, facts) for each in selectors.items())
        if not is_plain and isinstance(plan := selected._plan, Queried):
            # A wrong name or a misspelt value should fail on the line that has it.
            plan.steps.then("facts").value()
        return selected

    def chunk(
        self,
        overlap: Any = None,
        keep_partial: bool = False,
        snap_coords: bool = True,
        tolerance: float = 1.5,
        conflict: Literal["drop", "raise", "keep_first"] = "raise",
        group: str | Sequence[str] | None = None,
        missing_dim: Literal["drop"] = "drop",
        **along: Any,
    ) -> Self:
        """Cuts or merges along one dim: `time=60` is minutes, and `time=None` whole sessions."""
        dim, size = _only_dim("chunk", along)
        if conflict not in ("drop", "raise", "keep_first"):
            raise ParameterError(f"conflict must be drop, raise or keep_first, not {conflict!r}.")
        if missing_dim != "drop":
            raise ParameterError(
                "Patches that lack the dim are always left out: missing_dim='drop'."
            )
        facts = self._state.facts
        if not facts["coords"]:
            return self._with(Listed([]))
        if dim not in facts["coords"]:
            raise ChunkError(f"No patch in the spool has a {dim!r} dimension to chunk.")
        if arguments.is_open(size) and (overlap or keep_partial):
            raise ParameterError("When chunk merges, keep_partial and overlap are not supported.")
        size, overlap = (arguments.length(one, facts["coords"][dim]) for one in (size, overlap))
        how = options(dim=dim, size=size, overlap=overlap if size is not None else None)
        how |= options(keep_partial=keep_partial, tolerance=tolerance, by=names(group))
        return self._then({"chunk": how | {"snap": bool(snap_coords), "conflict": conflict}})

    def concatenate(self, check_behavior: str | None = "warn", **along: Any) -> Self:
        """Puts patches end to end whatever their coords: `time=3` by threes, `time=None` all."""
        dim, size = _only_dim("concatenate", along)
        how = options(dim=dim, size=None if arguments.is_open(size) else max(int(size), 1))
        return self._then({"concatenate": how | {"check": check_behavior}})

    def sort(self, attribute: str) -> Self:
        """Orders the patches by a column of `get_contents`, or by a coord's least value."""
        facts = self._state.facts
        ends = {f"{name}_{end}" for name in facts["coords"] for end in ("min", "max", "step")}
        columns = {*of_pieces([]).columns, *facts["attrs"], *ends}
        column = attribute if attribute in columns else f"{attribute}_min"
        if column not in columns:
            raise IndexError(f"Invalid attribute {attribute!r}. Sort by one such as 'time'.")
        plan = self._plan
        is_in_order = isinstance(plan, Queried) and plan.is_of_patches and column == "time_min"
        state = replace(self._state, plan=plan if is_in_order else Sorted(plan, column))
        return type(self)(self._origin and replace(self._origin, sorted_by=column), state)

    def split(self, size: float | None = None, count: int | None = None) -> Iterator[Self]:
        """Yields spools of `size` patches, or `count` spools. Each pickles with its whole plan."""
        given = size if count is None else count
        if given is None or (size is not None and count is not None):
            raise ParameterError("Spool.split requires either spool_count or spool_size.")
        if given <= 0 and len(self):
            raise ParameterError(f"Spool.split requires a positive size or count, got {given}.")
        step = math.ceil(len(self) / count if count else given)
        for pieces in in_groups(self._plan, step):
            yield self._with(Listed(pieces))

    def derive(
        self,
        name: str,
        function: Callable[..., Any],
        *,
        every: Duration,
        **how: Unpack[DeriveOptions],
    ) -> DeriveReport:
        """As `Selection.derive`, but the function is given DASCore patches.

        It works on the latest snapshot, whichever this spool shows.
        """
        plan = self._plan
        if not (isinstance(plan, Queried) and plan.is_of_patches):
            raise InvalidInputError(
                "derive cuts its own windows. Call it on a spool that has had only `select`."
            )
        # The last step is the one that ties the spool to a snapshot.
        selection = Steps(plan.selection.steps[:-1])
        selection = selection.then("select", *(step["select"] for step in plan.applied))
        return derive(selection, plan.access, read_patch, name, function, every, how)

    def get_contents(self) -> pd.DataFrame:
        """A row for each patch, with DASCore's columns. No data file is opened."""
        return self._plan.contents()

    def get_patch_names(self, **how: Any) -> Any:
        """A name for each patch, as DASCore makes them."""
        contents = self.get_contents()
        # A piece of a file must not be named after all of it.
        is_whole = isinstance(self._plan, Queried) and self._plan.is_of_patches
        return dc.utils.patch.get_patch_names(
            contents if is_whole else contents.drop(columns="path"), **how
        )

    def __len__(self) -> int:
        return len(self._plan)

    def __iter__(self) -> Iterator[Any]:
        yield from map(read_patch, self._plan)

    def _piece(self, index: int) -> Piece:
        page, pieces = self._page
        # The first patch needs no count. Node keeps what it counts, so later ones need no plan.
        position = index if index == 0 else index + len(self) * (index < 0)
        if position not in page and position >= 0 and (position == 0 or position < len(self)):
            # Planning ahead pays only in a loop.
            ahead = _PIECES_A_PAGE if page and position == page.stop else 1
            pieces = list(self._plan.at(range(position, position + ahead)))
            page = range(position, position + len(pieces))
            self._page = page, pieces
        if position not in page:
            raise IndexError(f"index of [{index}] is out of bounds for spool.")
        return pieces[position - page.start]

    def __getitem__(self, item: Any) -> Any:
        """A patch for an int; a spool for a slice, or for an array of ints or booleans."""
        if not isinstance(item, slice) and np.ndim(item) == 0:
            return read_patch(self._piece(operator.index(item)))
        positions = range(len(self))
        if isinstance(item, slice):
            return self._with(Picked(self._plan, positions[item]))
        if isinstance(item, pd.Series) and pd.api.types.is_bool_dtype(item):
            if not item.index.equals(pd.RangeIndex(len(positions))):
                raise ParameterError("The index of a mask must match this spool's get_contents.")
            item = item.to_numpy(dtype=bool, na_value=False)
        array = np.asarray(item) if len(item) else np.array([], dtype=int)
        if array.dtype.kind not in "biu":
            raise ValueError("Only bool or int dtypes are supported for spool array selection.")
        if array.ndim != 1:
            raise ParameterError(f"Spool selectors must be one dimensional, got {array.ndim}D.")
        picked: Any = np.arange(len(positions))[array]
        return self._with(Picked(self._plan, picked))

    def __add__(self, other: Any) -> Any:
        """The patches of both, each once. With a spool of DASCore's own, ours are loaded first."""
        if not isinstance(other, dc.BaseSpool):
            return NotImplemented
        if not isinstance(other, Spool):
            return dc.spool([*self, *other])
        mine, theirs = self._state.facts, other._state.facts
        lists = {name: sorted({*mine[name], *theirs[name]}) for name in ("attrs", "pathAttrs")}
        facts = mine | lists | {"coords": theirs["coords"] | mine["coords"]}
        return type(self)(None, _State(union(self._plan, other._plan), facts))

    def __eq__(self, other: object) -> bool:
        """Spools are equal if their contents are, wherever their files lie."""
        if not isinstance(other, Spool):
            return False
        mine, theirs = (spool.get_contents().drop(columns=IDENTITY) for spool in (self, other))
        return mine.equals(theirs)

    def __getstate__(self) -> dict[str, Any]:
        state = self._known_state
        if state and isinstance(state.plan, Picked):
            state = replace(state, plan=Listed(list(state.plan)))
        return self.__dict__ | {"_known_state": state, "_page": (range(0), [])}

    def _preview(self) -> tuple[str, pd.DataFrame]:
        if self._known_state is None and self._origin is not None:
            try:
                self._pin()
            except NotAnIndexError:
                return f"Spool of {self._origin.location}, not yet indexed", pd.DataFrame()
        facts = self._state.facts
        title = f"Spool of {counted(len(self))} in {facts.get('archive', facts['location'])}"
        return title, self[:ROWS_SHOWN].get_contents()

    def __repr__(self) -> str:
        return as_text(*self._preview())

    __str__ = __rich__ = __repr__

    def _repr_html_(self) -> str:
        return as_html(*self._preview())


def _only_dim(method: str, along: Mapping[str, Any]) -> tuple[str, Any]:
    if len(along) != 1:
        raise ParameterError(f"{method} works along exactly one dimension, not {sorted(along)}.")
    return next(iter(along.items()))


def spool(
    source: Location | Any, *, index_path: Location | None = None, **how: Unpack[ArchiveOptions]
) -> Spool:
    """A DASCore spool of an archive, or of an index: a folder, an `s3://` prefix or a URL.

    `index` keeps the index outside the archive, and the other options are those of `update`.
    A read-only archive with no index of its own gets one in the user's cache folder.
    Patches, and single files, need no index and go to `dascore.spool`.
    """
    if not isinstance(source, str | os.PathLike) or Path(place(source)).is_file():
        # DASCore has no types, and its spool has the same methods as ours.
        return cast(Spool, dc.spool(source))
    known(how, ArchiveOptions)
    location = place(source)
    index = how.get("index") or index_path or cached_index(location)
    if index is not None:
        how["index"] = place(index)
    elif "://" not in location and not Path(location).exists():
        raise InvalidSpoolError(f"could not get spool from {location}: there is no such folder.")
    return Spool(_Origin(Query(Connection(index or location, **access_in(how))), location, how))
