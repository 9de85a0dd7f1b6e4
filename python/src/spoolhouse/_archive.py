"""Keeping an index in step with an archive."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any, Unpack

import pandas as pd

from ._calls import PROGRESS, SIGNAL, WARN, Steps, progress_bar, warn
from ._index import AccessOptions
from ._records import python_record
from ._values import Duration, Location, is_number, known, options, place
from ._wire import Tagged

_PROBLEM = Tagged("callback", "problem")
_PROBLEMS_SHOWN = 5
_OTHER_OPTIONS = {"interval", "shard", "retry", "files", "force"}


class ScanOptions(AccessOptions, total=False):
    path_pattern: str
    """Takes attrs from paths, as in `arm_{arm}/{year}`."""
    scanners: Sequence[Location]
    """JavaScript modules that read formats of your own."""
    workers: int
    timeout: Duration
    """For the scan of one file."""


class ArchiveOptions(ScanOptions, total=False):
    index: Location | None
    """By default `.spoolhouse` in the archive."""
    under: str
    """Look only at this folder or file of the archive."""
    set: str
    base_uri: str
    moved: bool
    encodings: Mapping[str, int]


def _milliseconds(length: Duration) -> float:
    given: Any = length
    return 1000 * float(given if is_number(given) else pd.Timedelta(given).total_seconds())


def _options(**given: Any) -> dict[str, Any]:
    for name in given.keys() & {"timeout", "interval"}:
        given[name] = _milliseconds(given[name])
    known({name: given[name] for name in given.keys() - _OTHER_OPTIONS}, ArchiveOptions)
    if given.get("index") is not None:
        given["index"] = place(given["index"])
    return options(**given, signal=SIGNAL, on_problem=_PROBLEM)


@contextmanager
def _one_warning() -> Iterator[list[dict[str, str]]]:
    problems: list[dict[str, str]] = []
    yield problems
    if problems:
        lines = [f"  {one['path']}: {one['reason']}" for one in problems[:_PROBLEMS_SHOWN]]
        warn("\n".join([f"{len(problems):,} of the files could not be scanned, such as:", *lines]))


def _run(function: str, archive: Location, progress: bool | None, **given: Any) -> dict[str, Any]:
    call = Steps().then(function, place(archive), _options(**given) | {"onProgress": PROGRESS})
    with _one_warning() as problems, progress_bar("Indexing", "files", progress) as report:

        def show(tally: dict[str, int]) -> None:
            report(tally["scanned" if "toScan" in tally else "listed"], tally.get("toScan"))

        return call.result(progress=show, problem=problems.append)


def update(
    archive: Location,
    *,
    shard: tuple[int, int] | None = None,
    retry: bool = False,
    files: Iterable[Location] | None = None,
    progress: bool | None = None,
    **how: Unpack[ArchiveOptions],
) -> dict[str, Any]:
    """Indexes the archive's new and changed files, and counts them. It never removes.

    `shard=(i, n)` does the share of job `i` of `n`. `retry` scans the files that failed again.
    With `files`, it looks only at those files and folders.
    """
    share = shard and {"index": shard[0], "count": shard[1]}
    if isinstance(files, str | PathLike):
        files = [files]
    named = None if files is None else [str(path) for path in files]
    return _run("updateArchive", archive, progress, shard=share, retry=retry, files=named, **how)


def reconcile(
    archive: Location,
    *,
    force: bool = False,
    progress: bool | None = None,
    **how: Unpack[ArchiveOptions],
) -> dict[str, Any]:
    """Updates, drops the files that have gone, and follows renames.

    It refuses an archive that is missing or empty, as an unmounted one is, unless `force` is set.
    """
    return _run("reconcileArchive", archive, progress, force=force, **how)


def rebuild(
    archive: Location,
    *,
    force: bool = False,
    progress: bool | None = None,
    **how: Unpack[ArchiveOptions],
) -> dict[str, Any]:
    """Scans every file afresh, and swaps the result in at once."""
    return _run("rebuildArchive", archive, progress, force=force, **how)


def watch(
    archive: Location, *, interval: Duration = 5, **how: Unpack[ArchiveOptions]
) -> Iterator[dict[str, Any]]:
    """Updates again and again, and yields the counts of each pass, until the loop is left."""
    events = {"onUpdate": Tagged("callback", "part"), "onError": WARN}
    call = Steps().then("watchArchive", place(archive), _options(interval=interval, **how) | events)
    return call.parts(problem=lambda one: warn(f"Cannot scan {one['path']}: {one['reason']}"))


def scan(*paths: Location, **how: Unpack[ScanOptions]) -> Iterator[dict[str, Any]]:
    """Yields the patch records of files and folders, and writes nothing."""
    call = Steps().then("scanFiles", [place(path) for path in paths], _options(**how))
    with _one_warning() as problems:
        yield from map(python_record, call.parts(problem=problems.append))
