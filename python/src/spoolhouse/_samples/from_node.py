"""Asks Node for what takes a format's own code. src/rpc/samples.ts is the other side."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._calls import SIGNAL, Steps
from .._records import Record
from .._wire import BigInt
from .stored import Access, Ranges, StoredArray

_FIELDS = ("source_format", "fingerprint", "size_bytes", "array_address", "correction_ids")


def _call(name: str, access: Access, *arguments: Any) -> Steps:
    options = {"anonymous": access.anonymous, "requesterPays": access.requester_pays}
    return Steps().then("sampleReading").then(name, options, *arguments, SIGNAL)


def _patch(array: StoredArray, *coords: str) -> Record:
    """With no more of the record than Node needs, since there may be thousands."""
    whole, run = array.record, array.run
    record = {name: whole[name] for name in _FIELDS if whole.get(name) is not None}
    if whole.get("mtime_ns") is not None:
        record["mtime_ns"] = BigInt(whole["mtime_ns"])
    if not array.is_stamped:
        coords += ("time",)
    record |= {
        "source_patch_id": array.array_id + ("" if run is None else f"#{run.start}:{run.stop}"),
        "dims": list(array.sizes),
        "shape": list(array.sizes.values()),
        "coords": {name: whole["coords"][name] for name in coords if name in whole["coords"]},
    }
    return {"path": array.path, "record": record}


def samples_from_node(requests: Sequence[tuple[StoredArray, Ranges]]) -> Iterator[NDArray[Any]]:
    """Each request has a range for every dim. All have the same access."""
    asked = [
        {
            "patch": _patch(array),
            "ranges": {dim: {"from": kept.start, "to": kept.stop} for dim, kept in ranges.items()},
        }
        for array, ranges in requests
    ]
    for arrays, content in _call("samples", requests[0][0].access, asked).replies():
        for one in arrays:
            # JavaScript has no array of half floats.
            sent = "float32" if one["dtype"] == "float16" else one["dtype"]
            found = np.frombuffer(content, sent, math.prod(one["shape"]), one["offset"])
            yield found.reshape(one["shape"]).astype(one["dtype"], copy=False)


def coord_from_node(array: StoredArray, name: str) -> NDArray[Any]:
    answer = _call("coord", array.access, _patch(array, name), name).value()
    kind = array.record["coords"][name]["kind"]
    if kind == "str":
        return np.array(answer, str)
    return np.frombuffer(answer[1], np.float64 if kind == "numeric" else np.int64)


def private_attrs_from_node(array: StoredArray) -> Record:
    attrs: Record = _call("privateAttrs", array.access, _patch(array)).value()
    return attrs
