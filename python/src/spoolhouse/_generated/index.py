"""The declared methods of `Index`."""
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

class IndexQuestions(Askable):

    def append(
        self,
        rows: Rows,
        *,
        set: str | None = None,
        id: str | None = None,
        corrected: bool = False,
        encodings: Mapping[str, int] | None = None,
        decimal: Literal[".", ","] | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
        progress: bool | None = None,
    ) -> results.BatchResult:
        """Commit a batch of patch records, all or nothing.

        Writing a source again replaces all its patches.

        Args:
            rows: a frame, an Arrow table, patch records or a file
            set: put every patch in this set
            id: do nothing if a batch with this key has been committed
            corrected: the records were exported from this index, and hold the corrections they name
            encodings: write this version of a type, as in time=0
            decimal: for numbers such as 1.234
            date_order: for dates such as 01/02/2024
            time_unit: for times and durations that are bare numbers
            progress: whether to show a bar; by default in a terminal or a notebook
        """
        given: dict[str, Any] = {
            "rows": convert.upload(rows),
            "set": set,
            "id": id,
            "corrected": corrected,
            "encodings": encodings,
            "decimal": decimal,
            "dateOrder": date_order,
            "timeUnit": time_unit,
        }
        answer: results.BatchResult = Call("index.appendFile", self._steps, given, Bar("Appending", "patches", progress)).one(results.BatchResult)
        return answer

    def corrections(
        self,
        *,
        as_of: AsOf | None = None,
    ) -> pd.DataFrame:
        """List the corrections, in force or reverted, in the order in which they apply.

        Args:
            as_of: read the index as it was at this version, time or tag
        """
        given: dict[str, Any] = {
            "asOf": as_of,
        }
        answer: pd.DataFrame = Call("index.corrections", self._steps, given).frame("selectors", "changes")
        return answer

    def revert_correction(
        self,
        id: int,
        *,
        reason: str | None = None,
        force: bool = False,
        dry_run: bool = False,
        progress: bool | None = None,
    ) -> results.RevertResult:
        """Leave every patch as it would have been without a correction.

        Args:
            id: the correction's id
            reason: why, for the record
            force: go ahead even if later corrections would then take other patches
            dry_run: say what would change
            progress: whether to show a bar; by default in a terminal or a notebook
        """
        given: dict[str, Any] = {
            "id": id,
            "reason": reason,
            "force": force,
            "dryRun": dry_run,
        }
        answer: results.RevertResult = Call("index.revertCorrection", self._steps, given, Bar("Rewriting", "parts", progress)).one(results.RevertResult)
        return answer

    def geometries(
        self,
        *,
        as_of: AsOf | None = None,
    ) -> pd.DataFrame:
        """List the geometries, in force or reverted. Where two apply, the later wins.

        Args:
            as_of: read the index as it was at this version, time or tag
        """
        given: dict[str, Any] = {
            "asOf": as_of,
        }
        answer: pd.DataFrame = Call("index.geometries", self._steps, given).frame("selectors", "columns")
        return answer

    def revert_geometry(
        self,
        id: int,
        *,
        reason: str | None = None,
    ) -> results.RevertGeometryResult:
        """Take a geometry back. Its patches get the one that they had before, if any.

        Args:
            id: the geometry's id
            reason: why, for the record
        """
        given: dict[str, Any] = {
            "id": id,
            "reason": reason,
        }
        answer: results.RevertGeometryResult = Call("index.revertGeometry", self._steps, given).one(results.RevertGeometryResult)
        return answer

    def init_script(
        self,
        *,
        dialect: Literal["duckdb", "spark"] | None = None,
        portable: bool = False,
        as_of: AsOf | None = None,
        include_invalid: bool = False,
        uncorrected: bool = False,
    ) -> str:
        """Give the script that makes the SQL views in your own DuckDB, or in Spark.

        Args:
            dialect: the script's SQL (default: duckdb)
            portable: name no place in the script, so that it can be published
            as_of: read the index as it was at this version, time or tag
            include_invalid: also read the patches of invalid sets
            uncorrected: read the files' own values, and the patches that are withdrawn
        """
        given: dict[str, Any] = {
            "dialect": dialect,
            "portable": portable,
            "asOf": as_of,
            "includeInvalid": include_invalid,
            "uncorrected": uncorrected,
        }
        answer: str = Call("index.initScript", self._steps, given).value()
        return answer

    def sql(
        self,
        query: str,
        *,
        as_of: AsOf | None = None,
        include_invalid: bool = False,
        uncorrected: bool = False,
    ) -> pd.DataFrame:
        """Run SQL on the index's views: patches, sessions, gaps and the rest.

        Args:
            query: DuckDB SQL; SHOW TABLES lists the views
            as_of: read the index as it was at this version, time or tag
            include_invalid: also read the patches of invalid sets
            uncorrected: read the files' own values, and the patches that are withdrawn
        """
        given: dict[str, Any] = {
            "query": query,
            "asOf": as_of,
            "includeInvalid": include_invalid,
            "uncorrected": uncorrected,
        }
        answer: pd.DataFrame = Call("index.sql", self._steps, given).frame()
        return answer

    def sql_batches(
        self,
        query: str,
        *,
        as_of: AsOf | None = None,
        include_invalid: bool = False,
        uncorrected: bool = False,
    ) -> Iterator[pa.RecordBatch]:
        """Run SQL on the index's views: patches, sessions, gaps and the rest.

        Args:
            query: DuckDB SQL; SHOW TABLES lists the views
            as_of: read the index as it was at this version, time or tag
            include_invalid: also read the patches of invalid sets
            uncorrected: read the files' own values, and the patches that are withdrawn
        """
        given: dict[str, Any] = {
            "query": query,
            "asOf": as_of,
            "includeInvalid": include_invalid,
            "uncorrected": uncorrected,
        }
        answer: Iterator[pa.RecordBatch] = Call("index.sql", self._steps, given).batches()
        return answer

    def failures(
        self,
        *,
        as_of: AsOf | None = None,
        unknown: bool = False,
    ) -> pd.DataFrame:
        """List the files that could not be scanned, with the reasons.

        Args:
            as_of: read the index as it was at this version, time or tag
            unknown: also list the files of no known format
        """
        given: dict[str, Any] = {
            "asOf": as_of,
            "unknown": unknown,
        }
        answer: pd.DataFrame = Call("index.failures", self._steps, given).frame()
        return answer

    def fields(
        self,
        *,
        as_of: AsOf | None = None,
        include_invalid: bool = False,
        uncorrected: bool = False,
    ) -> pd.DataFrame:
        """List the names that selectors can use, with their kinds, units and ranges.

        Args:
            as_of: read the index as it was at this version, time or tag
            include_invalid: also read the patches of invalid sets
            uncorrected: read the files' own values, and the patches that are withdrawn
        """
        given: dict[str, Any] = {
            "asOf": as_of,
            "includeInvalid": include_invalid,
            "uncorrected": uncorrected,
        }
        answer: pd.DataFrame = Call("index.fields", self._steps, given).frame()
        return answer

    def info(
        self,
        *,
        as_of: AsOf | None = None,
        include_invalid: bool = False,
        uncorrected: bool = False,
    ) -> results.IndexInfo:
        """Show the index's totals.

        Args:
            as_of: read the index as it was at this version, time or tag
            include_invalid: also read the patches of invalid sets
            uncorrected: read the files' own values, and the patches that are withdrawn
        """
        given: dict[str, Any] = {
            "asOf": as_of,
            "includeInvalid": include_invalid,
            "uncorrected": uncorrected,
        }
        answer: results.IndexInfo = Call("index.info", self._steps, given).row("encodings")
        return answer

    def log(
        self,
        *,
        as_of: AsOf | None = None,
        limit: int | None = None,
    ) -> pd.DataFrame:
        """List the commits, newest first.

        Args:
            as_of: start from this version, time or tag
            limit: only the newest n
        """
        given: dict[str, Any] = {
            "asOf": as_of,
            "limit": limit,
        }
        answer: pd.DataFrame = Call("index.log", self._steps, given).frame()
        return answer

    def create_set(
        self,
        name: str,
        *,
        matching: Names | None = None,
        inputs: Names | None = None,
        sources: Names | None = None,
        base_uri: str | None = None,
        analyser: str | None = None,
        analyser_version: str | None = None,
        parameters: Any = None,
    ) -> results.NewSetResult:
        """Record a new set, with the sets and the sources that it derives from.

        Args:
            name: the new set's name
            matching: take every source with no set that matches selectors such as station=A, now and later
            inputs: the sets that it derives from
            sources: a source that it derives from; may be given again
            base_uri: the base_uri of those sources, if they have one
            analyser: the program that makes it
            analyser_version: that program's version
            parameters: that program's settings, as a JSON object
        """
        given: dict[str, Any] = {
            "name": name,
            "matching": convert.names(matching),
            "inputs": convert.names(inputs),
            "sources": convert.names(sources),
            "baseUri": base_uri,
            "analyser": analyser,
            "analyserVersion": analyser_version,
            "parameters": parameters,
        }
        answer: results.NewSetResult = Call("index.createSet", self._steps, given).one(results.NewSetResult)
        return answer

    def describe_set(
        self,
        name: str,
        *,
        as_of: AsOf | None = None,
        depth: int | None = None,
    ) -> results.SetDetail:
        """Show one set, what it was made from, and what was made from it.

        Args:
            name: the set
            as_of: as at this version, time or tag, even one that vacuum has removed
            depth: follow the lineage only this many steps each way
        """
        given: dict[str, Any] = {
            "name": name,
            "asOf": as_of,
            "depth": depth,
        }
        answer: results.SetDetail = Call("index.describeSet", self._steps, given).row("parameters", "inputs", "outputs", "matching", "stale_inputs", "stale_corrections", "sources", "lost_sources", "corrections", "ancestors", "descendants")
        return answer

    def invalidate_set(
        self,
        name: str,
        *,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> results.InvalidateResult:
        """Hide a set, and all that derives from it, from every reader and for good.

        Args:
            name: the set
            reason: why, for the record
            dry_run: list the sets that would become invalid
        """
        given: dict[str, Any] = {
            "name": name,
            "reason": reason,
            "dryRun": dry_run,
        }
        answer: results.InvalidateResult = Call("index.invalidateSet", self._steps, given).one(results.InvalidateResult)
        return answer

    def sets(
        self,
        *,
        as_of: AsOf | None = None,
    ) -> pd.DataFrame:
        """List every set, valid or not, with its status and counts.

        Args:
            as_of: as at this version, time or tag, even one that vacuum has removed
        """
        given: dict[str, Any] = {
            "asOf": as_of,
        }
        answer: pd.DataFrame = Call("index.sets", self._steps, given).frame("parameters", "inputs", "outputs", "matching", "stale_inputs", "stale_corrections")
        return answer

    def products(
        self,
        name: str | None = None,
        *,
        as_of: AsOf | None = None,
    ) -> pd.DataFrame:
        """Count each derived product's windows by status, or list the windows of one.

        Args:
            name: list this product's windows, each with its status and the reason
            as_of: read the index as it was at this version, time or tag
        """
        given: dict[str, Any] = {
            "name": name,
            "asOf": as_of,
        }
        answer: pd.DataFrame = Call("index.products", self._steps, given).frame("selectors", "parameters")
        return answer

    def create_tag(
        self,
        name: str,
        *,
        as_of: AsOf | None = None,
    ) -> results.Tag:
        """Name the latest snapshot, and keep it from vacuum.

        Args:
            name: the new tag
            as_of: name the snapshot at this version, time or tag instead
        """
        given: dict[str, Any] = {
            "name": name,
            "asOf": as_of,
        }
        answer: results.Tag = Call("index.createTag", self._steps, given).one(results.Tag)
        return answer

    def delete_tag(
        self,
        name: str,
    ) -> None:
        """Delete a tag, so that vacuum may remove its snapshot.

        Args:
            name: the tag
        """
        given: dict[str, Any] = {
            "name": name,
        }
        answer: None = Call("index.deleteTag", self._steps, given).value()
        return answer

    def tags(
        self,
    ) -> pd.DataFrame:
        """List the tags, each with the version and time of its snapshot."""
        given: dict[str, Any] = {
        }
        answer: pd.DataFrame = Call("index.tags", self._steps, given).frame()
        return answer

    def compact(
        self,
        *,
        full: bool = False,
        upgrade: bool = False,
        encodings: Mapping[str, int] | None = None,
        part_rows: int | None = None,
        dry_run: bool = False,
        progress: bool | None = None,
    ) -> results.CompactResult:
        """Merge small parts, and drop the rows that were replaced or removed.

        Args:
            full: also leave the parts in time order, with no overlap
            upgrade: rewrite only the parts with an outdated type, or no summary of runs or chunk checksums
            encodings: write this version of a type, as in time=0
            part_rows: the most rows in a new part
            dry_run: say what would be done
            progress: whether to show a bar; by default in a terminal or a notebook
        """
        given: dict[str, Any] = {
            "full": full,
            "upgrade": upgrade,
            "encodings": encodings,
            "partRows": part_rows,
            "dryRun": dry_run,
        }
        answer: results.CompactResult = Call("index.compact", self._steps, given, Bar("Compacting", "rows", progress)).one(results.CompactResult)
        return answer

    def upgrade(
        self,
    ) -> results.UpgradeResult:
        """Move an index to the newest format, which older releases will refuse."""
        given: dict[str, Any] = {
        }
        answer: results.UpgradeResult = Call("index.upgrade", self._steps, given).one(results.UpgradeResult)
        return answer

    def vacuum(
        self,
        *,
        keep: Duration | None = None,
        dry_run: bool = False,
    ) -> results.VacuumResult:
        """Delete the index's files that no retained or tagged snapshot needs.

        Args:
            keep: how much history to keep (default: 7d)
            dry_run: list what would be deleted
        """
        given: dict[str, Any] = {
            "keep": convert.duration(keep),
            "dryRun": dry_run,
        }
        answer: results.VacuumResult = Call("index.vacuum", self._steps, given).one(results.VacuumResult)
        return answer
