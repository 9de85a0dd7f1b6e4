"""A question about patches."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import pandas as pd

from ._asking import Call
from ._derive.options import DeriveOptions
from ._derive.passes import DeriveReport, derive
from ._derive.worker import as_array
from ._display import ROWS_SHOWN, as_html, as_text, counted
from ._export.options import ExportOptions
from ._generated.selection import SelectionQuestions
from ._query import Query
from ._samples.stored import Access
from ._values import Duration, Location, Names, Rows, duration, names, options, text

if TYPE_CHECKING:
    import xarray as xr

    from ._spool.spool import Spool
    from ._xarray.cuts import Cuts


class SessionRules(TypedDict, total=False):
    by: Names | None
    """The attrs on which a stream's patches agree, in the place of the usual ones."""
    tolerance: float
    """How many steps after the latest sample a patch may start; by default 1.5."""
    max_gap: Duration
    """Gaps up to this long do not end a session either."""


def _rules(
    by: Names | None = None, tolerance: float | None = None, max_gap: Duration | None = None
) -> dict[str, Any]:
    return options(by=names(by), tolerance=tolerance, max_gap=duration(max_gap))


class Selection(Query, SelectionQuestions):
    """Lazy, and never changed. Each answer is from the latest snapshot, unless `as_of` is set."""

    def cuts(
        self,
        events: Rows,
        *,
        before: Duration | None = None,
        after: Duration | None = None,
        samples: int | None = None,
        within: Any = None,
        fill: complex | None = None,
        **rules: Unpack[SessionRules],
    ) -> "Cuts":
        """Each line's samples around each event, as a sequence of `xarray.DataArray`s.

        A cut's attrs give its `window`, whether it is `whole`, the `fraction` of the window that it
        has, and the catalogue's columns.

        Args:
            events: a frame, a file or dicts with `time`, or `start` and `end`, and optionally `id`;
                or an ObsPy `Catalog`
            samples: the length of each window, in the place of `after`
            within: only the channels this close to each event's `latitude` and `longitude`: metres,
                or a length such as `"2 km"`. It needs a geometry.
            fill: the value for missing samples. Without it, a gap makes two cuts.
        """
        from ._samples.members import check_fill
        from ._xarray.catalogues import as_catalogue
        from ._xarray.cuts import Cuts

        check_fill(fill)
        how = options(before=duration(before), after=duration(after), samples=samples)
        how |= options(fill=fill is not None, within=text(within)) | _rules(**rules)
        with as_catalogue(events) as catalogue:
            return Cuts(self._plan().then("cuts", catalogue, how).replies(), fill)

    def to_xarray(
        self, *, fill: complex | None = None, **rules: Unpack[SessionRules]
    ) -> "list[xr.DataArray]":
        """Each session as one lazy, Dask-backed array, by line and then in time order.

        With `fill`, each stream is one array on an even grid, with that value in its gaps.
        A selection of patches that have no time axis, such as spectra, gives an array for each.
        """
        from ._samples.members import check_fill
        from ._samples.plan import pieces_of
        from ._xarray.sessions import session_arrays
        from ._xarray.untimed import untimed_arrays

        check_fill(fill)
        pinned, access, facts = self._pinned()
        plan, how = pinned._plan(), options(fill=fill is not None) | _rules(**rules)
        sessions = plan.then("sessions", how).replies() if "time" in facts["coords"] else []
        return session_arrays(sessions, access, fill) or untimed_arrays(
            pieces_of(plan.then("pieces").replies(), access)
        )

    def waterfall(
        self,
        *,
        width: int | None = None,
        height: int | None = None,
        lane: str | None = None,
        max_bytes: int | None = None,
        **rules: Unpack[SessionRules],
    ) -> "xr.DataArray":
        """One line's window as an even grid of time by distance, at any zoom.

        The attr `statistic` says whether it holds the signed `samples`, their `std` or their
        `mean`. Each `time` is the start of its column. Gaps are NaN, and the coord `pending` marks
        the columns that lack data which no current overview has, and which were not read.

        Args:
            width: the most steps along time; by default 1,200
            height: the most steps along the fibre; by default 800
            lane: the line's label on the timeline, if several lines match
            max_bytes: the most that is read; by default 1 GiB
        """
        from ._xarray.waterfall import waterfall_array

        how = options(width=width, height=height, lane=lane, max_bytes=max_bytes) | _rules(**rules)
        return waterfall_array(*Call("selection.waterfall", self._steps, how).value())

    def export(
        self,
        out: Location,
        *,
        format: Literal["netcdf", "mseed", "segy"] = "netcdf",
        events: Rows | None = None,
        every: Duration | None = None,
        **how: Unpack[ExportOptions],
    ) -> pd.DataFrame:
        """Copies the samples into files that need no index, and gives a row for each file.

        A file never holds a gap. If anything fails, no file is left.

        Args:
            out: a folder, which is made if need be
            events: a file for each event and line, as in `cuts`
            every: a file for each multiple of this length since 1970. By default, for each session.
        """
        from ._export.export import export

        return export(self, out, format, events, every, how)

    def derive(
        self,
        name: str,
        function: Callable[..., Any],
        *,
        every: Duration,
        **how: Unpack[DeriveOptions],
    ) -> DeriveReport:
        """Keeps a product up to date: runs the function on each window that is due, and no other.

        It is called as `function(array, **parameters)`, with an `xarray.DataArray`. It may return
        an array or a patch, a list of them, a frame of observations, or None.

        Args:
            name: of the product, which is a set
            every: the length of a window. Windows are its multiples since 1970, in UTC.
        """
        access = Access(**self._index._access)
        return derive(self._steps, access, as_array, name, function, every, how)

    def spool(self) -> "Spool":
        """The patches as a DASCore spool. Ranges on coords trim them."""
        from ._spool.spool import Spool

        return Spool.of(self)

    def _preview(self) -> tuple[str, pd.DataFrame]:
        count = self.count()
        title = f"Selection of {counted(count)} in {self._index.location}"
        return title, self.limit(min(count, ROWS_SHOWN)).to_pandas()

    def __repr__(self) -> str:
        return as_text(*self._preview())

    def _repr_html_(self) -> str:
        return as_html(*self._preview())
