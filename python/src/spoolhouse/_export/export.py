"""Names and checks every file of an export, and only then writes them."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._calls import progress_bar, warn
from .._display import counted
from .._query import Query
from .._records import Record, flat_attrs, python_value
from .._samples.pieces import Piece
from .._samples.places import Places
from .._samples.plan import PackedPlan, blocks_of, tables_in
from .._values import Duration, Location, Rows, duration, known, names, options, place
from ..errors import InvalidInputError, UnavailableError
from .excerpt import Excerpt
from .folder import refuse_existing, unfinished
from .options import ExportOptions
from .writer import Writer

_SPELLINGS = {"nc": "netcdf", "netcdf4": "netcdf", "miniseed": "mseed", "sgy": "segy"}
_LINE_ATTRS = ("network", "station", "channel", "tag", "data_type", "variable")
_LONGEST_WORDS = 60
_COLUMNS = ["path", "line", "start", "channels", "samples"]


def _writer_for(format: str, network: str | None) -> Writer:
    name = str(format).lower().replace("-", "").lstrip(".")
    name = _SPELLINGS.get(name, name)
    if network is not None and name != "mseed":
        raise InvalidInputError('Only format="mseed" has a network.')
    try:
        if name == "netcdf":
            from .netcdf import NetcdfWriter

            return NetcdfWriter()
        if name == "mseed":
            from .miniseed import MiniseedWriter

            return MiniseedWriter(network)
        if name == "segy":
            from .segy import SegyWriter

            return SegyWriter()
    except ModuleNotFoundError as error:
        raise UnavailableError(
            f"This format needs {error.name}. Install it, or Spoolhouse's extra `export`."
        ) from error
    raise InvalidInputError(f'The format is "netcdf", "mseed" or "segy", not {format!r}.')


def _folder_for(out: Location) -> Path:
    folder = place(out)
    if "://" in folder:
        raise InvalidInputError(f"An export goes to a folder on a disk, not to {folder}.")
    if Path(folder).is_file():
        raise InvalidInputError(f"{folder} is a file. Give a folder for the export.")
    return Path(folder)


def _line_name(piece: Piece, path_attrs: Sequence[str]) -> str:
    attrs = flat_attrs(piece.about["attrs"])
    values = [str(attrs.get(name, "")) for name in _LINE_ATTRS]
    values += [
        f"{name}-{attrs[name]}" for name in path_attrs if name not in _LINE_ATTRS and name in attrs
    ]
    return " ".join(filter(None, values))


def _stem(excerpt: Excerpt, first: int) -> str:
    """Safe on every system, and with no `=`, which would give an indexed copy an attr."""
    texts = [excerpt.piece.about.get("window", ""), excerpt.line]
    if excerpt.is_dated:
        when = re.sub(r"[-:]", "", str(np.datetime64(first // 10**9, "s"))) + "Z"
    else:
        when = f"{first // 10**6}ms"
        texts.append(Path(excerpt.piece.members[0].stored.path).stem)
    words = ("_".join(re.findall(r"[A-Za-z0-9-]+", text))[-_LONGEST_WORDS:] for text in texts)
    return "_".join(filter(None, (*(word.strip("-_") for word in words), when)))


def _files(
    pieces: Iterable[Piece], writer: Writer, path_attrs: Sequence[str], fill: Any
) -> Iterator[tuple[str, Excerpt, int]]:
    """Each file's name, with no extension, what it holds, and its first time."""
    uses: Counter[str] = Counter()
    for piece in pieces:
        rows = range(piece.sizes["time"])
        whole = Excerpt(piece, rows, _line_name(piece, path_attrs), fill, lambda _: None)
        for excerpt, first in writer.files_of(whole) if rows and whole.channels else ():
            stem = _stem(excerpt, first)
            # Some file systems ignore the case of letters.
            uses[stem.lower()] += 1
            count = uses[stem.lower()]
            yield (f"{stem}_{count}" if count > 1 else stem), excerpt, first


def _report(path: Path, excerpt: Excerpt, first: int) -> Record:
    about = excerpt.piece.about
    start = python_value(about["coords"]["time"]["kind"], first)
    values = [str(path), excerpt.line, start, excerpt.channels, len(excerpt.rows)]
    event = {"window": about["window"], "whole": not about["partial"]} if "window" in about else {}
    return dict(zip(_COLUMNS, values, strict=True)) | event


def _planned(
    selection: Any, events: Rows | None, every: Duration | None, how: Record
) -> tuple[Callable[[], Iterable[Piece]], Record]:
    """A way to go through the pieces, and the `IndexFacts` of src/api/spool-plan.ts."""
    if events is not None and every is not None:
        raise InvalidInputError("Give events or every, not both.")
    if events is None and (stray := how.keys() - {"by"}):
        raise InvalidInputError(f"{min(stray)} needs events.")
    pinned, access, facts = selection._pinned()
    if events is not None:
        return pinned.cuts(events, **how)._pieces, facts
    if "time" not in facts["coords"]:
        return list, facts
    if untimed := pinned.count() - pinned.select("coord.time.dims=time").count():
        warn(f"The export leaves out {counted(untimed)} with no dim called time.")
    asked = options(size=duration(every), by=names(how.get("by")))
    places: dict[str, Places] = {}
    tables = tables_in(pinned._plan().then("stretches", asked).replies(), places)
    blocks = [block for table in tables for block in blocks_of(table)]
    return PackedPlan.of(blocks, access, places).pieces, facts


def export(
    selection: Query,
    folder: Location,
    format: str,
    events: Rows | None,
    every: Duration | None,
    given: ExportOptions,
) -> pd.DataFrame:
    how = dict(known(given, ExportOptions))
    out, writer = _folder_for(folder), _writer_for(format, how.pop("network", None))
    overwrite, progress, fill = (
        how.pop("overwrite", False),
        how.pop("progress", None),
        how.get("fill"),
    )
    pieces, facts = _planned(selection, events, every, how)
    file_names, total, done = [], 0, 0
    for stem, excerpt, _ in _files(pieces(), writer, facts["pathAttrs"], fill):
        file_names += [f"{stem}.{extension}" for extension in writer.extensions]
        total += math.prod(excerpt.sizes.values())
    if not file_names:
        warn("Nothing was exported, since the selection has no samples along time there.")
        return pd.DataFrame(columns=_COLUMNS)

    reports = []
    with unfinished(out) as stage, progress_bar("Exporting", "samples", progress) as show:

        def on_read(count: int) -> None:
            nonlocal done
            done += count
            show(done, total)

        refuse_existing(out, file_names, overwrite=overwrite)
        writer.start(out, file_names)
        for stem, excerpt, first in _files(pieces(), writer, facts["pathAttrs"], fill):
            name = f"{stem}.{writer.extensions[0]}"
            writer.write(replace(excerpt, on_read=on_read), stage / name)
            reports.append(_report(out / name, excerpt, first))
        writer.finish(stage)
        refuse_existing(out, file_names, overwrite=overwrite)
    for loss in writer.losses.values():
        warn(loss)
    if (archive := facts.get("archive")) and out.is_relative_to(archive):
        warn(f"{out} is inside the archive, so the next update will index these copies too.")
    return pd.DataFrame(reports)
