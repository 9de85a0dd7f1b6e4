"""A spool's contents, in DASCore's columns."""

import json
from collections.abc import Iterable
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._calls import to_frame
from .._records import Record, flat_attrs, python_coord
from .._samples.pieces import Piece

FIELDS = {
    "source_path": "path",
    "source_format": "file_format",
    "format_version": "file_version",
    "source_patch_id": "source_patch_id",
    "dims": "dims",
}
# DASCore always has these, as empty text if need be.
_TEXT = [
    *FIELDS.values(),
    *("network", "station", "tag", "data_type", "data_category", "instrument_id"),
]
_ENDS = {
    "time_min": "datetime64[ns]",
    "time_max": "datetime64[ns]",
    "time_step": "timedelta64[ns]",
    "distance_min": "float64",
    "distance_max": "float64",
    "distance_step": "float64",
}
_COORD_FIELDS = ("min", "max", "step")

IDENTITY = ["path", "file_format", "file_version", "source_patch_id"]


def _in_order(frame: pd.DataFrame) -> pd.DataFrame:
    for name in _TEXT:
        if name not in frame:
            frame[name] = pd.Series("", index=frame.index, dtype=str)
        elif frame[name].hasnans:
            frame[name] = frame[name].fillna("")
    for name, dtype in _ENDS.items():
        if name not in frame:
            frame[name] = pd.Series(index=frame.index, dtype=dtype)
    first = [*_TEXT, *_ENDS]
    return frame[first + sorted(set(frame.columns) - set(first))]


def _name_of(field: pa.Field) -> str | None:
    """The index names a column by its key where kinds clash. DASCore has one column for all."""
    key = (field.metadata or {}).get(b"spoolhouse.key", b"").decode()
    scope, *terms = key.split(":")
    if scope == "coord":
        name = f"{terms[0]}_{terms[-1]}" if field.name == key else field.name
        return name if terms[-1] in _COORD_FIELDS else None
    if scope == "attr":
        return "_".join([terms[0], *terms[2:]]) if field.name == key else str(field.name)
    return FIELDS.get(key) if key else str(field.name)


def _joined_dims(column: pa.ChunkedArray) -> pa.ChunkedArray:
    lists = column.unique().drop_null()
    texts = pa.array([",".join(json.loads(text)) for text in lists.to_pylist()], pa.string())
    return texts.take(pc.index_in(column, lists))


def of_table(table: pa.Table) -> pd.DataFrame:
    """From the index's flat table."""
    columns: dict[str, Any] = {}
    others: list[tuple[str, Any]] = []
    for field, column in zip(table.schema, table.columns, strict=True):
        name = _name_of(field)
        if name is None or column.null_count == len(column):
            continue
        if name in columns:
            others.append((name, column))
        else:
            columns[name] = _joined_dims(column) if name == "dims" else column
    frame = to_frame(pa.table(columns))
    for name, column in others:
        other = to_frame(pa.table({name: column}))[name].astype(object)
        frame[name] = frame[name].astype(object).where(frame[name].notna(), other)
    return _in_order(frame)


def _row(record: Record) -> Record:
    row = flat_attrs(record["attrs"])
    for name, coord in record["coords"].items():
        ends = python_coord(coord)
        row |= {f"{name}_{field}": ends.get(field) for field in _COORD_FIELDS}
    row |= {shown: record.get(name) for name, shown in FIELDS.items()}
    row["dims"] = ",".join(row["dims"] or ())
    return {name: value for name, value in row.items() if value is not None}


def of_pieces(pieces: Iterable[Piece]) -> pd.DataFrame:
    rows = [_row(piece.members[0].stored.record | piece.about) for piece in pieces]
    columns = {}
    for name in {name for row in rows for name in row}:
        cells = [row.get(name) for row in rows]
        # As in `to_frame`, ints with a missing value must not become floats.
        has_holes = {type(cell) for cell in cells} in ({int, type(None)}, {bool, type(None)})
        columns[name] = pd.Series(pd.array(cells) if has_holes else cells)
    return _in_order(pd.DataFrame(columns))
