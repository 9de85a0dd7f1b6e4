"""Reads an array by its address, as spec/addresses.md defines it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._records import Record
from .datasets import read_dataset
from .files import DataFile, Span

_MEMBERS = {"dtype", "offset", "strides", "dataset", "file", "blocks", "miniseed", "coords"}
_CONVERSIONS = {"result", "missing", "scale", "shift"}
_BLOCK_MEMBERS = {"length", "skip", "stride"}


def usable(address: Record | None, *more: str) -> Record | None:
    """A member that a later release adds may change what the others mean."""
    is_known = (
        address is not None
        and address.keys() <= _MEMBERS | _CONVERSIONS | set(more)
        and address.get("blocks", {}).keys() <= _BLOCK_MEMBERS
    )
    return address if is_known else None


def is_direct(address: Record) -> bool:
    """Whether it leads to the values themselves, and not to records that encode them."""
    return "strides" in address or "dataset" in address


def sample_dtype(address: Record) -> np.dtype[Any]:
    """That of the samples as they are returned."""
    dtype: np.dtype[Any] = np.dtype(address.get("result", address["dtype"]))
    return dtype.newbyteorder("=")


@dataclass(frozen=True)
class _Box:
    """Samples that lie at even strides in the file, and the place for them."""

    offset: int
    strides: Sequence[int]
    out: NDArray[Any]

    def length(self, item: int, first_dim: int = 0) -> int:
        steps = zip(self.out.shape[first_dim:], self.strides[first_dim:], strict=True)
        return item + sum((size - 1) * stride for size, stride in steps)

    def in_file_order(self) -> "_Box":
        order = sorted(range(self.out.ndim), key=lambda dim: -self.strides[dim])
        strides = [self.strides[dim] for dim in order if self.out.shape[dim] > 1]
        return _Box(self.offset, strides, self.out.transpose(order).squeeze())

    def reads(self, item: int, file: DataFile) -> Iterator["_Box"]:
        """Parts that each take one read. The box must be in file order."""
        if not self.strides:
            yield self
            return
        stride, row = self.strides[0], self.length(item, 1)
        gaps = [step - self.length(item, dim + 1) for dim, step in enumerate(self.strides)]
        if row > file.longest_read or max(gaps) > file.widest_gap:
            for n in range(len(self.out)):
                inner = _Box(self.offset + n * stride, self.strides[1:], self.out[n, ...])
                yield from inner.reads(item, file)
            return
        rows = (file.longest_read - row) // max(stride, 1) + 1
        for n in range(0, len(self.out), rows):
            yield _Box(self.offset + n * stride, self.strides, self.out[n : n + rows])

    def span(self, stored: np.dtype[Any]) -> Span:
        out, length = self.out, self.length(stored.itemsize)
        is_as_stored = out.strides == tuple(self.strides) and out.dtype == stored
        is_direct = is_as_stored and out.flags.c_contiguous
        return self.offset, length, out.reshape(-1).view(np.uint8) if is_direct else None


def _by_block(
    blocks: Record, rows: range, out: NDArray[Any], axis: int
) -> Iterator[tuple[range, range, NDArray[Any]]]:
    """Blocks, the rows wanted of each, and their portion of `out`, with an axis for the blocks."""
    length, skip = blocks["length"], blocks.get("skip", 0)
    start = rows.start
    while start < rows.stop:
        block, row = divmod(start, length)
        taken = min(length - row, rows.stop - start)
        count = (rows.stop - start) // length if taken == length else 1
        at = start - rows.start
        portion = out[(slice(None),) * axis + (slice(at, at + count * taken),)]
        # Splitting an axis never copies.
        split = portion.reshape(*portion.shape[:axis], count, taken, *portion.shape[axis + 1 :])
        yield range(block, block + count), range(skip + row, skip + row + taken), split
        start += count * taken


def _read_flat(
    file: DataFile, address: Record, portions: Sequence[tuple[list[range], NDArray[Any]]], axis: int
) -> None:
    stored, strides = np.dtype(address["dtype"]), list(address["strides"])
    if "blocks" in address:
        strides.insert(axis, address["blocks"]["stride"])
    boxes: list[_Box] = []
    for wanted, out in portions:
        start = sum(kept.start * stride for kept, stride in zip(wanted, strides, strict=True))
        whole = _Box(address["offset"] + start, strides, out).in_file_order()
        boxes += whole.reads(stored.itemsize, file)
    spans = [box.span(stored) for box in boxes]
    for box, (_, _, place), found in zip(boxes, spans, file.read(spans), strict=True):
        if found is not place:
            box.out[...] = np.ndarray(box.out.shape, stored, found, strides=box.strides)


def read_by_address(
    file: DataFile, address: Record, wanted: dict[str, range], out: NDArray[Any]
) -> None:
    """`wanted` has the array's indices along every dim, in order. `out` has `sample_dtype`."""
    ranges, axis = list(wanted.values()), 0
    # Missing values are told by what is stored, which a float may not hold exactly.
    stored = np.empty(out.shape, address["dtype"]) if "missing" in address else out
    portions = [(ranges, stored)]
    if "blocks" in address:
        axis = list(wanted).index("time")
        portions = [
            ([*ranges[:axis], blocks, rows, *ranges[axis + 1 :]], portion)
            for blocks, rows, portion in _by_block(address["blocks"], ranges[axis], stored, axis)
        ]
    if "dataset" in address:
        read_dataset(file, address, portions)
    else:
        _read_flat(file, address, portions, axis)
    if "missing" in address:
        # A file may state its mark more precisely than it stores its values.
        marks = np.array(address["missing"], stored.dtype if stored.dtype.kind == "f" else None)
        out[...] = np.where(np.isin(stored, marks), np.nan, stored)
    if "scale" in address:
        out *= address["scale"]
    if "shift" in address:
        out += address["shift"]
