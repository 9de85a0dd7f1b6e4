"""Asks Node for what takes a format's own code. src/rpc/samples.ts is the other side."""

import json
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


def _fields(array: StoredArray) -> Record:
    """No more of the record than Node needs, since there may be thousands."""
    whole, run = array.record, array.run
    return {name: whole[name] for name in _FIELDS if whole.get(name) is not None} | {
        "source_patch_id": array.array_id + ("" if run is None else f"#{run.start}:{run.stop}"),
        "dims": list(array.sizes),
        "shape": list(array.sizes.values()),
    }


def _patch(array: StoredArray) -> Record:
    mtime = array.record.get("mtime_ns")
    stamp = {} if mtime is None else {"mtime_ns": BigInt(mtime)}
    record = _fields(array) | stamp | {"coords": array.record["coords"]}
    return {"path": array.path, "record": record}


def _row(array: StoredArray, ranges: Ranges) -> list[Any]:
    mtime, time = array.record.get("mtime_ns"), array.record["coords"].get("time", {})
    start = None if array.is_stamped else time.get("min")
    return [
        array.path,
        _fields(array),
        None if mtime is None else str(mtime),
        start if start is None or time["kind"] == "numeric" else str(start),
        [(kept.start, kept.stop) for kept in ranges.values()],
    ]


def samples_from_node(requests: Sequence[tuple[StoredArray, Ranges]]) -> Iterator[NDArray[Any]]:
    """Each request has a range for every dim, in order. All have the same access."""
    asked = json.dumps([_row(*request) for request in requests])
    for arrays, content in _call("samples", requests[0][0].access, asked).replies():
        for one in arrays:
            # JavaScript has no array of half floats.
            sent = "float32" if one["dtype"] == "float16" else one["dtype"]
            found = np.frombuffer(content, sent, math.prod(one["shape"]), one["offset"])
            yield found.reshape(one["shape"]).astype(one["dtype"], copy=False)


def coord_from_node(array: StoredArray, name: str) -> NDArray[Any]:
    answer = _call("coord", array.access, _patch(array), name).value()
    kind = array.record["coords"][name]["kind"]
    if kind == "str":
        return np.array(answer, str)
    return np.frombuffer(answer[1], np.float64 if kind == "numeric" else np.int64)


def private_attrs_from_node(array: StoredArray) -> Record:
    attrs: Record = _call("privateAttrs", array.access, _patch(array)).value()
    return attrs


def check_in_node(array: StoredArray) -> None:
    _call("check", array.access, _patch(array)).value()
