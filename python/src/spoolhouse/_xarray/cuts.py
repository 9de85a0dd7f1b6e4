"""The samples around each event of a catalogue."""

import copy
import math
import operator
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from html import escape
from typing import Any, Self, overload

import numpy as np
import pandas as pd
import xarray as xr

from .._calls import warn
from .._display import ROWS_SHOWN
from .._records import Record, flat_attrs, python_value
from .._samples.arrays import Array
from .._samples.pieces import Piece, load_together
from .._samples.places import Places
from .._samples.plan import PackedPlan, blocks_of, tables_in
from .._samples.read import is_encoded
from .._samples.stored import Access
from .._wire import decode
from .labels import data_array, saveable

# A random cut unpacks one block.
_BLOCK_ROWS = 16
_WINDOWS_NAMED = 5
_READ_AHEAD = 2
_MOST_SAMPLES_AHEAD = 25_000_000
_BATCH_SAMPLES = 2**22
_BATCH_CUTS = 64
_OWN_ATTRS = ("window", "whole", "fraction", "units")
_ATTRS_SHOWN = ("station", "channel", "tag", "data_type")


def _event_attrs(about: Record) -> Record:
    """A column of the catalogue gets the prefix `event_` if the cut has something of its name."""
    taken = {*_OWN_ATTRS, "time", *flat_attrs(about["attrs"]), *about.get("coords", ())}
    columns = flat_attrs(about["columns"])
    return {f"event_{name}" if name in taken else name: one for name, one in columns.items()}


def _window(about: Record) -> Record:
    ends = {end: python_value("time", about[end]) for end in ("start", "end")}
    return {"window": about["window"]} | ends


def window_attrs(about: Record) -> Record:
    own = {"window": about["window"], "whole": not about["partial"]}
    return saveable(_event_attrs(about) | own) | {"fraction": 1.0 * about["fraction"]}


def _labelled(piece: Piece, array: Array) -> xr.DataArray:
    return data_array(array, window_attrs(piece.about))


def _samples_in(piece: Piece) -> int:
    return math.prod(piece.sizes.values())


def _batches(pieces: Iterator[Piece]) -> Iterator[list[Piece]]:
    """Small cuts that Node decodes, such as miniSEED's channels, are read together."""
    batch: list[Piece] = []
    samples = 0
    for piece in pieces:
        batch.append(piece)
        samples += _samples_in(piece)
        is_full = samples >= _BATCH_SAMPLES or len(batch) == _BATCH_CUTS
        if is_full or not is_encoded(piece.members[0].stored):
            yield batch
            batch, samples = [], 0
    if batch:
        yield batch


class Cuts(Sequence[xr.DataArray]):
    """The cuts of `Selection.cuts`, by line and then in time order. Each is read when it is taken.

    It pickles with its whole plan, so a data loader's workers need no index.
    """

    def __init__(self, messages: Iterator[Any], fill: Any) -> None:
        """From the answer of `SpoolPlan.cuts`."""
        access = Access.of(next(messages))
        blocks: list[tuple[int, bytes]] = []
        is_last, is_empty, self._missing = [], [], []
        places: dict[str, Places] = {}
        for table in tables_in(messages, places):
            blocks += blocks_of(table, _BLOCK_ROWS)
            is_last += table["piece"].is_valid().to_pylist()
            is_empty += table["path"].is_null().to_pylist()
            for text in table["piece"].filter(table["path"].is_null()).to_pylist():
                about = decode(text.encode())
                row = _window(about) | flat_attrs(about["attrs"]) | _event_attrs(about)
                self._missing.append(row | _window(about))
        self._plan, self._fill = PackedPlan.of(blocks, access, places), fill
        edges = np.concatenate([[0], np.flatnonzero(is_last) + 1])
        rows = np.stack([edges[:-1], edges[1:]], axis=1)
        self._rows = rows[~np.array(is_empty, bool)[rows[:, 0]]]
        self._has_warned = False
        self._rest: Iterator[xr.DataArray] | None = None

    @property
    def missing(self) -> pd.DataFrame:
        """A row for each window in which a line has no data, with the line's attrs."""
        return pd.DataFrame(self._missing or {"window": [], "start": [], "end": []})

    def _warn_of_missing(self) -> None:
        if self._missing and not self._has_warned:
            self._has_warned = True
            ids = list(dict.fromkeys(row["window"] for row in self._missing))
            named = ", ".join(ids[:_WINDOWS_NAMED]) + ", …" * (len(ids) > _WINDOWS_NAMED)
            warn(
                f"A line had no data in {len(ids):,} of the windows: {named}. "
                "The cuts' `missing` lists them."
            )

    def _piece(self, position: int) -> Piece:
        return next(self._plan.sliced(*self._rows[position].tolist()).pieces())

    def _pieces(self) -> Iterator[Piece]:
        """Neighbours in the plan are taken in one pass, so that a block is unpacked only once."""
        jumps = np.flatnonzero(self._rows[1:, 0] != self._rows[:-1, 1]) + 1
        for rows in np.split(self._rows, jumps) if len(self) else ():
            yield from self._plan.sliced(int(rows[0, 0]), int(rows[-1, 1])).pieces()

    def to_pandas(self) -> pd.DataFrame:
        """A row for each cut, with its window, shape and attrs. No data file is opened."""
        return self._frame(len(self))

    def _frame(self, count: int) -> pd.DataFrame:
        rows = []
        for about in (self._piece(position).about for position in range(count)):
            own = {"shape": tuple(about["shape"]), "whole": not about["partial"]}
            own = _window(about) | own | {"fraction": 1.0 * about["fraction"]}
            rows.append(own | _event_attrs(about) | flat_attrs(about["attrs"]) | own)
        return pd.DataFrame(rows)

    def __len__(self) -> int:
        self._warn_of_missing()
        return len(self._rows)

    @overload
    def __getitem__(self, item: int) -> xr.DataArray: ...
    @overload
    def __getitem__(self, item: slice | Sequence[int] | np.ndarray[Any, Any]) -> Self: ...
    def __getitem__(self, item: Any) -> Any:
        """A cut for an int; more cuts for a slice, or for an array of ints or booleans."""
        self._warn_of_missing()
        if isinstance(item, slice) or np.ndim(item) > 0:
            picked = copy.copy(self)
            picked._rows = self._rows[item]
            return picked
        if not -len(self) <= operator.index(item) < len(self):
            raise IndexError(f"There are {len(self):,} cuts, so none has the index {item}.")
        piece = self._piece(int(item))
        return _labelled(piece, piece.load(self._fill))

    def __iter__(self) -> Iterator[xr.DataArray]:
        def cuts_of(pieces: list[Piece], arrays: Future[list[Array]]) -> Iterator[xr.DataArray]:
            if len(pieces) > 1 and arrays.exception():
                # The cuts before the one that fails are still given.
                return (_labelled(piece, piece.load(self._fill)) for piece in pieces)
            return map(_labelled, pieces, arrays.result())

        ahead: deque[tuple[list[Piece], Future[list[Array]]]] = deque()
        with ThreadPoolExecutor(_READ_AHEAD) as pool:
            for pieces in _batches(self._pieces()):
                ahead.append((pieces, pool.submit(load_together, pieces, self._fill)))
                is_small = _samples_in(pieces[-1]) <= _MOST_SAMPLES_AHEAD
                while len(ahead) > (_READ_AHEAD if is_small else 0):
                    yield from cuts_of(*ahead.popleft())
            while ahead:
                yield from cuts_of(*ahead.popleft())

    def __next__(self) -> xr.DataArray:
        self._rest = self._rest or iter(self)
        return next(self._rest)

    def __getstate__(self) -> dict[str, Any]:
        self._warn_of_missing()
        return self.__dict__ | {"_rest": None}

    def _preview(self) -> tuple[str, pd.DataFrame]:
        count, missing = len(self._rows), len({row["window"] for row in self._missing})
        title = f"{count:,} cut{'s' * (count != 1)}"
        title += f". A line has no data in {missing:,} of the windows." if missing else ""
        head = self._frame(min(count, ROWS_SHOWN))
        shown = ["window", "start", "shape", "whole", "fraction", *_ATTRS_SHOWN]
        return title, head[[name for name in shown if name in head]]

    def __repr__(self) -> str:
        title, head = self._preview()
        return title if head.empty else f"{title}\n{head.to_string(na_rep='')}"

    def _repr_html_(self) -> str:
        title, head = self._preview()
        table = "" if head.empty else head.to_html(na_rep="")
        return f"<div><p><strong>{escape(title)}</strong></p>{table}</div>"
