"""A question about patches."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

import pandas as pd
import pyarrow as pa

from ._calls import WARN, Steps, Table
from ._display import ROWS_SHOWN, as_html, as_text, counted
from ._records import python_record, with_python_examples
from ._samples.stored import Access
from ._selectors import selector_values
from ._uploads import Rows, as_file
from ._values import Duration, duration, names, options, plain, typed

if TYPE_CHECKING:
    import xarray as xr

    from ._index import AsOf, Index
    from ._spool.spool import Spool
    from ._xarray.cuts import Cuts

Names = str | Sequence[str] | None


class SessionRules(TypedDict, total=False):
    by: Names
    """The attrs on which a stream's patches agree, in the place of the usual ones."""
    tolerance: float
    """How many steps after the latest sample a patch may start; by default 1.5."""
    max_gap: Duration
    """Gaps up to this long do not end a session either."""


class Windows(TypedDict, total=False):
    windows: Rows
    """A frame or a file of events, with `time`, or `start` and `end`; and optionally `id`."""
    before: Duration
    after: Duration


class ChunkOptions(SessionRules, Windows, total=False):
    dim: str
    overlap: Any
    keep_partial: bool


def _rules(
    by: Names = None, tolerance: float | None = None, max_gap: Duration | None = None
) -> dict[str, Any]:
    return options(by=names(by), tolerance=tolerance, max_gap=duration(max_gap))


@contextmanager
def _windows(
    windows: Rows = None, before: Duration | None = None, after: Duration | None = None
) -> Iterator[dict[str, Any]]:
    margins = options(before=duration(before), after=duration(after))
    if windows is None:
        yield margins
        return
    with as_file(windows) as path:
        read = Steps().then("readWindows", path, options(on_warning=WARN))
        yield margins | {"windows": read.as_argument()}


@dataclass(frozen=True, repr=False, eq=False)
class Selection:
    """Lazy, and never changed. Each answer is from the latest snapshot, unless `as_of` is set."""

    _index: "Index"
    _narrowing: tuple[tuple[Any, ...], ...] = ()
    _others: tuple["Index", ...] = ()

    @property
    def _steps(self) -> Steps:
        steps = Steps((*self._index._steps.steps, ("select",), *self._narrowing))
        others = [other._steps.as_argument() for other in self._others]
        return steps.then("also", *others) if others else steps

    def _then(self, *step: Any) -> Self:
        return replace(self, _narrowing=(*self._narrowing, step))

    def select(self, /, *selectors: str | Mapping[str, Any], **by_name: Any) -> Self:
        """Narrows it. Give text as at a shell (`"shot=3..7"`), or values by name.

        A tuple is a range with both ends included, of which None is open. A list is alternatives.
        Text may be a glob, and a compiled regex is searched for.
        """
        given = [
            one if isinstance(one, str) else selector_values(one) for one in (*selectors, by_name)
        ]
        return self._then("select", *given)

    def as_of(self, when: "AsOf") -> Self:
        """Reads the index as it was at a version, a time or a tag."""
        return self._then("asOf", plain(when))

    def include_invalid(self) -> Self:
        """Also reads the patches of invalid sets."""
        return self._then("includeInvalid")

    def uncorrected(self) -> Self:
        """Reads the files' own values, and the patches that corrections have withdrawn."""
        return self._then("uncorrected")

    def limit(self, patches: int) -> Self:
        """Keeps the first patches, in time order, of those that all the selectors leave."""
        return self._then("limit", plain(patches))

    def max_samples(self, samples: int) -> Self:
        """Keeps each station's finest product that covers the time window in this many samples."""
        return self._then("maxSamples", plain(samples))

    def also(self, *indexes: "Index") -> Self:
        """Asks the same of other indexes too, as if all were one."""
        return replace(self, _others=(*self._others, *indexes))

    def count(self, **events: Unpack[Windows]) -> int:
        with _windows(**events) as windows:
            return int(self._steps.then("count", windows).value())

    def paths(self, **events: Unpack[Windows]) -> list[str]:
        """Where the patches' sources are, each once."""
        with _windows(**events) as windows:
            groups = self._steps.then("pathBatches", windows).parts()
            return [path for group in groups for path in group]

    @contextmanager
    def _patches(self, columns: Names, events: Windows) -> Iterator[Table]:
        with _windows(**events) as windows:
            yield self._steps.table("patches", options(columns=names(columns)) | windows)

    def to_pandas(self, columns: Names = None, **events: Unpack[Windows]) -> pd.DataFrame:
        """A row for each patch, in time order; with `windows`, for each window that it serves."""
        with self._patches(columns, events) as table:
            return table.frame()

    def to_arrow(self, columns: Names = None, **events: Unpack[Windows]) -> pa.Table:
        """The rows of `to_pandas`."""
        with self._patches(columns, events) as table:
            return table.arrow()

    def batches(self, columns: Names = None, **events: Unpack[Windows]) -> Iterator[pa.RecordBatch]:
        """Streams what `to_arrow` gathers, in bounded memory."""
        with self._patches(columns, events) as table:
            yield from table.batches()

    def records(self) -> Iterator[dict[str, Any]]:
        """Streams the patch records, which `append` takes too."""
        for group in Steps().then("recordGroups", self._steps.as_argument()).parts():
            yield from map(python_record, group)

    def _plan(self, how: Mapping[str, Any] | None = None) -> Steps:
        """A `SpoolPlan` of src/api/spool-plan.ts."""
        return Steps().then("spoolPlan", self._steps.as_argument(), how or {})

    def _pinned(self) -> tuple[Self, Access, dict[str, Any]]:
        """The same of the snapshot that it means now, how to reach its files, and its `Outline`."""
        outline = self._plan().then("outline").value()
        commit = {"commit_path": outline["commit"]["path"], "commit_ns": outline["commit"]["time"]}
        return self.as_of(outline["version"]), Access(**self._index._access, **commit), outline

    def cuts(
        self,
        events: Rows,
        *,
        before: Duration | None = None,
        after: Duration | None = None,
        **rules: Unpack[SessionRules],
    ) -> "Cuts":
        """Yields an `xarray.DataArray` of each line's samples around each event.

        `events` is a frame or a file with `time`, or `start` and `end`; and optionally `id`.
        A cut's attrs give its `window`, whether it is `whole`, and the `fraction` that is there.
        """
        from ._xarray.cuts import Cuts

        pinned, access, _ = self._pinned()
        with _windows(events, before, after) as windows:
            groups = pinned._plan().then("cuts", windows | _rules(**rules)).parts()
            # The events are read now, so that a fault in them shows on this line.
            first = list(itertools.islice(groups, 1))
        return Cuts(itertools.chain(first, groups), access)

    def to_xarray(self, **rules: Unpack[SessionRules]) -> "list[xr.DataArray]":
        """Each session as one lazy, Dask-backed array, by line and then in time order."""
        from ._xarray.sessions import session_arrays

        pinned, access, _ = self._pinned()
        return session_arrays(pinned._plan().then("sessionFiles", _rules(**rules)).parts(), access)

    def spool(self) -> "Spool":
        """The patches as a DASCore spool. Ranges on coords trim them."""
        from ._spool.spool import Spool

        return Spool.of(self)

    def stats(
        self,
        of: Names = None,
        *,
        by: Names = None,
        bucket: Duration | None = None,
        histogram: Any = None,
        across_sets: bool = False,
    ) -> pd.DataFrame:
        """Counts the patches by group or, with `of`, sums up attrs and coord fields."""
        how = options(of=names(of), by=names(by), bucket=duration(bucket), histogram=histogram)
        return self._steps.table("stats", how | options(across_sets=across_sets)).frame()

    def sessions(self, *, clip: bool = False, **rules: Unpack[SessionRules]) -> pd.DataFrame:
        """Each stream's runs of unbroken recording. `clip` cuts them to the time window."""
        return self._steps.table("sessions", options(clip=clip) | _rules(**rules)).frame()

    def gaps(
        self, *, min: Duration | None = None, clip: bool = False, **rules: Unpack[SessionRules]
    ) -> pd.DataFrame:
        """The outages that lasted at least `min`."""
        how = options(min=duration(min), clip=clip) | _rules(**rules)
        return self._steps.table("gaps", how).frame()

    def overlaps(
        self, *, min: Duration | None = None, clip: bool = False, **rules: Unpack[SessionRules]
    ) -> pd.DataFrame:
        """Where two patches of one stream hold the same times."""
        how = options(min=duration(min), clip=clip) | _rules(**rules)
        return self._steps.table("overlaps", how).frame()

    def status(
        self, *, max_age: Duration | None = None, **rules: Unpack[SessionRules]
    ) -> pd.DataFrame:
        """Each line's last sample and its age, and whether that is over `max_age`."""
        how = options(max_age=duration(max_age)) | _rules(**rules)
        return self._steps.table("status", how).frame()

    def coverage(
        self,
        *,
        per: Literal["hour", "day", "month"] | None = None,
        bins: int | None = None,
        **rules: Unpack[SessionRules],
    ) -> pd.DataFrame:
        """The fraction of the time that was recorded: in all, in each period, or in equal bins."""
        return self._steps.table("coverage", options(per=per, bins=bins) | _rules(**rules)).frame()

    def draw_coverage(
        self,
        format: Literal["svg", "text"] = "svg",
        *,
        width: int | None = None,
        per: Literal["hour", "day", "month"] | None = None,
        **rules: Unpack[SessionRules],
    ) -> str:
        """Each line's coverage as a picture, or as text `width` characters wide."""
        how = options(format=format, width=width, per=per) | _rules(**rules)
        return str(self._steps.then("drawCoverage", how).value())

    @contextmanager
    def _chunks(self, size: Any, given: ChunkOptions) -> Iterator[Table]:
        rest: dict[str, Any] = dict(given)
        events = {name: rest.pop(name) for name in Windows.__optional_keys__ & rest.keys()}
        dim = rest.pop("dim", "time")
        length = duration if dim == "time" else plain
        how = options(dim=dim, size=length(size), overlap=length(rest.pop("overlap", None)))
        how |= options(keep_partial=rest.pop("keep_partial", None)) | _rules(**rest)
        with _windows(**events) as windows:
            yield self._steps.table("chunk", how | windows)

    def chunk(self, size: Any = None, **how: Unpack[ChunkOptions]) -> pd.DataFrame:
        """Plans pieces of `size` (`"10m"`, `"2GB"`), or one for each of the `windows`.

        A row's `members` say which samples of which files make it.
        """
        with self._chunks(size, how) as table:
            return table.frame("members")

    def chunk_batches(
        self, size: Any = None, **how: Unpack[ChunkOptions]
    ) -> Iterator[pa.RecordBatch]:
        """Streams what `chunk` gathers, with `members` as JSON text."""
        with self._chunks(size, how) as table:
            yield from table.batches()

    def conditions(self) -> pd.DataFrame:
        """The tree of the matching observations' conditions."""
        return self._steps.table("conditions").frame()

    def explain(self, columns: Names = None) -> dict[str, Any]:
        """Runs the query, and says how much of the index it read."""
        return self._steps.then("explain", options(columns=names(columns))).result()

    def remove(self, *, dry_run: bool = False) -> dict[str, Any]:
        """Retracts each whole source that has a matching patch. No data file is touched."""
        return self._steps.then("remove", options(dry_run=dry_run)).result()

    def correct(
        self,
        *,
        reason: str,
        attrs: Mapping[str, Any] | None = None,
        drop: Names = None,
        shift: Mapping[str, Any] | None = None,
        scale: Mapping[str, float] | None = None,
        withdraw: bool = False,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """Corrects the matching patches: those indexed now, and any that come later.

        `shift={"time": "-18s"}` mends a clock. `withdraw` hides the patches from every reader.
        """
        how = options(reason=reason, drop=names(drop), shift=shift, scale=scale)
        how |= options(withdraw=withdraw, dry_run=dry_run)
        how["attrs"] = {name: typed(value) for name, value in (attrs or {}).items()}
        return with_python_examples(self._steps.then("correct", how).result())

    def add_to_set(self, name: str, *, dry_run: bool = False) -> dict[str, Any]:
        """Puts each whole source that has a matching patch in a set, with no rescan."""
        return self._steps.then("addToSet", name, options(dry_run=dry_run)).result()

    def _preview(self) -> tuple[str, pd.DataFrame]:
        count = self.count()
        title = f"Selection of {counted(count)} in {self._index.location}"
        return title, self.limit(min(count, ROWS_SHOWN)).to_pandas()

    def __repr__(self) -> str:
        return as_text(*self._preview())

    def _repr_html_(self) -> str:
        return as_html(*self._preview())
