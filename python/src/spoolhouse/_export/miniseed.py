"""miniSEED through ObsPy, with a table of its ids and their StationXML."""

import io
import itertools
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from numpy.typing import NDArray
from obspy import Stream, Trace, UTCDateTime

from .channels import write_table
from .excerpt import Excerpt, Run
from .folder import refuse_existing
from .seed_ids import SeedIds
from .stationxml import inventory_of, is_placed
from .writer import Writer

TABLE, STATIONS = "channels.csv", "stations.xml"
_CODES = ("network", "station", "location", "channel")
_RESOLUTION_NS = 1000
_BATCH_BYTES = 4 * 2**20


def _traces(id: str, portions: Iterator[NDArray[Any]], runs: list[Run]) -> Iterator[Trace]:
    codes, row = dict(zip(_CODES, id.split("."), strict=True)), 0
    for portion in portions:
        for run in runs:
            start, stop = max(run.rows.start, row), min(run.rows.stop, row + len(portion))
            if start < stop:
                first = UTCDateTime(ns=round(run.time_of(start), -3))
                timing = {"starttime": first, "sampling_rate": 1e9 / run.spacing}
                yield Trace(portion[start - row : stop - row], codes | timing)
        row += len(portion)


def _write(traces: Iterator[Trace], file: BinaryIO, **how: Any) -> None:
    """In batches, since each call of ObsPy's writer is slow to start."""
    batch, size = [], 0
    for trace in itertools.chain(traces, [None]):
        if trace is not None:
            batch.append(trace)
            size += trace.data.nbytes
        if batch and (trace is None or size >= _BATCH_BYTES):
            # ObsPy writes from a callback, in which the error of a full disk would be lost.
            Stream(batch).write(records := io.BytesIO(), "MSEED", **how)
            file.write(records.getbuffer())
            batch, size = [], 0


class MiniseedWriter(Writer):
    extensions = ("mseed",)

    def __init__(self, network: str | None) -> None:
        super().__init__()
        self._ids = SeedIds(network)

    def files_of(self, excerpt: Excerpt) -> Iterator[tuple[Excerpt, int]]:
        if not excerpt.is_dated:
            raise excerpt.refusal('miniSEED needs dates, and its times are relative. Use "netcdf"')
        yield excerpt, excerpt.runs("miniSEED")[0].first

    def start(self, out: Path, names: Collection[str]) -> None:
        self._out = out
        if not (out / TABLE).is_file():
            refuse_existing(out, [TABLE, STATIONS], overwrite=False)
            return
        self._ids.resume(out / TABLE)
        earlier = {path.name for path in out.glob("*.mseed")}
        # If every earlier file is being replaced, its ids are free again.
        if earlier and earlier <= set(names):
            self._ids.forget()

    def write(self, excerpt: Excerpt, path: Path) -> None:
        runs = excerpt.runs("miniSEED", nanoseconds=_RESOLUTION_NS / 2)
        dtype = excerpt.dtype_among("miniSEED", "i4", "f4", "f8")
        ids = self._ids.assign(excerpt, 1e9 / runs[0].spacing, runs[0].first, runs[-1].last)
        # Steim-2 holds differences of only 30 bits.
        is_narrow = dtype.kind == "i" and excerpt.dtype.itemsize <= 2
        encoding = "STEIM2" if is_narrow else dtype.name.upper()
        traces = (
            trace
            for id, portions in zip(ids, excerpt.traces(dtype, path.parent), strict=True)
            for trace in _traces(id, portions, runs)
        )
        with path.open("wb") as file:
            _write(
                traces, file, encoding=encoding, reclen=4096 if len(excerpt.rows) > 4096 else 512
            )
        for run in runs:
            self._note_losses(run)

    def _note_losses(self, run: Run) -> None:
        if run.first % _RESOLUTION_NS or run.moved > 2:
            self.losses["start"] = "miniSEED holds whole microseconds, so starts were rounded."
        rate = 1e9 / run.spacing
        is_plain = any(abs(number - round(number)) < 1e-9 for number in (rate * 10, 1 / rate))
        if not is_plain:
            self.losses["rate"] = (
                f"miniSEED holds about 7 digits of a rate such as {rate:.12g} Hz. "
                "Each record has its own start, so the error does not add up in the file."
            )

    def finish(self, folder: Path) -> None:
        rows = [self._ids.rows[id] for id in sorted(self._ids.rows, key=_by_location)]
        write_table(rows, folder / TABLE)
        placed = [row for row in rows if is_placed(row)]
        if placed or (self._out / STATIONS).exists():
            with (folder / STATIONS).open("wb") as file:
                inventory_of(placed).write(file, "STATIONXML")
        if 0 < len(placed) < len(rows):
            self.losses["positions"] = (
                f"{STATIONS} leaves out the {len(rows) - len(placed):,} of {len(rows):,} channels "
                f"that have no latitude and longitude. {TABLE} has them all."
            )


def _by_location(id: str) -> tuple[str, ...]:
    network, station, location, channel = id.split(".")
    return network, location, channel, station
