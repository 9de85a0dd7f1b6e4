"""The table that says where each exported channel is, for formats that hold only traces."""

import csv
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .excerpt import Excerpt

Row = dict[str, str]
"""A column with no value is left out."""

_ATTRS = ("data_type", "data_units", "gauge_length", "gauge_length_units")
SHARED_COLUMNS = ("line", *_ATTRS, "spacing")
"""They have one value for all of an excerpt's channels."""
# What a spreadsheet would run, and what looks as if it had been guarded against that.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?")


def _text(value: Any) -> str:
    if isinstance(value, float):
        # The last bits of a distance depend on which other channels were selected.
        return "" if math.isnan(value) else f"{round(value, 9) + 0.0:.12g}"
    return "" if value is None else str(value)


def channel_rows(excerpt: Excerpt, taken: Iterable[str]) -> list[Row]:
    """A coord whose name is `taken` gets the prefix `coord_`."""
    shared = {"line": excerpt.line}
    shared |= {name: str(excerpt.attrs.get(name, "")) for name in _ATTRS}
    if axis := excerpt.piece.members[0].axes.get(excerpt.across or ""):
        shared["spacing"] = f"{abs(axis.step):.6g}" if axis.step else ""
    own, columns = {*taken, *shared}, {}
    for name in sorted(excerpt.labels, key=lambda name: name != excerpt.across):
        coord, column = excerpt.labels[name], f"coord_{name}" if name in own else name
        values = coord.typed_values()
        columns[column] = [*map(_text, values if values.dtype.kind in "Mm" else values.tolist())]
        if name == excerpt.across and (units := coord.summary.get("units")):
            columns[f"{column}_units"] = [units] * len(values)
    rows = (
        {name: texts[at] for name, texts in columns.items()} | shared
        for at in range(excerpt.channels)
    )
    return [{name: text for name, text in row.items() if text} for row in rows]


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_table(rows: list[Row], path: Path) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row))
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(map(_guarded, names))
        table.writerows([_guarded(row.get(name, "")) for name in names] for row in rows)


def read_table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        lines = ([*map(_unguarded, cells)] for cells in csv.reader(file) if any(cells))
        names = next(lines, [])
        return [{n: text for n, text in zip(names, cells, strict=False) if text} for cells in lines]
