"""Frames and records go to Node as temporary files, which it reads as it does any user's."""

import base64
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ._values import Rows, duration_ns, place, plain, time_ns, typed
from .errors import InvalidInputError

_BATCH_ROWS = 65_536


def _exact(value: Any) -> Any:
    """As patch records spell values in JSON, where only text holds 64 bits."""
    if isinstance(value, Mapping):
        return {key: _exact(item) for key, item in value.items()}
    if (nanoseconds := duration_ns(value)) is not None:
        return str(nanoseconds)
    if (nanoseconds := time_ns(value)) is not None:
        return plain(value)
    value = plain(value)
    if isinstance(value, float) and not abs(value) < float("inf"):
        return json.dumps(value)
    return str(value) if isinstance(value, int) and abs(value) >= 2**53 else value


def _attr(value: Any) -> Any:
    attr = typed(value)
    if isinstance(attr, int) and not isinstance(attr, bool):
        return {"kind": "int", "value": str(attr)}
    is_temporal = attr is not value and (time_ns(value), duration_ns(value)) != (None, None)
    return {**attr, "value": value} if is_temporal else attr


def _write_records(records: Iterable[Any], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for record in records:
            if isinstance(record, Mapping) and isinstance(record.get("attrs"), Mapping):
                attrs = {name: _attr(value) for name, value in record["attrs"].items()}
                record = {**record, "attrs": attrs}
            if isinstance(record, Mapping) and isinstance(record.get("source_path"), os.PathLike):
                record = {**record, "source_path": os.fspath(record["source_path"])}
            if isinstance(record, Mapping) and (mtime := time_ns(record.get("mtime_ns"))):
                record = {**record, "mtime_ns": mtime}
            file.write(json.dumps(_exact(record)) + "\n")


def _write_table(rows: Any, sink: str | pa.BufferOutputStream) -> None:
    if isinstance(rows, pd.DataFrame):
        # An index with a name holds data, and one without only numbers the rows.
        is_named = any(name is not None for name in rows.index.names)
        rows = pa.Table.from_pandas(rows, preserve_index=is_named)
    reader = pa.RecordBatchReader.from_stream(rows)
    with pa.ipc.new_stream(sink, reader.schema) as writer:
        for batch in reader:
            writer.write_table(pa.Table.from_batches([batch]), max_chunksize=_BATCH_ROWS)


@contextmanager
def _converting(name: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InvalidInputError(f"Cannot read {name}: {error}") from error


def as_base64(table: pd.DataFrame | pa.Table) -> str:
    """An Arrow stream, for a table that is short enough to travel in the call itself."""
    sink = pa.BufferOutputStream()
    with _converting("the table"):
        _write_table(table, sink)
    return base64.b64encode(sink.getvalue()).decode()


@contextmanager
def as_file(rows: Rows) -> Iterator[str]:
    if isinstance(rows, str | os.PathLike):
        yield place(rows)
        return
    is_table = isinstance(rows, pd.DataFrame) or hasattr(rows, "__arrow_c_stream__")
    name = "the table" if is_table else "the records"
    with tempfile.TemporaryDirectory(prefix="spoolhouse-") as folder:
        path = Path(folder, "rows.arrow" if is_table else "rows.jsonl")
        with _converting(name):
            if is_table:
                _write_table(rows, str(path))
            else:
                _write_records([rows] if isinstance(rows, Mapping) else rows, path)
        try:
            yield str(path)
        except InvalidInputError as error:
            raise InvalidInputError(str(error).replace(str(path), name)) from None
