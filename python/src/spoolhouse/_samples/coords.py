"""The values of coords of which the index has only the ends. See "Coords" in spec/addresses.md."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._records import Record
from .addresses import usable
from .from_node import coord_from_node
from .read import address_of, read_samples
from .stored import StoredArray

_NOT_A_TIME = np.iinfo(np.int64).min


def _by_address(array: StoredArray, address: Record, dims: list[str]) -> NDArray[Any]:
    own = {name: value for name, value in address.items() if name != "tick"}
    layout = {"dims": dims, "shape": [array.sizes[dim] for dim in dims], "array_address": own}
    run = array.run if "time" in dims else None
    stored = read_samples(replace(array, record=array.record | layout, run=run), {})
    if "tick" not in address:
        return stored.astype(np.float64)
    if stored.dtype.kind != "f":
        return stored.astype(np.int64) * int(address["tick"])
    times: NDArray[Any] = np.rint(stored.astype(np.float64) * address["tick"]).astype(np.int64)
    return times


def _as_indexed(values: NDArray[Any], array: StoredArray, name: str) -> NDArray[Any]:
    """Moves the file's values so that their ends are those of the index, which may be corrected."""
    coord, is_time = array.record["coords"][name], values.dtype.kind == "i"
    is_known = values != _NOT_A_TIME if is_time else np.isfinite(values)
    if not is_known.any():
        raise array.error(f"its coord {name!r} has no values")
    low, high = values[is_known].min().item(), values[is_known].max().item()
    least, most = coord["min"], coord.get("max", coord["min"])
    is_corrected, is_mirrored = array.record.get("correction_ids"), coord.get("hash") == "mirrored"
    if not is_corrected and abs(high - low - (most - least)) > (high - low) / values.size:
        raise array.error(
            f"its coord {name!r} is not as the index has it. Run `spoolhouse rebuild`"
        )
    if not is_mirrored and low == least and (high == most or not is_corrected):
        return values
    since = high - values if is_mirrored else values - low
    if is_corrected and high > low and high - low != most - least:
        since = since * ((most - least) / (high - low))
        since = np.floor(since + 0.5).astype(np.int64) if is_time else since
    moved = np.where(is_known, least + since, values)
    if is_corrected and not is_time:
        moved[values == (low if is_mirrored else high)] = most
    return moved


def read_coord(array: StoredArray, name: str) -> NDArray[Any]:
    """All the patch's values, as the index means them: floats, text, or ints of nanoseconds.

    The array has an axis for each of the coord's dims, or one if it lies along none.
    """
    coord = array.record["coords"][name]
    dims = coord.get("dims", [name] if name in array.sizes else [])
    shape = [array.sizes.get(dim) or 0 for dim in dims]
    if coord["kind"] == "str" and coord["min"] == coord.get("max"):
        return np.full(shape or coord.get("count", 1), coord["min"])
    address = (address_of(array) or {}).get("coords", {}).get(name)
    if address and usable(address, "tick") and dims and all(shape):
        return _as_indexed(_by_address(array, address, dims), array, name)
    values = coord_from_node(array, name)
    if dims and values.size != math.prod(shape):
        raise array.error(f"its coord {name!r} has {values.size} values, for a shape of {shape}")
    return values.reshape(shape or -1)
