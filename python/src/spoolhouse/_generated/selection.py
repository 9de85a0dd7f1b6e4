"""The declared methods of `Selection`."""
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

class SelectionQuestions(Askable):

    def correct(
        self,
        *,
        attrs: Mapping[str, Any] | None = None,
        drop: Names | None = None,
        shift: Mapping[str, Any] | None = None,
        scale: Mapping[str, Any] | None = None,
        withdraw: bool = False,
        reason: str,
        force: bool = False,
        dry_run: bool = False,
        progress: bool | None = None,
    ) -> results.CorrectResult:
        """Mend what the files got wrong, now and in every later scan, without touching them.

        Args:
            attrs: set an attr, as in gauge_length=8m or shot:str=7
            drop: take an attr away
            shift: add to a coord, as in time=-18s
            scale: multiply a coord, before any shift
            withdraw: hide the patches from every reader
            reason: why, for the record
            force: shift or scale patches by an amount that another correction has moved them by
            dry_run: say what would change
            progress: whether to show a bar; by default in a terminal or a notebook
        """
        given: dict[str, Any] = {
            "attrs": convert.attrs(attrs),
            "drop": convert.names(drop),
            "shift": shift,
            "scale": scale,
            "withdraw": withdraw,
            "reason": reason,
            "force": force,
            "dryRun": dry_run,
        }
        answer: results.CorrectResult = Call("selection.correct", self._steps, given, Bar("Rewriting", "parts", progress)).one(results.CorrectResult)
        return answer

    def geometry(
        self,
    ) -> pd.DataFrame:
        """List the rows of the geometries that the matching patches have."""
        given: dict[str, Any] = {
        }
        answer: pd.DataFrame = Call("selection.geometry", self._steps, given).frame()
        return answer

    def geometry_fdsn(
        self,
        *,
        metadata: Location | Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Give FDSN's DAS metadata for the matching patches, and warn of what it still lacks.

        Args:
            metadata: JSON with what only a person knows, such as contacts, as FDSN names them
        """
        given: dict[str, Any] = {
            "metadata": convert.document(metadata),
        }
        answer: dict[str, Any] = Call("selection.geometryFdsn", self._steps, given).value()
        return answer

    def geometry_geojson(
        self,
    ) -> dict[str, Any]:
        """Give the cables of the matching patches as GeoJSON."""
        given: dict[str, Any] = {
        }
        answer: dict[str, Any] = Call("selection.geometryGeoJson", self._steps, given).value()
        return answer

    def set_geometry(
        self,
        file: Rows,
        *,
        taps: Rows | None = None,
        reason: str | None = None,
        crs: Any = None,
        channel_spacing: Any = None,
        channel_zero: Any = None,
        axes: Literal["lon-lat", "lat-lon"] | None = None,
        group: str | None = None,
        decimal: Literal[".", ","] | None = None,
    ) -> results.GeometryResult:
        """Record where the matching patches' channels are, for those indexed now and those to come.

        Args:
            file: a survey table, a route as GeoJSON or KML, or FDSN's DAS metadata
            taps: a table of fibre distances at known points along the route
            reason: why, for the record
            crs: of x and y: such as UTM 32N or EPSG:32632, or a PROJ string or WKT
            channel_spacing: from one channel number to the next; by default the patches'
            channel_zero: the distance of channel 0, with a channel spacing
            axes: what an FDSN document's x and y really hold
            group: which of an FDSN document's channel groups, if they differ
            decimal: the decimal mark, for numbers such as 1.234
        """
        given: dict[str, Any] = {
            "file": convert.upload(file),
            "taps": convert.upload(taps),
            "reason": reason,
            "crs": convert.text(crs),
            "channelSpacing": convert.text(channel_spacing),
            "channelZero": convert.text(channel_zero),
            "axes": axes,
            "group": group,
            "decimal": decimal,
        }
        answer: results.GeometryResult = Call("selection.setGeometry", self._steps, given).one(results.GeometryResult)
        return answer

    def count(
        self,
        *,
        windows: Rows | None = None,
        before: Duration | None = None,
        after: Duration | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
    ) -> int:
        """Count the matching patches.

        Args:
            windows: a table of start and end, or of events' times; and optionally id
            before: start each window this much earlier, such as 5s
            after: end each window this much later, such as 55s
            date_order: for dates such as 01/02/2024
            time_unit: for times and durations that are bare numbers
        """
        given: dict[str, Any] = {
            "windows": convert.upload(windows),
            "before": convert.duration(before),
            "after": convert.duration(after),
            "dateOrder": date_order,
            "timeUnit": time_unit,
        }
        answer: int = Call("selection.count", self._steps, given).value()
        return answer

    def explain(
        self,
        columns: Names | None = None,
        *,
        windows: Rows | None = None,
        before: Duration | None = None,
        after: Duration | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
    ) -> results.Explanation:
        """Run the query, and say how much of the index it read.

        Args:
            columns: only these columns, such as source_path, time and shot
            windows: a table of start and end, or of events' times; and optionally id
            before: start each window this much earlier, such as 5s
            after: end each window this much later, such as 55s
            date_order: for dates such as 01/02/2024
            time_unit: for times and durations that are bare numbers
        """
        given: dict[str, Any] = {
            "columns": convert.names(columns),
            "windows": convert.upload(windows),
            "before": convert.duration(before),
            "after": convert.duration(after),
            "dateOrder": date_order,
            "timeUnit": time_unit,
        }
        answer: results.Explanation = Call("selection.explain", self._steps, given).row("columns_read")
        return answer

    def to_pandas(
        self,
        columns: Names | None = None,
        *,
        windows: Rows | None = None,
        before: Duration | None = None,
        after: Duration | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
    ) -> pd.DataFrame:
        """List the matching patches, in time order.

        With windows, a patch has a row for each window that it serves.

        Args:
            columns: only these columns, such as source_path, time and shot
            windows: a table of start and end, or of events' times; and optionally id
            before: start each window this much earlier, such as 5s
            after: end each window this much later, such as 55s
            date_order: for dates such as 01/02/2024
            time_unit: for times and durations that are bare numbers
        """
        given: dict[str, Any] = {
            "columns": convert.names(columns),
            "windows": convert.upload(windows),
            "before": convert.duration(before),
            "after": convert.duration(after),
            "dateOrder": date_order,
            "timeUnit": time_unit,
        }
        answer: pd.DataFrame = Call("selection.patches", self._steps, given).frame()
        return answer

    def to_arrow(
        self,
        columns: Names | None = None,
        *,
        windows: Rows | None = None,
        before: Duration | None = None,
        after: Duration | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
    ) -> pa.Table:
        """List the matching patches, in time order.

        With windows, a patch has a row for each window that it serves.

        Args:
            columns: only these columns, such as source_path, time and shot
            windows: a table of start and end, or of events' times; and optionally id
            before: start each window this much earlier, such as 5s
            after: end each window this much later, such as 55s
            date_order: for dates such as 01/02/2024
            time_unit: for times and durations that are bare numbers
        """
        given: dict[str, Any] = {
            "columns": convert.names(columns),
            "windows": convert.upload(windows),
            "before": convert.duration(before),
            "after": convert.duration(after),
            "dateOrder": date_order,
            "timeUnit": time_unit,
        }
        answer: pa.Table = Call("selection.patches", self._steps, given).arrow()
        return answer

    def batches(
        self,
        columns: Names | None = None,
        *,
        windows: Rows | None = None,
        before: Duration | None = None,
        after: Duration | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
    ) -> Iterator[pa.RecordBatch]:
        """List the matching patches, in time order.

        With windows, a patch has a row for each window that it serves.

        Args:
            columns: only these columns, such as source_path, time and shot
            windows: a table of start and end, or of events' times; and optionally id
            before: start each window this much earlier, such as 5s
            after: end each window this much later, such as 55s
            date_order: for dates such as 01/02/2024
            time_unit: for times and durations that are bare numbers
        """
        given: dict[str, Any] = {
            "columns": convert.names(columns),
            "windows": convert.upload(windows),
            "before": convert.duration(before),
            "after": convert.duration(after),
            "dateOrder": date_order,
            "timeUnit": time_unit,
        }
        answer: Iterator[pa.RecordBatch] = Call("selection.patches", self._steps, given).batches()
        return answer

    def paths(
        self,
        *,
        windows: Rows | None = None,
        before: Duration | None = None,
        after: Duration | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
    ) -> list[str]:
        """Say where the patches' sources are, each once.

        Args:
            windows: a table of start and end, or of events' times; and optionally id
            before: start each window this much earlier, such as 5s
            after: end each window this much later, such as 55s
            date_order: for dates such as 01/02/2024
            time_unit: for times and durations that are bare numbers
        """
        given: dict[str, Any] = {
            "windows": convert.upload(windows),
            "before": convert.duration(before),
            "after": convert.duration(after),
            "dateOrder": date_order,
            "timeUnit": time_unit,
        }
        answer: list[str] = Call("selection.pathBatches", self._steps, given).joined()
        return answer

    def stats(
        self,
        of: Names | None = None,
        *,
        by: Names | None = None,
        bucket: Duration | None = None,
        histogram: Any = None,
        across_sets: bool = False,
    ) -> pd.DataFrame:
        """Count the matching patches, or sum up their values, by group.

        Args:
            of: give count, sum, min, max and mean of these
            by: group by these, as well as by set
            bucket: group by hour, day, week, month, year or a length such as 10m
            histogram: also count the values in bins of this width
            across_sets: do not group by set
        """
        given: dict[str, Any] = {
            "of": convert.names(of),
            "by": convert.names(by),
            "bucket": convert.duration(bucket),
            "histogram": histogram,
            "acrossSets": across_sets,
        }
        answer: pd.DataFrame = Call("selection.stats", self._steps, given).frame()
        return answer

    def chunk(
        self,
        size: Any = None,
        *,
        dim: str = "time",
        overlap: Any = None,
        keep_partial: bool = False,
        align: bool = False,
        by: Names | None = None,
        tolerance: float | None = None,
        max_gap: Duration | None = None,
        windows: Rows | None = None,
        before: Duration | None = None,
        after: Duration | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
        within: Any = None,
    ) -> pd.DataFrame:
        """Plan pieces for processing: which samples of which files make each.

        With windows, there is a piece for each window and line, with `window` and `fraction`.

        Args:
            size: such as 10m, 500ft or 2GB; with none, a piece is a session
            dim: the dim to divide
            overlap: how much each piece shares with the next
            keep_partial: keep the short pieces at the ends of a session
            align: start pieces at multiples of the size since 1970, not at each session's start
            by: tell streams apart by these attrs, not by the usual ones
            tolerance: how many steps after the latest sample a patch may start (default: 1.5)
            max_gap: join across gaps up to this long, such as 5s
            windows: a table of start and end, or of events' times; and optionally id
            before: start each window this much earlier, such as 5s
            after: end each window this much later, such as 55s
            date_order: for dates such as 01/02/2024
            time_unit: for times and durations that are bare numbers
            within: only the channels this close to each event, such as 2km
        """
        given: dict[str, Any] = {
            "size": convert.size(size, dim),
            "dim": dim,
            "overlap": convert.size(overlap, dim),
            "keepPartial": keep_partial,
            "align": align,
            "by": convert.names(by),
            "tolerance": tolerance,
            "maxGap": convert.duration(max_gap),
            "windows": convert.upload(windows),
            "before": convert.duration(before),
            "after": convert.duration(after),
            "dateOrder": date_order,
            "timeUnit": time_unit,
            "within": convert.text(within),
        }
        answer: pd.DataFrame = Call("selection.chunk", self._steps, given).frame("members")
        return answer

    def chunk_batches(
        self,
        size: Any = None,
        *,
        dim: str = "time",
        overlap: Any = None,
        keep_partial: bool = False,
        align: bool = False,
        by: Names | None = None,
        tolerance: float | None = None,
        max_gap: Duration | None = None,
        windows: Rows | None = None,
        before: Duration | None = None,
        after: Duration | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        time_unit: Literal["s", "ms", "us", "ns"] | None = None,
        within: Any = None,
    ) -> Iterator[pa.RecordBatch]:
        """Plan pieces for processing: which samples of which files make each.

        With windows, there is a piece for each window and line, with `window` and `fraction`.

        Args:
            size: such as 10m, 500ft or 2GB; with none, a piece is a session
            dim: the dim to divide
            overlap: how much each piece shares with the next
            keep_partial: keep the short pieces at the ends of a session
            align: start pieces at multiples of the size since 1970, not at each session's start
            by: tell streams apart by these attrs, not by the usual ones
            tolerance: how many steps after the latest sample a patch may start (default: 1.5)
            max_gap: join across gaps up to this long, such as 5s
            windows: a table of start and end, or of events' times; and optionally id
            before: start each window this much earlier, such as 5s
            after: end each window this much later, such as 55s
            date_order: for dates such as 01/02/2024
            time_unit: for times and durations that are bare numbers
            within: only the channels this close to each event, such as 2km
        """
        given: dict[str, Any] = {
            "size": convert.size(size, dim),
            "dim": dim,
            "overlap": convert.size(overlap, dim),
            "keepPartial": keep_partial,
            "align": align,
            "by": convert.names(by),
            "tolerance": tolerance,
            "maxGap": convert.duration(max_gap),
            "windows": convert.upload(windows),
            "before": convert.duration(before),
            "after": convert.duration(after),
            "dateOrder": date_order,
            "timeUnit": time_unit,
            "within": convert.text(within),
        }
        answer: Iterator[pa.RecordBatch] = Call("selection.chunk", self._steps, given).batches()
        return answer

    def coverage(
        self,
        *,
        by: Names | None = None,
        tolerance: float | None = None,
        max_gap: Duration | None = None,
        per: Literal["hour", "day", "month"] | None = None,
        bins: int | None = None,
    ) -> pd.DataFrame:
        """Show how much of the time each line was recording.

        Args:
            by: tell streams apart by these attrs, not by the usual ones
            tolerance: how many steps after the latest sample a patch may start (default: 1.5)
            max_gap: join across gaps up to this long, such as 5s
            per: a row for each period, in UTC
            bins: divide the window into this many equal bins
        """
        given: dict[str, Any] = {
            "by": convert.names(by),
            "tolerance": tolerance,
            "maxGap": convert.duration(max_gap),
            "per": per,
            "bins": bins,
        }
        answer: pd.DataFrame = Call("selection.coverage", self._steps, given).frame()
        return answer

    def draw_coverage(
        self,
        format: Literal["svg", "text"] = "svg",
        *,
        width: int | None = None,
        by: Names | None = None,
        tolerance: float | None = None,
        max_gap: Duration | None = None,
        per: Literal["hour", "day", "month"] | None = None,
        bins: int | None = None,
    ) -> Drawing:
        """Draw each line's coverage.

        Args:
            format: a picture, or text for a terminal
            width: of the text, in characters (default: 80)
            by: tell streams apart by these attrs, not by the usual ones
            tolerance: how many steps after the latest sample a patch may start (default: 1.5)
            max_gap: join across gaps up to this long, such as 5s
            per: a row for each period, in UTC
            bins: divide the window into this many equal bins
        """
        given: dict[str, Any] = {
            "format": format,
            "width": width,
            "by": convert.names(by),
            "tolerance": tolerance,
            "maxGap": convert.duration(max_gap),
            "per": per,
            "bins": bins,
        }
        answer: Drawing = Call("selection.drawCoverage", self._steps, given).drawing()
        return answer

    def gaps(
        self,
        *,
        by: Names | None = None,
        tolerance: float | None = None,
        max_gap: Duration | None = None,
        clip: bool = False,
        min: Duration | None = None,
    ) -> pd.DataFrame:
        """List each line's outages, and what changed across them.

        Args:
            by: tell streams apart by these attrs, not by the usual ones
            tolerance: how many steps after the latest sample a patch may start (default: 1.5)
            max_gap: join across gaps up to this long, such as 5s
            clip: trim the rows to the time window, which is often quicker
            min: only those at least this long, such as 1m
        """
        given: dict[str, Any] = {
            "by": convert.names(by),
            "tolerance": tolerance,
            "maxGap": convert.duration(max_gap),
            "clip": clip,
            "min": convert.duration(min),
        }
        answer: pd.DataFrame = Call("selection.gaps", self._steps, given).frame()
        return answer

    def overlaps(
        self,
        *,
        by: Names | None = None,
        tolerance: float | None = None,
        max_gap: Duration | None = None,
        clip: bool = False,
        min: Duration | None = None,
    ) -> pd.DataFrame:
        """List where two patches of one stream hold the same times.

        Args:
            by: tell streams apart by these attrs, not by the usual ones
            tolerance: how many steps after the latest sample a patch may start (default: 1.5)
            max_gap: join across gaps up to this long, such as 5s
            clip: trim the rows to the time window, which is often quicker
            min: only those at least this long, such as 1m
        """
        given: dict[str, Any] = {
            "by": convert.names(by),
            "tolerance": tolerance,
            "maxGap": convert.duration(max_gap),
            "clip": clip,
            "min": convert.duration(min),
        }
        answer: pd.DataFrame = Call("selection.overlaps", self._steps, given).frame()
        return answer

    def sessions(
        self,
        *,
        by: Names | None = None,
        tolerance: float | None = None,
        max_gap: Duration | None = None,
        clip: bool = False,
    ) -> pd.DataFrame:
        """List each stream's spans of unbroken recording.

        Args:
            by: tell streams apart by these attrs, not by the usual ones
            tolerance: how many steps after the latest sample a patch may start (default: 1.5)
            max_gap: join across gaps up to this long, such as 5s
            clip: trim the rows to the time window, which is often quicker
        """
        given: dict[str, Any] = {
            "by": convert.names(by),
            "tolerance": tolerance,
            "maxGap": convert.duration(max_gap),
            "clip": clip,
        }
        answer: pd.DataFrame = Call("selection.sessions", self._steps, given).frame()
        return answer

    def status(
        self,
        *,
        by: Names | None = None,
        max_age: Duration | None = None,
    ) -> pd.DataFrame:
        """Give each line's last sample and its age.

        The command exits with 1 if a line is stale, or if none matches.

        Args:
            by: tell streams apart by these attrs, not by the usual ones
            max_age: a line is stale if its last sample is older, such as 1m
        """
        given: dict[str, Any] = {
            "by": convert.names(by),
            "maxAge": convert.duration(max_age),
        }
        answer: pd.DataFrame = Call("selection.status", self._steps, given).frame()
        return answer

    def overview(
        self,
        *,
        out: Location | None = None,
        watch: bool = False,
        shard: tuple[int, int] | None = None,
        retry: bool = False,
        progress: bool | None = None,
    ) -> results.OverviewReport:
        """Make and keep up the levels for pictures, and note dead, clipped and NaN samples.

        It reads only what is new or has changed, and can be stopped at any time.

        Args:
            out: where its files go (default: in the index)
            watch: go on until stopped
            shard: do the share of job I of N, counting from 0
            retry: also try again the windows that have failed
            progress: whether to show a bar; by default in a terminal or a notebook
        """
        given: dict[str, Any] = {
            "out": convert.place(out),
            "watch": watch,
            "shard": convert.shard(shard),
            "retry": retry,
        }
        answer: results.OverviewReport = Call("selection.overview", self._steps, given, Bar("Summarising", "windows", progress)).one(results.OverviewReport)
        return answer

    def add_to_set(
        self,
        name: str,
        *,
        dry_run: bool = False,
    ) -> results.AddToSetResult:
        """Put each whole source that has a matching patch in a set, with no rescan.

        Args:
            name: the set
            dry_run: say what would be added
        """
        given: dict[str, Any] = {
            "name": name,
            "dryRun": dry_run,
        }
        answer: results.AddToSetResult = Call("selection.addToSet", self._steps, given).one(results.AddToSetResult)
        return answer

    def conditions(
        self,
    ) -> pd.DataFrame:
        """Count the matching observations as a tree, with shares among siblings."""
        given: dict[str, Any] = {
        }
        answer: pd.DataFrame = Call("selection.conditions", self._steps, given).frame()
        return answer

    def changes(
        self,
        since: AsOf,
        *,
        columns: Names | None = None,
    ) -> pd.DataFrame:
        """List the matching patches that were added, removed or changed since an earlier snapshot.

        A removed patch has the values that it had. Upkeep changes nothing.

        Args:
            since: the version, time or tag to compare with
            columns: only these columns, such as source_path and time
        """
        given: dict[str, Any] = {
            "since": since,
            "columns": convert.names(columns),
        }
        answer: pd.DataFrame = Call("selection.changes", self._steps, given).frame()
        return answer

    def made_from(
        self,
    ) -> pd.DataFrame:
        """List the sources that the matching patches of a derived product were made from."""
        given: dict[str, Any] = {
        }
        answer: pd.DataFrame = Call("selection.madeFrom", self._steps, given).frame()
        return answer

    def remove(
        self,
        *,
        dry_run: bool = False,
    ) -> results.RemoveResult:
        """Take out of the index each whole source that has a matching patch.

        No data file is touched.

        Args:
            dry_run: say what would be removed
        """
        given: dict[str, Any] = {
            "dryRun": dry_run,
        }
        answer: results.RemoveResult = Call("selection.remove", self._steps, given).one(results.RemoveResult)
        return answer
