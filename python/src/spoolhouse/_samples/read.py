"""Reads index ranges of an array in a file. Every sample that we return comes from here."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._records import Record
from .addresses import dtype_of, read_by_address, usable
from .files import unchanged
from .stored import Ranges, StoredArray

T = TypeVar("T")

_REMOTE_FILES_AT_ONCE = 8


@dataclass(frozen=True)
class Samples:
    data: NDArray[Any]
    """With the dims in the record's order."""
    coords: dict[str, tuple[tuple[str, ...], NDArray[Any]]] = field(default_factory=dict)
    """The dims and values of the coords that were asked for, over the whole patch."""
    private: Record = field(default_factory=dict)
    """DASCore's own attrs, which the index leaves out. `idft` needs them, with those coords."""


def _address(array: StoredArray) -> Record | None:
    has_shape = array.sizes and None not in array.sizes.values()
    return usable(array.record.get("array_address")) if has_shape else None


def known_dtype(array: StoredArray) -> np.dtype[Any] | None:
    """None unless the array has an address."""
    address = _address(array)
    return None if address is None else dtype_of(address)


def through_dascore(array: StoredArray, ranges: Ranges, coords: Collection[str] = ()) -> Samples:
    """For an array with no address, and for coords whose values only the file has."""
    if not array.sizes:
        raise array.error("the index does not have its dims. Scan it, or append it with `dims`")
    try:
        from .dascore_reader import read_with_dascore
    except ModuleNotFoundError as error:
        raise array.error("this takes DASCore, which `pip install dascore` brings") from error
    with unchanged(array) as file, file.on_disk() as path:
        return read_with_dascore(path, array, ranges, coords)


def read_samples(
    array: StoredArray, ranges: Ranges, out: NDArray[Any] | None = None
) -> NDArray[Any]:
    """`ranges` count from the patch's first sample. Only an array with an address takes `out`."""
    address = _address(array)
    if address is None:
        return through_dascore(array, ranges).data
    kept = array.in_array(ranges)
    wanted = {dim: kept.get(dim, range(size or 0)) for dim, size in array.sizes.items()}
    if out is None:
        out = np.empty([len(indices) for indices in wanted.values()], dtype_of(address))
    if out.size:
        with unchanged(array, address.get("file")) as file:
            read_by_address(file, address, wanted, out)
    return out


def read_each(reads: Sequence[Callable[[], T]], *, is_remote: bool) -> list[T]:
    """Remote files are read several at once, since the time goes in waiting."""
    if not is_remote or len(reads) < 2:
        return [read() for read in reads]
    with ThreadPoolExecutor(_REMOTE_FILES_AT_ONCE) as pool:
        return list(pool.map(lambda read: read(), reads))
