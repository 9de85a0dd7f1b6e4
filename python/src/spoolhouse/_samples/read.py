"""Reads index ranges of an array in a file. Every sample that we return comes from here."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._records import Record
from .addresses import is_direct, read_by_address, sample_dtype, usable
from .datasets import NeedsNode
from .from_node import private_attrs_from_node, samples_from_node
from .opening import unchanged
from .stored import Access, Ranges, StoredArray

T = TypeVar("T")

Request = tuple[StoredArray, Ranges, NDArray[Any] | None]
"""An array, ranges that count from its patch's first sample, and perhaps a place for them."""

_REMOTE_FILES_AT_ONCE = 8


def address_of(array: StoredArray) -> Record | None:
    """With no size and mtime, an address may be another file's. Node then scans the file."""
    has_shape = array.sizes and None not in array.sizes.values()
    return usable(array.record.get("array_address")) if has_shape and array.is_stamped else None


def is_encoded(array: StoredArray) -> bool:
    """Whether the index can tell that only Node reads it."""
    address = address_of(array)
    return address is None or not is_direct(address)


def known_dtype(array: StoredArray) -> np.dtype[Any] | None:
    """None unless the array has an address."""
    address = address_of(array)
    return None if address is None else sample_dtype(address)


def dtype_of(array: StoredArray) -> np.dtype[Any]:
    """This opens the file of an array that has no address."""
    return read_samples(array, dict.fromkeys(array.sizes, range(0))).dtype


def _every_dim(array: StoredArray, ranges: Ranges) -> dict[str, range]:
    if not array.sizes or None in array.sizes.values():
        raise array.shapeless()
    return {dim: ranges.get(dim, range(size or 0)) for dim, size in array.sizes.items()}


def read_many(requests: Sequence[Request]) -> list[NDArray[Any]]:
    """Each file is opened and checked once, and what Python cannot read takes one call to Node."""
    results: list[Any] = [out for _, _, out in requests]
    wanted = [_every_dim(array, ranges) for array, ranges, _ in requests]
    by_file: dict[tuple[Any, ...], list[tuple[int, Record]]] = defaultdict(list)
    for_node: dict[Access, list[int]] = defaultdict(list)

    def make_room(at: int, address: Record) -> None:
        if results[at] is None:
            results[at] = np.empty([*map(len, wanted[at].values())], sample_dtype(address))

    for at, (array, _, _) in enumerate(requests):
        address = address_of(array)
        if address is not None and not all(wanted[at].values()):
            make_room(at, address)
        elif address is not None and is_direct(address):
            stamp = map(array.record.get, ("fingerprint", "size_bytes", "mtime_ns"))
            by_file[array.path, address.get("file"), array.access, *stamp].append((at, address))
        else:
            for_node[array.access].append(at)

    def read_file(group: list[tuple[int, Record]]) -> list[int]:
        left = []
        with unchanged(requests[group[0][0]][0], group[0][1].get("file")) as file:
            for at, address in group:
                make_room(at, address)
                try:
                    ranges = dict(requests[at][0].in_array(wanted[at]))
                    read_by_address(file, address, ranges, results[at])
                except NeedsNode:
                    left.append(at)
        return left

    is_remote = any(requests[group[0][0]][0].is_remote for group in by_file.values())
    for left in read_each([partial(read_file, g) for g in by_file.values()], is_remote=is_remote):
        for at in left:
            for_node[requests[at][0].access].append(at)
    for places in for_node.values():
        # Node reads them in batches, and opens a file once for each batch that needs it.
        places.sort(key=lambda at: requests[at][0].path)
        answers = samples_from_node([(requests[at][0], wanted[at]) for at in places])
        for at, found in zip(places, answers, strict=True):
            if results[at] is None:
                results[at] = found
            else:
                results[at][...] = found
    return results


def read_samples(
    array: StoredArray, ranges: Ranges, out: NDArray[Any] | None = None
) -> NDArray[Any]:
    """`ranges` count from the patch's first sample."""
    return read_many([(array, ranges, out)])[0]


def read_private_attrs(array: StoredArray) -> Record:
    """DASCore's own attrs, which the index leaves out. `idft` and `istft` need them.

    Such a transform keeps the coords that it replaced, along no dim, so no other file is opened.
    """
    coords = array.record["coords"].values()
    is_transformed = any(coord.get("dims") == [] and coord.get("count", 1) > 1 for coord in coords)
    return private_attrs_from_node(array) if is_transformed else {}


def read_each(reads: Sequence[Callable[[], T]], *, is_remote: bool) -> list[T]:
    """Remote files are read several at once, since the time goes in waiting."""
    if not is_remote or len(reads) < 2:
        return [read() for read in reads]
    with ThreadPoolExecutor(_REMOTE_FILES_AT_ONCE) as pool:
        return list(pool.map(lambda read: read(), reads))
