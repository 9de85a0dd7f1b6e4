"""SEG-Y through segyio: a trace for each channel, and beside each file a table of its traces."""

import struct
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import segyio
from numpy.typing import NDArray
from segyio import BinField, TraceField

from .channels import channel_rows, write_table
from .excerpt import Excerpt, Run
from .writer import Writer

_FORMAT_CODES = {"i1": 8, "i2": 3, "i4": 2, "f4": 5, "f8": 6}
_INT16_MAX, _UINT16_MAX, _INT32_MAX = 2**15 - 1, 2**16 - 1, 2**31 - 1
_UTC, _METRES, _LENGTH, _ARC_SECONDS = 4, 1, 1, 2
_CARDS, _CARD_WIDTH = 40, 76
# Revision 2's fields that segyio has no name for.
_PRECISE_INTERVAL_AT, _BYTE_ORDER_AT, _BYTE_ORDER = 3272, 3296, 0x01020304
# Closer channels than this are read back as if the field held metres.
_LEAST_STEP_MM = 100

Fields = dict[int, Any]
"""For each field of the trace headers, one value or one for each trace."""


def _scaled(excerpt: Excerpt, name: str, factor: float) -> NDArray[Any] | None:
    """A channel with no value gets 0, as SEG-Y has it."""
    coord = excerpt.labels.get(name)
    if coord is None or coord.summary["kind"] != "numeric":
        return None
    values = np.round(np.nan_to_num(coord.typed_values().astype(float)) * factor)
    return values if np.abs(values).max() <= _INT32_MAX else None


def _positions(excerpt: Excerpt) -> tuple[Fields, list[str]]:
    """With the cards that explain them."""
    fields: Fields = {}
    cards = []
    for names, factor, scalar, units, meaning in (
        (("longitude", "latitude"), 3_600_000, -1000, _ARC_SECONDS, "WGS84 arc seconds"),
        (("x", "y"), 100, -100, _LENGTH, "the survey's x and y"),
    ):
        x, y = (_scaled(excerpt, name, factor) for name in names)
        if x is not None and y is not None and not fields:
            fields = {TraceField.GroupX: x, TraceField.GroupY: y}
            fields |= {TraceField.SourceGroupScalar: scalar, TraceField.CoordinateUnits: units}
            cards.append(f"Receiver position (81-88): {meaning}, or 0 if unknown")
    ground, depth = (_scaled(excerpt, name, 100) for name in ("elevation", "depth"))
    if ground is not None or depth is not None:
        height = (0 if ground is None else ground) - (0 if depth is None else depth)
        fields |= {TraceField.ReceiverGroupElevation: height, TraceField.ElevationScalar: -100}
        cards.append(f"Receiver elevation (41-44): above {'ground' if ground is None else 'datum'}")
    distance = _scaled(excerpt, "distance", 1000)
    if distance is not None and excerpt.labels["distance"].summary.get("units") == "m":
        fields[TraceField.UnassignedInt1] = distance
        steps = np.diff(distance)
        is_even = steps.size > 0 and np.ptp(steps) <= 1 and abs(steps).min() >= _LEAST_STEP_MM
        # Silixa's name for the field, which readers take to mean evenly spaced.
        cards.append(f"{'FIBREDIST' if is_even else 'Bytes '}(233-236): along the fibre, in mm")
    return fields, cards


def _text_header(cards: list[str], revision: int) -> bytes:
    lines = [line for card in cards for line in textwrap.wrap(card, _CARD_WIDTH)][: _CARDS - 2]
    lines += [""] * (_CARDS - 2 - len(lines))
    lines += ["SEG-Y_REV2.0" if revision == 2 else "SEG Y REV1", "END TEXTUAL HEADER"]
    text = "".join(f"C{number:2} {line:{_CARD_WIDTH}}" for number, line in enumerate(lines, 1))
    return text.encode("ascii", "replace")


class SegyWriter(Writer):
    extensions = ("sgy", "csv")

    def files_of(self, excerpt: Excerpt) -> Iterator[tuple[Excerpt, int]]:
        for run in excerpt.runs("SEG-Y", steps=0.5):
            own = replace(excerpt, rows=run.rows, run=run)
            own.check_length("SEG-Y")
            yield own, run.first

    def _start(self, excerpt: Excerpt, first: int) -> tuple[Fields, str]:
        if not excerpt.is_dated:
            delay, rest = divmod(first, 10**6)
            if rest or abs(delay) > _INT16_MAX:
                raise excerpt.refusal(
                    f'SEG-Y cannot hold its start at {first / 1e9} s. Use "netcdf"'
                )
            return {TraceField.DelayRecordingTime: delay}, f"First sample at {delay} ms"
        if first % 10**9:
            self.losses["start"] = (
                "SEG-Y's trace headers hold whole seconds. The exact start is in the text header "
                "and in the table beside each file, which most programs do not read."
            )
        time = pd.Timestamp(first)
        fields = {
            TraceField.YearDataRecorded: time.year,
            TraceField.DayOfYear: time.day_of_year,
            TraceField.HourOfDay: time.hour,
            TraceField.MinuteOfHour: time.minute,
            TraceField.SecondOfMinute: time.second,
            TraceField.TimeBaseCode: _UTC,
        }
        stamp = str(np.datetime64(first, "ns")).replace("T", " ")
        return fields, f"UTC timestamp of first sample: {stamp}"

    def _needs_revision_2(self, run: Run, dtype: np.dtype[Any]) -> bool:
        microseconds = run.spacing / 1000
        is_plain = abs(microseconds - round(microseconds)) < 1e-9 and microseconds <= _INT16_MAX
        beyond = {
            f"an interval of {microseconds:.12g} µs": not is_plain,
            f"traces of over {_INT16_MAX:,} samples": len(run.rows) > _INT16_MAX,
            "64-bit samples": dtype.itemsize == 8,
        }
        for kind, (what, applies) in enumerate(beyond.items()):
            if applies:
                self.losses[f"revision {kind}"] = (
                    f"Only revision 2 of SEG-Y holds {what}, which some programs misread."
                )
        return any(beyond.values())

    def write(self, excerpt: Excerpt, path: Path) -> None:
        run = excerpt.run
        assert run is not None
        if run.moved > 2:
            self.losses["moved"] = (
                "A SEG-Y trace is even, so the jitter between source files has moved some samples, "
                "by up to half a step."
            )
        dtype = excerpt.dtype_among("SEG-Y", *_FORMAT_CODES)
        revision = 2 if self._needs_revision_2(run, dtype) else 1
        interval, samples = (
            number if number <= _UINT16_MAX else 0
            for number in (round(run.spacing / 1000), len(run.rows))
        )
        start, start_card = self._start(excerpt, run.first)
        positions, position_cards = _positions(excerpt)
        numbers = np.arange(1, excerpt.channels + 1)
        fields = start | positions
        fields |= dict.fromkeys((TraceField.TRACE_SEQUENCE_LINE, TraceField.TraceNumber), numbers)
        fields |= {TraceField.TRACE_SEQUENCE_FILE: numbers, TraceField.FieldRecord: 1}
        fields |= {TraceField.TRACE_SAMPLE_COUNT: samples, TraceField.TraceIdentificationCode: 1}
        fields |= {TraceField.TRACE_SAMPLE_INTERVAL: interval}
        columns = {
            key: np.broadcast_to(one, numbers.shape).astype(int) for key, one in fields.items()
        }
        cards = ["Fibre-optic sensing data, exported by Spoolhouse", start_card]
        cards += [f"Sampling rate: {1e9 / run.spacing:.12g} Hz", *position_cards]
        stated = {"Line": excerpt.line, "Event": excerpt.piece.about.get("window")}
        stated |= {name: excerpt.attrs.get(name) for name in ("data_units", "gauge_length")}
        cards += [f"{name}: {value}" for name, value in stated.items() if value]

        spec = segyio.spec()
        spec.format, spec.tracecount = _FORMAT_CODES[dtype.str[1:]], excerpt.channels
        spec.samples = np.arange(len(run.rows), dtype="i4")
        with segyio.create(path, spec) as file:
            file.text[0] = _text_header(cards, revision)
            file.bin.update(
                {
                    BinField.Traces: excerpt.channels * (excerpt.channels <= _INT16_MAX),
                    BinField.AuxTraces: 0,
                    **dict.fromkeys((BinField.Interval, BinField.IntervalOriginal), interval),
                    **dict.fromkeys((BinField.Samples, BinField.SamplesOriginal), samples),
                    BinField.MeasurementSystem: _METRES,
                    BinField.SEGYRevision: revision,
                    BinField.TraceFlag: 1,
                }
            )
            for at, portions in enumerate(excerpt.traces(dtype, path.parent)):
                file.header[at] = {key: int(column[at]) for key, column in columns.items()}
                file.trace[at] = np.concatenate(list(portions))
            # Closing does not report a full disk.
            file.flush()
        if revision == 2:
            with path.open("r+b") as raw:
                raw.seek(_PRECISE_INTERVAL_AT)
                raw.write(struct.pack(">d", run.spacing / 1000))
                raw.seek(_BYTE_ORDER_AT)
                raw.write(struct.pack(">I", _BYTE_ORDER))

        first = f"{np.datetime64(run.first, 'ns')}Z" if excerpt.is_dated else str(run.first / 1e9)
        timing = {"start": first, "sampling_rate": f"{1e9 / run.spacing:.12g}"}
        rows = enumerate(channel_rows(excerpt, ["trace", *timing]), 1)
        table = [{"trace": str(number)} | row | timing for number, row in rows]
        write_table(table, path.with_suffix(".csv"))
