"""Patch records, with NumPy's times and durations in the place of nanoseconds."""

from typing import Any

import numpy as np

Record = dict[str, Any]


def python_value(kind: str, value: Any) -> Any:
    if value is None:
        return None
    if kind not in ("time", "duration"):
        return int(value) if kind == "int" else float(value) if kind == "float" else value
    return (np.datetime64 if kind == "time" else np.timedelta64)(int(value), "ns")


def python_attr(attr: Any) -> Any:
    """Units and quantities have no plain form, so they keep the record's."""
    is_plain = isinstance(attr, dict) and attr["kind"] not in ("unit", "quantity")
    return python_value(attr["kind"], attr["value"]) if is_plain else attr


def flat_attrs(attrs: Record) -> Record:
    """A quantity becomes a number, with its units under `NAME_units`."""
    flat = {}
    for name, attr in attrs.items():
        value = python_attr(attr)
        flat[name] = value["value"] if isinstance(value, dict) else value
        if isinstance(value, dict) and "units" in value:
            flat[f"{name}_units"] = value["units"]
    return flat


def python_coord(coord: Record) -> Record:
    kind = "float" if coord["kind"] == "numeric" else coord["kind"]
    kinds = {"min": kind, "max": kind, "step": "duration" if kind == "time" else kind}
    return coord | {key: python_value(kinds[key], coord[key]) for key in kinds.keys() & coord}


def python_record(record: Record) -> Record:
    times = {key: python_value("time", record[key]) for key in record.keys() & {"mtime_ns"}}
    attrs = {name: python_attr(attr) for name, attr in record["attrs"].items()}
    coords = {name: python_coord(coord) for name, coord in record["coords"].items()}
    return record | times | {"attrs": attrs, "coords": coords}
