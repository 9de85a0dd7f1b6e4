"""Catalogues of events, as Node takes them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .._uploads import as_base64, as_file
from .._values import Rows, is_number, plain, time_ns
from ..errors import InvalidInputError

_MOST_IN_A_CALL = 1000
_BOOL = bool | np.bool_


def _of_obspy(event: Any) -> dict[str, Any]:
    origin = event.preferred_origin() or next(iter(event.origins), None)
    magnitude = event.preferred_magnitude() or next(iter(event.magnitudes), None)
    if origin is None:
        raise InvalidInputError(f"The event {event.resource_id} has no origin, and so no time.")
    return {
        "id": str(event.resource_id),
        **{name: origin[name] for name in ("time", "latitude", "longitude", "depth")},
        "magnitude": None if magnitude is None else magnitude.mag,
        "magnitude_type": None if magnitude is None else magnitude.magnitude_type,
    }


def _row(event: Any) -> Mapping[str, Any]:
    if hasattr(event, "preferred_origin"):
        return _of_obspy(event)
    if isinstance(event, Mapping):
        return event
    if hasattr(event, "_asdict"):
        return dict(event._asdict())
    if isinstance(event, str) or time_ns(event) is not None:
        return {"time": event}
    raise InvalidInputError(f'An event is a dict such as {{"time": "2024-01-31"}}, not {event!r}.')


def _column(cells: list[Any]) -> pa.Array:
    """Values of mixed types go as text."""
    cells = [None if np.ndim(cell) == 0 and pd.isna(cell) else cell for cell in cells]
    given = [cell for cell in cells if cell is not None]
    if given and all(time_ns(one) is not None for one in given):
        return pa.array([time_ns(cell) for cell in cells], pa.timestamp("ns"))
    if given and (all(map(is_number, given)) or all(isinstance(one, _BOOL) for one in given)):
        # An int of more than 64 bits goes as text.
        with suppress(OverflowError, pa.ArrowInvalid):
            return pa.array([plain(cell) for cell in cells])
    return pa.array([None if cell is None else str(plain(cell)) for cell in cells], pa.string())


def _as_table(events: Rows) -> Rows:
    """Dicts, a frame's rows, times, and ObsPy's events become a table."""
    if isinstance(events, pd.Series):
        is_row = all(isinstance(label, str) for label in events.index)
        events = events.to_dict() if is_row else list(events)
    if isinstance(events, Mapping) and events and all(np.ndim(one) for one in events.values()):
        events = [dict(zip(events, row, strict=True)) for row in zip(*events.values(), strict=True)]
    if isinstance(events, str | os.PathLike | pd.DataFrame) or hasattr(
        events, "__arrow_c_stream__"
    ):
        return events
    is_one = isinstance(events, Mapping) or hasattr(events, "preferred_origin")
    rows = [
        _row(event) for event in ([events] if is_one or time_ns(events) is not None else events)
    ]
    names = dict.fromkeys(name for row in rows for name in row) or ["time"]
    return pa.table({str(name): _column([row.get(name) for row in rows]) for name in names})


@contextmanager
def as_catalogue(events: Rows) -> Iterator[Any]:
    """A `Catalogue` of src/api/spool-plan.ts."""
    table = _as_table(events)
    if isinstance(table, pd.DataFrame | pa.Table) and len(table) <= _MOST_IN_A_CALL:
        yield {"arrow": as_base64(table)}
    else:
        with as_file(table) as path:
            yield path
