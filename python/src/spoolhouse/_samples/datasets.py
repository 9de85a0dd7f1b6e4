"""Reads blocks of an HDF5 dataset, with h5py."""

import functools
import itertools
import math
import os
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._records import Record
from .files import DataFile

Block = tuple[list[range], NDArray[Any]]
"""Indices along each axis, and the place for those values."""

_DEFLATE, _SHUFFLE = 1, 2
# h5py has HDF5's own filters, and LZF.
_BUILT_IN_FILTERS = {*range(1, 7), 32000}
# For smaller chunks, Python's work on each would outweigh what a second core saves.
_CHUNK_BYTES_WORTH_A_THREAD = 16 * 1024
_MOST_THREADS = 8


class NeedsNode(Exception):
    """Python lacks h5py or a filter, or the dataset's values are in other files."""


@functools.cache
def _optional(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        return None


@functools.cache
def _threads(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(min(cores or 1, _MOST_THREADS), "spoolhouse-inflate")


def _slices(ranges: Sequence[range], origin: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(r.start - at, r.stop - at) for r, at in zip(ranges, origin, strict=True))


def _unshuffled(content: bytes, item: int) -> NDArray[np.uint8]:
    """Shuffling puts the first bytes of all the values first, then their second bytes."""
    values = np.empty((len(content) // item, item), np.uint8)
    for byte, plane in enumerate(np.frombuffer(content, np.uint8).reshape(item, -1)):
        values[:, byte] = plane
    return values


def _inflate(dataset: Any, filters: list[int], dtype: np.dtype[Any], block: Block) -> None:
    """HDF5 unpacks one chunk at a time, under a lock. zlib can use every core."""
    (wanted, out), chunks = block, dataset.chunks
    size = math.prod(chunks) * dtype.itemsize

    def take(origin: tuple[int, ...]) -> None:
        shared = [
            range(max(kept.start, at), min(kept.stop, at + length))
            for kept, at, length in zip(wanted, origin, chunks, strict=True)
        ]
        place = _slices(shared, [kept.start for kept in wanted])
        try:
            skipped, packed = dataset.id.read_direct_chunk(origin)
            content: Any = b"" if skipped else zlib.decompress(packed, bufsize=size)
        except (OSError, RuntimeError, ValueError, zlib.error):
            content = b""
        if len(content) != size:
            # HDF5 fills a chunk that was never written, and says what is wrong with any other.
            out[place] = dataset[_slices(shared, [0] * len(shared))].astype(dtype, copy=False)
            return
        if _SHUFFLE in filters:
            content = _unshuffled(content, dtype.itemsize)
        out[place] = np.frombuffer(content, dtype).reshape(chunks)[_slices(shared, origin)]

    origins = [range(r.start - r.start % n, r.stop, n) for r, n in zip(wanted, chunks, strict=True)]
    list(_threads(os.getpid()).map(take, itertools.product(*origins)))


def read_dataset(file: DataFile, address: Record, blocks: Sequence[Block]) -> None:
    h5py, dtype = _optional("h5py"), np.dtype(address["dtype"])
    if h5py is None:
        raise NeedsNode
    source = file.for_h5py()
    # Given a path, HDF5 would lock the file, or refuse it if this process has it open with a lock.
    opened = source.open("rb", buffering=0) if isinstance(source, Path) else source
    with opened, h5py.File(opened) as hdf5:
        dataset = hdf5[address["dataset"]]
        if not isinstance(dataset, h5py.Dataset):
            raise file.array.error(f"it has no dataset {address['dataset']}")
        settings = dataset.id.get_create_plist()
        filters = [settings.get_filter(n)[0] for n in range(settings.get_nfilters())]
        # Importing hdf5plugin is what gives h5py its filters.
        has_filters = _BUILT_IN_FILTERS.issuperset(filters) or _optional("hdf5plugin")
        if dataset.is_virtual or dataset.external or not has_filters:
            raise NeedsNode
        can_inflate = (
            filters in ([_DEFLATE], [_SHUFFLE, _DEFLATE])
            and dataset.dtype == dtype
            and math.prod(dataset.chunks) * dtype.itemsize >= _CHUNK_BYTES_WORTH_A_THREAD
        )
        for wanted, out in blocks:
            ends = [kept.stop for kept in wanted]
            if len(ends) != dataset.ndim or np.greater(ends, dataset.shape).any():
                raise file.cut_short()
            if can_inflate:
                _inflate(dataset, filters, dtype, (wanted, out))
            else:
                # The address knows better than the dataset whether its ints have a sign.
                out[...] = dataset[_slices(wanted, [0] * len(ends))].astype(dtype, copy=False)
