"""Catalogues of events that are neither a file nor a table."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._values import Rows, time_ns
from ..errors import InvalidInputError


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
    raise InvalidInputError(f'An event is a dict such as {{"time": "2024-01-31"}}, not {event!r}.')


def _column(cells: list[Any]) -> list[Any]:
    """Times go as text, since they may be of several types, and so do any other mixed values."""
    times = [None if cell is pd.NaT else time_ns(cell) for cell in cells]
    texts = [f"{np.datetime64(int(ns), 'ns')}Z" if ns is not None else None for ns in times]
    values = [text or cell for text, cell in zip(texts, cells, strict=True)]
    is_plain = all(isinstance(one, int | float | np.number | None) for one in values)
    return values if is_plain else [None if one is None else str(one) for one in values]


def as_table(events: Rows) -> Rows:
    """Dicts, and ObsPy's events, become a frame."""
    if isinstance(events, str | os.PathLike | pd.DataFrame) or hasattr(
        events, "__arrow_c_stream__"
    ):
        return events
    is_one = isinstance(events, Mapping) or hasattr(events, "preferred_origin")
    rows = [_row(event) for event in ([events] if is_one else events)]
    names = dict.fromkeys(name for row in rows for name in row) or ["time"]
    return pd.DataFrame({name: _column([row.get(name) for row in rows]) for name in names})
