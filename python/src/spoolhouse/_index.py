"""An open index."""

import datetime as dt
import uuid
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

from ._calls import PROGRESS, SIGNAL, WARN, Steps, progress_bar
from ._pipe import release
from ._records import with_python_examples
from ._selection import Selection
from ._uploads import Rows, as_file
from ._values import Duration, Location, duration, known, names, options, place, plain
from ._wire import Tagged
from .errors import InvalidInputError

if TYPE_CHECKING:
    from ._spool.spool import Spool

AsOf = int | str | dt.datetime | np.datetime64
"""A version, a time or a tag."""

_SET_LISTS = ("inputs", "outputs", "parameters", "stale_corrections")


class AccessOptions(TypedDict, total=False):
    anonymous: bool
    """Send no credentials, for a public bucket."""
    requester_pays: bool
    """Accept the charges of a requester-pays bucket."""


class SnapshotOptions(TypedDict, total=False):
    as_of: AsOf | None
    include_invalid: bool
    """Also read the patches of invalid sets."""
    uncorrected: bool
    """Read the files' own values."""


def access_in(how: Mapping[str, Any]) -> dict[str, Any]:
    return {name: bool(how.get(name)) for name in AccessOptions.__optional_keys__}


class Index:
    """An open index; see `open`. It may be shared among threads, and pickled."""

    def __init__(self, location: Location, **how: Any) -> None:
        self._opened_as = (place(location), how)
        self._access = access_in(how)
        self._handle = uuid.uuid4().hex
        self._release = weakref.finalize(self, release, self._handle)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, self._opened_as

    @property
    def _steps(self) -> Steps:
        if not self._release.alive:
            raise InvalidInputError(f"The index at {self._opened_as[0]} has been closed.")
        location, how = self._opened_as
        return Steps().then("index", self._handle, location, options(**how))

    def close(self) -> None:
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<spoolhouse.Index at {self._opened_as[0]}>"

    @property
    def location(self) -> str:
        return str(self._steps.then("location").value())

    def select(self, /, *selectors: str | Mapping[str, Any], **by_name: Any) -> Selection:
        """Starts a selection; see `Selection.select`."""
        return Selection(self).select(*selectors, **by_name)

    def spool(self) -> "Spool":
        """Every patch, as a DASCore spool."""
        return self.select().spool()

    def append(
        self,
        rows: Rows,
        *,
        id: str | None = None,
        set: str | None = None,
        encodings: Mapping[str, int] | None = None,
        decimal: Literal[".", ","] | None = None,
        date_order: str | None = None,
        time_unit: str | None = None,
        progress: bool | None = None,
    ) -> dict[str, Any]:
        """Commits a frame, an Arrow table, patch records or a file, all or nothing.

        Writing a source again replaces all its patches. A second batch with one `id` does nothing.
        """
        how = options(id=id, set=set, encodings=encodings, on_warning=WARN)
        how |= options(decimal=decimal, date_order=date_order, time_unit=time_unit)
        how["onProgress"] = Tagged("checkpoint", "progress")
        with as_file(rows) as path, progress_bar("Appending", "patches", progress) as report:
            return self._steps.then("appendFile", path, how).result(progress=report)

    def sql(self, query: str, **snapshot: Unpack[SnapshotOptions]) -> pd.DataFrame:
        """Runs SQL on the views: `patches`, `sessions`, `gaps` and the rest."""
        how = options(**known(snapshot, SnapshotOptions))
        return self._steps.table("sql", query, how).frame()

    def sql_batches(
        self, query: str, **snapshot: Unpack[SnapshotOptions]
    ) -> Iterator[pa.RecordBatch]:
        """Streams what `sql` gathers, as Arrow."""
        how = options(**known(snapshot, SnapshotOptions))
        yield from self._steps.table("sql", query, how).batches()

    def init_script(
        self,
        *,
        dialect: Literal["duckdb", "spark"] = "duckdb",
        **snapshot: Unpack[SnapshotOptions],
    ) -> str:
        """The script that makes the SQL views in your own DuckDB, or in Spark."""
        how = options(dialect=dialect, **known(snapshot, SnapshotOptions))
        return str(self._steps.then("initScript", how).value())

    def info(self, **snapshot: Unpack[SnapshotOptions]) -> dict[str, Any]:
        """The index's version, size and span."""
        how = options(**known(snapshot, SnapshotOptions))
        return self._steps.table("info", how).row("encodings")

    def fields(self, **snapshot: Unpack[SnapshotOptions]) -> pd.DataFrame:
        """The names that selectors can use."""
        how = options(**known(snapshot, SnapshotOptions))
        return self._steps.table("fields", how).frame()

    def failures(self, *, unknown: bool = False, as_of: AsOf | None = None) -> pd.DataFrame:
        """The sources that could not be scanned and, with `unknown`, those of no known format."""
        return self._steps.table("failures", options(unknown=unknown, as_of=as_of)).frame()

    def log(self, *, limit: int | None = None, as_of: AsOf | None = None) -> pd.DataFrame:
        """The commits, newest first."""
        return self._steps.table("log", options(limit=limit, as_of=as_of)).frame()

    def create_set(
        self,
        name: str,
        *,
        inputs: str | Sequence[str] | None = None,
        sources: Sequence[str] | None = None,
        analyser: str | None = None,
        analyser_version: str | None = None,
        parameters: Any = None,
    ) -> dict[str, Any]:
        """Records a set, with the sets and the `source_path`s that it derives from."""
        made_by = options(name=analyser, version=analyser_version, parameters=parameters)
        paths = [{"sourcePath": path} for path in names(sources) or []]
        new = options(name=name, inputs=names(inputs), sources=paths, analyser=made_by or None)
        return self._steps.then("createSet", new).result()

    def invalidate_set(
        self, name: str, *, reason: str | None = None, dry_run: bool = False
    ) -> dict[str, Any]:
        """Marks a set and all that derives from it, and lists those that were still valid."""
        how = options(reason=reason, dry_run=dry_run)
        return self._steps.then("invalidateSet", name, how).result()

    def sets(self, *, as_of: AsOf | None = None) -> pd.DataFrame:
        """Every set, valid or not, in order of creation."""
        return self._steps.table("sets", options(as_of=as_of, on_warning=WARN)).frame(*_SET_LISTS)

    def describe_set(
        self, name: str, *, depth: int | None = None, as_of: AsOf | None = None
    ) -> dict[str, Any]:
        """One set, with its lineage to `depth` steps each way."""
        how = options(depth=depth, as_of=as_of, on_warning=WARN)
        lists = (*_SET_LISTS, "sources", "corrections", "ancestors", "descendants")
        return self._steps.table("describeSet", name, how).row(*lists)

    def corrections(self, *, as_of: AsOf | None = None) -> pd.DataFrame:
        """Every correction, in force or reverted. `Selection.correct` makes them."""
        return self._steps.table("corrections", options(as_of=as_of)).frame("selectors", "changes")

    def revert_correction(
        self, id: int, *, reason: str | None = None, dry_run: bool = False
    ) -> dict[str, Any]:
        """Leaves every patch as it would have been without the correction."""
        call = self._steps.then(
            "revertCorrection", plain(id), options(reason=reason, dry_run=dry_run)
        )
        return with_python_examples(call.result())

    def create_tag(self, name: str, *, as_of: AsOf | None = None) -> dict[str, Any]:
        """Names a snapshot, by default the latest, and pins it against vacuum."""
        return self._steps.then("createTag", name, options(as_of=as_of)).result()

    def delete_tag(self, name: str) -> None:
        self._steps.then("deleteTag", name).value()

    def tags(self) -> pd.DataFrame:
        return self._steps.table("tags").frame()

    def upgrade(self) -> dict[str, Any]:
        """Moves the index to the newest format, which older releases will refuse."""
        return self._steps.then("upgrade").result()

    def compact(
        self,
        *,
        full: bool = False,
        upgrade: bool = False,
        encodings: Mapping[str, int] | None = None,
        part_rows: int | None = None,
        dry_run: bool = False,
        progress: bool | None = None,
    ) -> dict[str, Any]:
        """Merges small parts. With `full`, it leaves all of them in time order."""
        how = options(full=full, upgrade=upgrade, encodings=encodings, part_rows=part_rows)
        how |= options(dry_run=dry_run, signal=SIGNAL, on_progress=PROGRESS)
        with progress_bar("Compacting", "rows", progress) as report:
            return self._steps.then("compact", how).result(progress=report)

    def vacuum(self, *, keep: Duration | None = None, dry_run: bool = False) -> dict[str, Any]:
        """Deletes the files that no snapshot of the last `keep` needs; by default a week."""
        return self._steps.then("vacuum", options(keep=duration(keep), dry_run=dry_run)).result()


def _reopen(location: str, how: dict[str, Any]) -> Index:
    return Index(location, **how)


def open(
    location: Location,
    *,
    create: bool = False,
    anonymous: bool = False,
    requester_pays: bool = False,
) -> Index:
    """Opens an index, or the one in an archive: a folder, an `s3://` prefix or an `https://` URL.

    `create` makes one if there is none. `anonymous` reads a public bucket with no credentials.
    """
    index = Index(location, create=create, anonymous=anonymous, requester_pays=requester_pays)
    # A wrong location should fail here, and not at the first question.
    index._steps.then("location").value()
    return index


def verify(
    location: Location,
    *,
    anonymous: bool = False,
    requester_pays: bool = False,
    progress: bool | None = None,
) -> dict[str, Any]:
    """Checks every object, even of an index that does not open. A sound one has no `damage`."""
    how = options(anonymous=anonymous, requester_pays=requester_pays, on_progress=PROGRESS)
    with progress_bar("Verifying", "parts", progress) as report:
        return Steps().then("verifyIndex", place(location), how).result(progress=report)
