"""Gives each channel a SEED id, which then means that one channel in all of a folder's files."""

import itertools
import math
import re
import string
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..errors import InvalidInputError
from .channels import SHARED_COLUMNS, Row, channel_rows, read_table
from .excerpt import Excerpt

SEED_ID = re.compile(r"[A-Z0-9]{1,2}\.[A-Z0-9]{1,5}\.[A-Z0-9]{0,2}\.[A-Z0-9]{3}")
OWN_COLUMNS = ("seed_id", "start", "end", "sampling_rate")

# The FDSN's band codes, with the lowest rate of each.
_BANDS = {"J": 5000, "F": 1000, "C": 250, "H": 80, "B": 10, "M": 1.01, "L": 0.5, "V": 0.1}
_BANDS |= {"U": 1e-2, "W": 1e-3, "R": 1e-4, "P": 1e-5, "T": 1e-6, "Q": 0}
_LOCATIONS = sorted(
    map("".join, itertools.product(string.digits + string.ascii_uppercase, repeat=2)),
    key=lambda code: not code.isdigit(),
)
_SOURCE_CODES = ("network", "station", "location", "seed_channel")
_MOST_STATIONS = 100_000
_RATE_TOLERANCE = 1e-4


def _numbers(excerpt: Excerpt) -> list[int]:
    """Each channel's number on the fibre, whichever other channels were selected."""
    first, dim = excerpt.piece.members[0], excerpt.across
    if dim is None:
        return [0]
    own, axis = excerpt.labels.get("channel"), first.axes.get(dim)
    if own and own.is_int:
        numbers = own.typed_values()
    elif axis and axis.step and excerpt.labels[dim].summary["kind"] == "numeric":
        # Channels lie at whole or half steps, and this is far from both.
        numbers = np.floor(excerpt.labels[dim].typed_values() / abs(axis.step) + 0.25)
    else:
        numbers = np.concatenate([np.arange(kept.start, kept.stop) for kept in first.along(dim)])
    is_usable = len(np.unique(numbers)) == excerpt.channels
    if is_usable and -_MOST_STATIONS // 10 < numbers.min() <= numbers.max() < _MOST_STATIONS:
        return [int(number) for number in numbers]
    if excerpt.channels > _MOST_STATIONS:
        raise excerpt.refusal(f"miniSEED can number {_MOST_STATIONS:,} channels. Select fewer")
    return list(range(excerpt.channels))


def _settings(row: Row) -> list[str]:
    return [row.get(name, "") for name in SHARED_COLUMNS]


class SeedIds:
    def __init__(self, network: str | None) -> None:
        if network is not None and not re.fullmatch(r"[A-Z0-9]{1,2}", str(network)):
            raise InvalidInputError(f"A network is one or two capitals or digits, not {network!r}.")
        self._network = network
        self.rows: dict[str, Row] = {}
        self._settings: dict[str, list[str]] = {}
        """By location code."""
        self._lines: dict[str, int] = {}
        """Lines of one export may have the same name, but never share a location code."""

    def resume(self, table: Path) -> None:
        """Keeps the ids of an earlier export."""
        for number, row in enumerate(read_table(table), 2):
            try:
                float(row["sampling_rate"])
                times = [np.datetime64(row[end].removesuffix("Z")) for end in ("start", "end")]
                is_sound = bool(SEED_ID.fullmatch(row["seed_id"]) and times[0] <= times[1])
            except (KeyError, ValueError):
                is_sound = False
            if not is_sound:
                raise InvalidInputError(
                    f"Line {number} of {table} is not as an export wrote it. Give another folder."
                )
            self._add(row)

    def forget(self) -> None:
        self.rows, self._settings = {}, {}

    def _add(self, row: Row) -> Row:
        self._settings.setdefault(row["seed_id"].split(".")[2], _settings(row))
        return self.rows.setdefault(row["seed_id"], row)

    def _candidates(
        self, excerpt: Excerpt, rate: float, settings: list[str]
    ) -> Iterator[list[str]]:
        if all(code in excerpt.labels for code in ("station", "seed_channel")):
            codes = [
                excerpt.labels[code].typed_values().tolist()
                if code in excerpt.labels
                else [""] * excerpt.channels
                for code in _SOURCE_CODES
            ]
            own = [
                ".".join([self._network or network, *rest])
                for network, *rest in zip(*codes, strict=True)
            ]
            if all(map(SEED_ID.fullmatch, own)) and len(set(own)) == len(own):
                yield own
        stated = str(excerpt.attrs.get("network", "")).upper()
        network = self._network or (stated if re.fullmatch(r"[A-Z0-9]{1,2}", stated) else "XX")
        band = next(code for code, least in _BANDS.items() if float(f"{rate:.4g}") >= least)
        instrument = "K" if excerpt.attrs.get("data_type") == "temperature" else "S"
        stations = [f"{number:05}".replace("-", "M") for number in _numbers(excerpt)]
        line = excerpt.piece.about["line"]
        for location in _LOCATIONS:
            is_alike = self._settings.get(location, settings) == settings
            if is_alike and self._lines.get(location, line) == line:
                yield [f"{network}.{one}.{location}.{band}{instrument}F" for one in stations]

    def _agrees(self, id: str, row: Row, rate: float) -> bool:
        known = self.rows.get(id)
        return known is None or (
            {name: text for name, text in known.items() if name not in OWN_COLUMNS} == row
            and math.isclose(float(known["sampling_rate"]), rate, rel_tol=_RATE_TOLERANCE)
        )

    def assign(self, excerpt: Excerpt, rate: float, first: int, last: int) -> list[str]:
        """A change of rate, spacing, units or position gives a line another location code."""
        rows = channel_rows(excerpt, OWN_COLUMNS)
        for ids in self._candidates(excerpt, rate, _settings(rows[0])):
            if all(map(self._agrees, ids, rows, itertools.repeat(rate))):
                break
        else:
            raise excerpt.refusal(
                f"a folder of miniSEED has room for {len(_LOCATIONS):,} lines. Select fewer"
            )
        self._lines[ids[0].split(".")[2]] = excerpt.piece.about["line"]
        # Whole seconds that enclose the samples, however a reader rounds their times.
        start, end = (f"{np.datetime64(s, 's')}Z" for s in (first // 10**9, last // 10**9 + 1))
        span = {"sampling_rate": f"{rate:.12g}", "start": start, "end": end}
        for id, row in zip(ids, rows, strict=True):
            known = self.rows.get(id) or self._add({"seed_id": id} | row | span)
            known["start"], known["end"] = min(known["start"], start), max(known["end"], end)
        return ids
