"""StationXML, from the table of channels."""

from collections import defaultdict
from typing import Any

from obspy import UTCDateTime
from obspy.core.inventory import (
    Channel,
    Comment,
    InstrumentSensitivity,
    Inventory,
    Network,
    Response,
    Station,
)

from .._node import VERSION
from .channels import Row
from .seed_ids import OWN_COLUMNS

_IN_FIELDS = {*OWN_COLUMNS, "latitude", "longitude", "elevation", "depth", "azimuth", "dip"}


def is_placed(row: Row) -> bool:
    return "latitude" in row and "longitude" in row


def _place(row: Row) -> dict[str, Any]:
    """The elevation is that of the ground."""
    return {name: float(row.get(name, 0)) for name in ("latitude", "longitude", "elevation")}


def _channel(row: Row) -> Channel:
    _, _, location, code = row["seed_id"].split(".")
    place, depth = _place(row), float(row.get("depth", 0))
    notes = [f"{name}: {text}" for name, text in row.items() if name not in _IN_FIELDS]
    # The schema demands both.
    notes += [
        f"{name}: unknown, written as 0" for name in ("elevation", "depth") if name not in row
    ]
    units = row.get("data_units")
    # The samples are in these units already, so a sensitivity of 1 only names them.
    sensitivity = units and InstrumentSensitivity(1.0, 0.0, units, units)
    return Channel(
        code,
        location,
        **place | {"elevation": place["elevation"] - depth},
        depth=depth,
        azimuth=float(row["azimuth"]) % 360 if "azimuth" in row else None,
        dip=float(row["dip"]) if "dip" in row else None,
        sample_rate=float(row["sampling_rate"]),
        start_date=UTCDateTime(row["start"]),
        end_date=UTCDateTime(row["end"]),
        comments=[Comment("".join(filter(str.isprintable, "; ".join(notes))))],
        response=Response(instrument_sensitivity=sensitivity) if units else None,
    )


def inventory_of(rows: list[Row]) -> Inventory:
    """Lines share station codes but not places, so each channel is a station of its own."""
    stations = defaultdict(list)
    for row in rows:
        network, code, _, _ = row["seed_id"].split(".")
        channel = _channel(row)
        dates = {"start_date": channel.start_date, "end_date": channel.end_date}
        stations[network].append(Station(code, **_place(row), channels=[channel], **dates))
    networks = [Network(code, own) for code, own in stations.items()]
    return Inventory(networks, source="", module=f"Spoolhouse {VERSION}", module_uri=None)
