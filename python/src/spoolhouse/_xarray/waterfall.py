"""A `Waterfall` of src/overview/pictures/waterfall.ts, as xarray takes it."""

from typing import Any

import numpy as np
import xarray as xr

_MEASURES = {"samples": "", "std": "standard deviation of ", "mean": "mean "}


def waterfall_array(about: dict[str, Any], content: bytes) -> xr.DataArray:
    columns, rows, dim = about["columns"], about["rows"], about["dim"]
    start, step = int(about["start"]), int(about["step"])
    pending = np.zeros(columns, bool)
    for span in about["pending"]:
        first, last = (
            (int(time) - start) // step for time in (span["start"], int(span["end"]) - 1)
        )
        pending[max(first, 0) : max(last + 1, 0)] = True
    edges = np.linspace(about["dim_start"], about["dim_end"], rows + 1)
    units = {"units": about["dim_units"]} if about["dim_units"] else {}
    coords = {
        "time": (start + step * np.arange(columns, dtype=np.int64)).view("datetime64[ns]"),
        dim: (dim, (edges[:-1] + edges[1:]) / 2, units),
        "pending": ("time", pending),
    }
    kind = about["data_type"] or "value"
    attrs = {name: about[name] for name in ("lane", "statistic", "level", "units", "data_type")}
    attrs["long_name"] = _MEASURES[about["statistic"]] + kind.replace("_", " ")
    return xr.DataArray(
        np.frombuffer(content, "<f4").reshape(columns, rows).copy(),
        coords,
        ("time", dim),
        about["statistic"],
        {name: value for name, value in attrs.items() if value is not None},
    )
