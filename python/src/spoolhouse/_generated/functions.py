"""The package's declared functions."""
# Made by `npm run generate` from src/api/questions. Do not edit.
# ruff: noqa
# fmt: off

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict

import pandas as pd
import pyarrow as pa

from .. import _values as convert
from .. import results
from .._asking import Askable, Bar, Call
from .._display import Drawing
from .._values import AsOf, Duration, Location, Names, Rows

__all__ = [
    "ArchiveOptions",
    "layouts",
    "rebuild",
    "reconcile",
    "scan",
    "update",
    "watch",
    "repair",
    "verify",
]

class ArchiveOptions(TypedDict, total=False):
    index: Location | None
    """where the index is (default: .spoolhouse in the archive)"""
    under: str | None
    """look only at this folder or file of the archive"""
    set: str | None
    """put new and rewritten sources in this set"""
    moved: bool
    """the index's archive has moved here"""
    base_uri: str | None
    """this is a second archive, whose records carry this base_uri"""
    encodings: Mapping[str, int] | None
    """write this version of a type, as in time=0"""
    path_pattern: str | None
    """take attrs from paths, as in 'arm_{arm}/{year}'"""
    time_zone: str | None
    """of files in local time, as in Europe/Amsterdam or +01:00"""
    layouts: Location | dict[str, Any] | Sequence[Location | dict[str, Any]] | None
    """describe files that do not describe themselves; may be given again"""
    scanners: Location | Sequence[Location] | None
    """also try this module's scanner; may be given again"""
    workers: int | None
    """threads that scan (default: one a core)"""
    timeout: Duration | None
    """give up on a file after this (default: 1m)"""
    anonymous: bool
    """send no credentials, for a public bucket"""
    requester_pays: bool
    """accept the charges of a requester-pays bucket"""

def layouts(
) -> pd.DataFrame:
    """List the layouts that come with Spoolhouse, for public datasets."""
    given: dict[str, Any] = {
    }
    answer: pd.DataFrame = Call("layouts", None, given).frame("layout")
    return answer

def rebuild(
    archive: Location,
    *,
    index: Location | None = None,
    under: str | None = None,
    set: str | None = None,
    moved: bool = False,
    base_uri: str | None = None,
    encodings: Mapping[str, int] | None = None,
    path_pattern: str | None = None,
    time_zone: str | None = None,
    layouts: Location | dict[str, Any] | Sequence[Location | dict[str, Any]] | None = None,
    scanners: Location | Sequence[Location] | None = None,
    workers: int | None = None,
    timeout: Duration | None = None,
    anonymous: bool = False,
    requester_pays: bool = False,
    force: bool = False,
    copied: bool = False,
    dry_run: bool = False,
    progress: bool | None = None,
) -> results.UpdateResult:
    """Scan every file afresh, and swap the result in at once.

    Args:
        archive: a folder, s3://bucket/prefix, or with --files a web server's URL
        index: where the index is (default: .spoolhouse in the archive)
        under: look only at this folder or file of the archive
        set: put new and rewritten sources in this set
        moved: the index's archive has moved here
        base_uri: this is a second archive, whose records carry this base_uri
        encodings: write this version of a type, as in time=0
        path_pattern: take attrs from paths, as in 'arm_{arm}/{year}'
        time_zone: of files in local time, as in Europe/Amsterdam or +01:00
        layouts: describe files that do not describe themselves; may be given again
        scanners: also try this module's scanner; may be given again
        workers: threads that scan (default: one a core)
        timeout: give up on a file after this (default: 1m)
        anonymous: send no credentials, for a public bucket
        requester_pays: accept the charges of a requester-pays bucket
        force: go on even if the archive is missing, or it or a folder in it has no files left
        copied: the archive is a copy: accept new mtimes wherever size and fingerprint agree
        dry_run: count what would be scanned, renamed and removed
        progress: whether to show a bar; by default in a terminal or a notebook
    """
    given: dict[str, Any] = {
        "archive": convert.place(archive),
        "index": convert.place(index),
        "under": under,
        "set": set,
        "moved": moved,
        "baseUri": base_uri,
        "encodings": encodings,
        "pathPattern": path_pattern,
        "timeZone": time_zone,
        "layouts": convert.names(layouts),
        "scanners": convert.names(scanners),
        "workers": workers,
        "timeout": convert.milliseconds(timeout),
        "anonymous": anonymous,
        "requesterPays": requester_pays,
        "force": force,
        "copied": copied,
        "dryRun": dry_run,
    }
    answer: results.UpdateResult = Call("rebuildArchive", None, given, Bar("Indexing", "files", progress)).one(results.UpdateResult)
    return answer

def reconcile(
    archive: Location,
    *,
    index: Location | None = None,
    under: str | None = None,
    set: str | None = None,
    moved: bool = False,
    base_uri: str | None = None,
    encodings: Mapping[str, int] | None = None,
    path_pattern: str | None = None,
    time_zone: str | None = None,
    layouts: Location | dict[str, Any] | Sequence[Location | dict[str, Any]] | None = None,
    scanners: Location | Sequence[Location] | None = None,
    workers: int | None = None,
    timeout: Duration | None = None,
    anonymous: bool = False,
    requester_pays: bool = False,
    force: bool = False,
    copied: bool = False,
    dry_run: bool = False,
    progress: bool | None = None,
) -> results.UpdateResult:
    """Update, drop the files that have gone, and follow renames.

    Args:
        archive: a folder, s3://bucket/prefix, or with --files a web server's URL
        index: where the index is (default: .spoolhouse in the archive)
        under: look only at this folder or file of the archive
        set: put new and rewritten sources in this set
        moved: the index's archive has moved here
        base_uri: this is a second archive, whose records carry this base_uri
        encodings: write this version of a type, as in time=0
        path_pattern: take attrs from paths, as in 'arm_{arm}/{year}'
        time_zone: of files in local time, as in Europe/Amsterdam or +01:00
        layouts: describe files that do not describe themselves; may be given again
        scanners: also try this module's scanner; may be given again
        workers: threads that scan (default: one a core)
        timeout: give up on a file after this (default: 1m)
        anonymous: send no credentials, for a public bucket
        requester_pays: accept the charges of a requester-pays bucket
        force: go on even if the archive is missing, or it or a folder in it has no files left
        copied: the archive is a copy: accept new mtimes wherever size and fingerprint agree
        dry_run: count what would be scanned, renamed and removed
        progress: whether to show a bar; by default in a terminal or a notebook
    """
    given: dict[str, Any] = {
        "archive": convert.place(archive),
        "index": convert.place(index),
        "under": under,
        "set": set,
        "moved": moved,
        "baseUri": base_uri,
        "encodings": encodings,
        "pathPattern": path_pattern,
        "timeZone": time_zone,
        "layouts": convert.names(layouts),
        "scanners": convert.names(scanners),
        "workers": workers,
        "timeout": convert.milliseconds(timeout),
        "anonymous": anonymous,
        "requesterPays": requester_pays,
        "force": force,
        "copied": copied,
        "dryRun": dry_run,
    }
    answer: results.UpdateResult = Call("reconcileArchive", None, given, Bar("Indexing", "files", progress)).one(results.UpdateResult)
    return answer

def scan(
    *paths: Location,
    path_pattern: str | None = None,
    time_zone: str | None = None,
    layouts: Location | dict[str, Any] | Sequence[Location | dict[str, Any]] | None = None,
    scanners: Location | Sequence[Location] | None = None,
    workers: int | None = None,
    timeout: Duration | None = None,
    anonymous: bool = False,
    requester_pays: bool = False,
) -> Iterator[results.PatchRecord]:
    """Give the patch records of files, and write nothing.

    Args:
        paths: files or folders on a disk or on S3, or files on a web server
        path_pattern: take attrs from paths, as in 'arm_{arm}/{year}'
        time_zone: of files in local time, as in Europe/Amsterdam or +01:00
        layouts: describe files that do not describe themselves; may be given again
        scanners: also try this module's scanner; may be given again
        workers: threads that scan (default: one a core)
        timeout: give up on a file after this (default: 1m)
        anonymous: send no credentials, for a public bucket
        requester_pays: accept the charges of a requester-pays bucket
    """
    given: dict[str, Any] = {
        "paths": convert.places(paths),
        "pathPattern": path_pattern,
        "timeZone": time_zone,
        "layouts": convert.names(layouts),
        "scanners": convert.names(scanners),
        "workers": workers,
        "timeout": convert.milliseconds(timeout),
        "anonymous": anonymous,
        "requesterPays": requester_pays,
    }
    answer: Iterator[results.PatchRecord] = Call("scanFiles", None, given).each(results.PatchRecord)
    return answer

def update(
    archive: Location,
    *,
    index: Location | None = None,
    under: str | None = None,
    set: str | None = None,
    moved: bool = False,
    base_uri: str | None = None,
    encodings: Mapping[str, int] | None = None,
    path_pattern: str | None = None,
    time_zone: str | None = None,
    layouts: Location | dict[str, Any] | Sequence[Location | dict[str, Any]] | None = None,
    scanners: Location | Sequence[Location] | None = None,
    workers: int | None = None,
    timeout: Duration | None = None,
    anonymous: bool = False,
    requester_pays: bool = False,
    shard: tuple[int, int] | None = None,
    files: Location | Iterable[Location] | None = None,
    retry: bool = False,
    progress: bool | None = None,
) -> results.UpdateResult:
    """Index an archive's new and changed files, and never remove any.

    Args:
        archive: a folder, s3://bucket/prefix, or with --files a web server's URL
        index: where the index is (default: .spoolhouse in the archive)
        under: look only at this folder or file of the archive
        set: put new and rewritten sources in this set
        moved: the index's archive has moved here
        base_uri: this is a second archive, whose records carry this base_uri
        encodings: write this version of a type, as in time=0
        path_pattern: take attrs from paths, as in 'arm_{arm}/{year}'
        time_zone: of files in local time, as in Europe/Amsterdam or +01:00
        layouts: describe files that do not describe themselves; may be given again
        scanners: also try this module's scanner; may be given again
        workers: threads that scan (default: one a core)
        timeout: give up on a file after this (default: 1m)
        anonymous: send no credentials, for a public bucket
        requester_pays: accept the charges of a requester-pays bucket
        shard: do the share of job I of N, counting from 0
        files: look only at these paths; a command reads them from this file, one a line, or from -
        retry: also scan the files that failed or were of no known format
        progress: whether to show a bar; by default in a terminal or a notebook
    """
    given: dict[str, Any] = {
        "archive": convert.place(archive),
        "index": convert.place(index),
        "under": under,
        "set": set,
        "moved": moved,
        "baseUri": base_uri,
        "encodings": encodings,
        "pathPattern": path_pattern,
        "timeZone": time_zone,
        "layouts": convert.names(layouts),
        "scanners": convert.names(scanners),
        "workers": workers,
        "timeout": convert.milliseconds(timeout),
        "anonymous": anonymous,
        "requesterPays": requester_pays,
        "shard": convert.shard(shard),
        "files": convert.texts(files),
        "retry": retry,
    }
    answer: results.UpdateResult = Call("updateArchive", None, given, Bar("Indexing", "files", progress)).one(results.UpdateResult)
    return answer

def watch(
    archive: Location,
    *,
    index: Location | None = None,
    under: str | None = None,
    set: str | None = None,
    moved: bool = False,
    base_uri: str | None = None,
    encodings: Mapping[str, int] | None = None,
    path_pattern: str | None = None,
    time_zone: str | None = None,
    layouts: Location | dict[str, Any] | Sequence[Location | dict[str, Any]] | None = None,
    scanners: Location | Sequence[Location] | None = None,
    workers: int | None = None,
    timeout: Duration | None = None,
    anonymous: bool = False,
    requester_pays: bool = False,
    shard: tuple[int, int] | None = None,
    files: Location | Iterable[Location] | None = None,
    retry: bool = False,
    interval: Duration | None = None,
) -> Iterator[results.UpdateResult]:
    """Update again and again, and give the counts of each pass, until the loop is left.

    Args:
        archive: a folder, s3://bucket/prefix, or with --files a web server's URL
        index: where the index is (default: .spoolhouse in the archive)
        under: look only at this folder or file of the archive
        set: put new and rewritten sources in this set
        moved: the index's archive has moved here
        base_uri: this is a second archive, whose records carry this base_uri
        encodings: write this version of a type, as in time=0
        path_pattern: take attrs from paths, as in 'arm_{arm}/{year}'
        time_zone: of files in local time, as in Europe/Amsterdam or +01:00
        layouts: describe files that do not describe themselves; may be given again
        scanners: also try this module's scanner; may be given again
        workers: threads that scan (default: one a core)
        timeout: give up on a file after this (default: 1m)
        anonymous: send no credentials, for a public bucket
        requester_pays: accept the charges of a requester-pays bucket
        shard: do the share of job I of N, counting from 0
        files: look only at these paths; a command reads them from this file, one a line, or from -
        retry: also scan the files that failed or were of no known format
        interval: pause between passes (default: 5s)
    """
    given: dict[str, Any] = {
        "archive": convert.place(archive),
        "index": convert.place(index),
        "under": under,
        "set": set,
        "moved": moved,
        "baseUri": base_uri,
        "encodings": encodings,
        "pathPattern": path_pattern,
        "timeZone": time_zone,
        "layouts": convert.names(layouts),
        "scanners": convert.names(scanners),
        "workers": workers,
        "timeout": convert.milliseconds(timeout),
        "anonymous": anonymous,
        "requesterPays": requester_pays,
        "shard": convert.shard(shard),
        "files": convert.texts(files),
        "retry": retry,
        "interval": convert.milliseconds(interval),
    }
    answer: Iterator[results.UpdateResult] = Call("watchArchive", None, given).each(results.UpdateResult)
    return answer

def repair(
    location: Location,
    *,
    dry_run: bool = False,
    force: bool = False,
    anonymous: bool = False,
    requester_pays: bool = False,
    progress: bool | None = None,
) -> results.RepairResult:
    """Verify, and drop the damaged parts, so that `update` scans their sources again.

    Args:
        location: an index, or an archive that holds one; a folder, s3:// or https:// URL
        dry_run: say what would be dropped, and what would be lost
        force: drop even sources whose sets it could not restore
        anonymous: send no credentials, for a public bucket
        requester_pays: accept the charges of a requester-pays bucket
        progress: whether to show a bar; by default in a terminal or a notebook
    """
    given: dict[str, Any] = {
        "location": convert.place(location),
        "dryRun": dry_run,
        "force": force,
        "anonymous": anonymous,
        "requesterPays": requester_pays,
    }
    answer: results.RepairResult = Call("repairIndex", None, given, Bar("Verifying", "parts", progress)).one(results.RepairResult)
    return answer

def verify(
    location: Location,
    *,
    anonymous: bool = False,
    requester_pays: bool = False,
    progress: bool | None = None,
) -> results.VerifyResult:
    """Check the log and every retained part, and name what is damaged.

    It works even on an index that does not open. A sound one has no `damage`.

    Args:
        location: an index, or an archive that holds one; a folder, s3:// or https:// URL
        anonymous: send no credentials, for a public bucket
        requester_pays: accept the charges of a requester-pays bucket
        progress: whether to show a bar; by default in a terminal or a notebook
    """
    given: dict[str, Any] = {
        "location": convert.place(location),
        "anonymous": anonymous,
        "requesterPays": requester_pays,
    }
    answer: results.VerifyResult = Call("verifyIndex", None, given, Bar("Verifying", "parts", progress)).one(results.VerifyResult)
    return answer
