"""Gets samples by index out of DASCore, which selects by value and has its own idea of the coords.

Its coords are only ever compared with each other. The index's may differ, by a correction or
because DASCore misreads a header.
"""

import functools
import math
import re
import sys
import threading
from collections.abc import Collection
from pathlib import Path
from typing import Any

import dascore as dc
import h5py
import numpy as np

from ..errors import SourceError
from .read import Samples
from .stored import Ranges, StoredArray

# Asking for part of a file takes a second look at its header, which costs as much as these bytes.
_BYTES_WORTH_SKIPPING = 4_000_000

# PyTables, with which DASCore 0.1 reads, can crash when two threads use it.
_ONE_AT_A_TIME = threading.Lock()

_reading = threading.local()
_VALUE_CLASSES = re.compile(
    r"dascore\.core\.(coords CoordSummary|attrs \w+Attrs)|dascore\.utils\.mapping FrozenDict"
    r"|numpy (dtype|ndarray)|numpy\._?core\.multiarray (scalar|_reconstruct)|_codecs encode"
    r"|(__builtin__|builtins) (set|object|dict)|copy_?reg _reconstructor"
    r"|pint _unpickle_(quantity|unit)|pint\.(registry (Quantity|Unit)|util UnitsContainer)"
)


def _refuse_pickles(event: str, named: tuple[Any, ...]) -> None:
    """DASCore unpickles files, and PyTables attributes. A pickle needs an import to run code."""
    if event != "pickle.find_class" or not getattr(_reading, "is_on", False):
        return
    if not _VALUE_CLASSES.fullmatch(" ".join(named)):
        raise PermissionError("the file holds a pickle, and loading one would run its code")


sys.addaudithook(_refuse_pickles)

# These readers round uneven coords to even ones unless they are told not to.
_KEEP_UNEVEN = {
    "H5SIMPLE": {"snap": False},
    "GDR_DAS": {"snap": False},
    "NEUBREXRFS": {"snap": False},
    "TERRA15": {"snap_dims": False},
}


def _prodml_ids(file: Any) -> list[str]:
    acquisition = file["Acquisition"]
    groups = {name: g for name, g in acquisition.get("Processed", {}).items() if name[:3] == "Fbe"}
    bands = [
        f"{name}/{band}" if len(groups) > 1 else band
        for name, group in groups.items()
        for band in group
        if band.startswith("FbeData[")
    ]
    raws = [name for name, raw in acquisition.items() if name[:3] == "Raw" and "RawData" in raw]
    return bands + raws


def _febus_ids(file: Any) -> list[str]:
    return [
        f"{instrument}:{name}:{zone}"
        for instrument, sources in file.items()
        for name, source in sources.items()
        for zone in source
        if zone != "time"
    ]


# DASCore 0.1 does not name a file's arrays, but gives them in this order.
_IDS_IN_ORDER = {
    "DASDAE": lambda file: list(file["waveforms"]),
    "PRODML": _prodml_ids,
    "FEBUS": _febus_ids,
}


def _format_of(array: StoredArray) -> str:
    return str(array.record.get("source_format", "")).upper()


def _array_ids(path: Path, format: str) -> list[str] | None:
    if format not in _IDS_IN_ORDER:
        return None
    with h5py.File(path) as file:
        return _IDS_IN_ORDER[format](file)


def _hint(format: str) -> dict[str, str]:
    return {"file_format": format} if format in dc.io.FiberIO.manager.known_formats else {}


def _read(path: Path, format: str, **options: Any) -> list[Any]:
    return list(dc.read(path, **_hint(format), **options))


@functools.lru_cache(maxsize=1)
def _read_all(path: Path, format: str, version: tuple[int, int]) -> list[Any]:
    """Keeps a file of several arrays, since the next patch is likely to be in it too."""
    return _read(path, format)


def _choose(patches: list[Any], ids: list[str] | None, array: StoredArray) -> Any:
    # miniSEED's channels share a patch in DASCore, and the index tells them apart after an "@".
    is_channel = _format_of(array) == "MSEED" and "@" in array.array_id
    wanted, channel = array.array_id.rsplit("@", 1) if is_channel else (array.array_id, "")
    names = [patch.attrs.get("_source_patch_id") for patch in patches]
    if names.count(wanted) == 1:
        patch = patches[names.index(wanted)]
        return patch.select(channel=(int(channel), int(channel))) if channel else patch
    if ids is not None and len(ids) == len(patches) and wanted in ids:
        return patches[ids.index(wanted)]
    if len(patches) == 1 and len(ids or [wanted]) == 1 and (wanted == "0" or not names[0]):
        return patches[0]
    raise array.error(f"DASCore does not say which of its arrays is {array.array_id!r}")


def _check_sizes(sizes: dict[str, int], array: StoredArray) -> None:
    def fits(dim: str, size: int | None) -> bool:
        if array.run is not None and dim == "time":
            return sizes[dim] >= array.run.stop
        return size in (None, sizes[dim])

    expected = array.sizes
    if sizes.keys() != expected.keys() or not all(fits(*item) for item in expected.items()):
        raise array.error(f"the index has an array of {expected}, and DASCore reads {sizes}")
    if array.run is not None and _format_of(array) == "FEBUS":
        raise array.error("it has lost blocks, and DASCore may cut the rest at other rows")


def _read_part(path: Path, array: StoredArray, ranges: Ranges) -> tuple[Any, Ranges] | None:
    """A patch that holds the ranges, and where they lie in it. None unless that is certain."""
    format = _format_of(array)
    summaries = dc.scan(path, **_hint(format), progress=None)
    if len(summaries) != 1:
        return None
    sizes: dict[str, int] = {}
    limits, firsts = {}, {}
    for dim in ranges.keys() & {"time", "distance"} & summaries[0].coords.keys():
        coord, wanted = summaries[0].coords[dim], ranges[dim]
        if coord.step is None or not coord.step > coord.step * 0:
            return None
        sizes[dim] = round((coord.max - coord.min) / coord.step) + 1
        firsts[dim] = coord.min + coord.step * wanted.start
        last = coord.min + coord.step * (wanted.stop - 1)
        limits[dim] = (firsts[dim] - coord.step / 4, last + coord.step / 4)
    patches = _read(path, format, **limits) if limits else []
    if len(patches) != 1:
        return None
    patch = _choose(patches, None, array)
    for dim, first in firsts.items():
        coord = patch.get_coord(dim)
        is_in_place = len(coord) == len(ranges[dim]) and coord.step is not None
        if not (is_in_place and abs((coord.values[0] - first) / coord.step) < 0.01):
            return None
    _check_sizes(dict(zip(patch.dims, patch.shape, strict=True)) | sizes, array)
    return patch, {dim: wanted for dim, wanted in ranges.items() if dim not in limits}


def _bytes_skipped(path: Path, array: StoredArray, ranges: Ranges) -> float:
    sizes = array.sizes
    share = math.prod(len(ranges[dim]) / (sizes[dim] or 1) for dim in ranges)
    return path.stat().st_size * (1 - share) if share else 0


def _patch(path: Path, array: StoredArray, ranges: Ranges, whole: bool) -> tuple[Any, Ranges]:
    format = _format_of(array)
    ids = _array_ids(path, format)
    if len(ids or ()) > 1:
        stat = path.stat()
        patches = _read_all(path, format, (stat.st_size, stat.st_mtime_ns))
    elif whole:
        patches = _read(path, format, **_KEEP_UNEVEN.get(format, {}))
    else:
        is_worth_it = _bytes_skipped(path, array, ranges) > _BYTES_WORTH_SKIPPING
        if is_worth_it and (part := _read_part(path, array, ranges)):
            return part
        patches = _read(path, format)
    patch = _choose(patches, ids, array)
    _check_sizes(dict(zip(patch.dims, patch.shape, strict=True)), array)
    return patch, ranges


def _cut(values: Any, dims: Collection[str], ranges: Ranges) -> Any:
    index = [slice(ranges[d].start, ranges[d].stop) if d in ranges else slice(None) for d in dims]
    return np.asarray(values)[tuple(index)]


def read_with_dascore(
    path: Path, array: StoredArray, ranges: Ranges, coords: Collection[str]
) -> Samples:
    run = {} if array.run is None else {"time": array.run}
    if _format_of(array) == "PICKLE":
        raise array.error("it is a pickle, and loading one would run its code")
    try:
        _reading.is_on = True
        with _ONE_AT_A_TIME:
            patch, left = _patch(path, array, array.in_array(ranges), whole=bool(coords))
    except SourceError:
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {error}".rstrip(".")
        raise array.error(f"DASCore {dc.__version__} failed with {reason}") from error
    finally:
        _reading.is_on = False
    if missing := set(coords) - patch.coords.coord_map.keys():
        raise array.error(f"DASCore does not find its coord {min(missing)!r}")
    order = [patch.dims.index(dim) for dim in array.sizes]
    dims_of = patch.coords.dim_map
    return Samples(
        # A view would keep the whole file's samples in memory.
        np.array(_cut(patch.data, patch.dims, left).transpose(order)),
        {
            name: (tuple(dims_of[name]), _cut(patch.get_coord(name).values, dims_of[name], run))
            for name in coords
        },
        {
            name: value
            for name, value in dict(patch.attrs).items()
            if coords and name.startswith("_") and not name.startswith("_source")
            if isinstance(value, str | bool | np.bool_)
        },
    )
