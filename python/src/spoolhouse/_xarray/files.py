"""The table of src/plans/spool/session-files.ts, packed, since a year has millions of rows."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_BLOCK_ROWS = 2048
_OF_TIMES = ("session", "first", "last")
_NUMBERS = (*_OF_TIMES, "count", "from", "to")


@dataclass(frozen=True)
class Files:
    """Files that follow one another. A pickle brings only the blocks that they are in."""

    blocks: list[bytes]
    starts: NDArray[np.int64]
    """The number of each block's first file. The first block may begin before file 0."""
    edges: NDArray[np.int64]
    """The row at which each file takes over, and then the number of rows."""

    def part(self, start: int, stop: int) -> "Files":
        first = int(np.searchsorted(self.starts, start, "right")) - 1
        kept = slice(first, int(np.searchsorted(self.starts, stop)))
        edges = self.edges[start : stop + 1] - self.edges[start]
        return Files(self.blocks[kept], self.starts[kept] - start, edges)

    def listed(self) -> list[dict[str, Any]]:
        if not self.blocks:
            return []
        table = pa.concat_tables(pa.ipc.open_stream(block).read_all() for block in self.blocks)
        return list(table.slice(-self.starts[0], len(self.edges) - 1).to_pylist())


def _packed(block: pa.RecordBatch) -> bytes:
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(sink, block.schema, options=options) as writer:
        writer.write_batch(block)
    return bytes(sink.getvalue())


def read_files(messages: Iterable[pa.Buffer]) -> tuple[Files, dict[str, NDArray[np.int64]]]:
    """The files that give any samples, and the numbers that are needed of them all at once.

    Files with the same array address have the same `address`.
    """
    blocks, lengths = [], [0]
    addresses: dict[str | None, int] = {}
    # These grow in place, where joining pieces would hold everything twice.
    numbers = {name: array("q") for name in (*_NUMBERS, "address")}
    for message in messages:
        table = pa.ipc.open_stream(message).read_all()
        for block in table.filter(pc.less(table["from"], table["to"])).to_batches(_BLOCK_ROWS):
            blocks.append(_packed(block.drop_columns(_OF_TIMES)))
            lengths.append(len(block))
            for name in _NUMBERS:
                numbers[name].frombytes(block[name].to_numpy().tobytes())
            own = block["array_address"].dictionary_encode(null_encoding="encode")
            codes = [addresses.setdefault(one, len(addresses)) for one in own.dictionary.tolist()]
            numbers["address"].frombytes(np.array(codes, np.int64)[own.indices].tobytes())
    found = {name: np.frombuffer(values, np.int64) for name, values in numbers.items()}
    edges = np.concatenate([[0], np.cumsum(found.pop("to") - found["from"])])
    return Files(blocks, np.cumsum(lengths[:-1], dtype=np.int64), edges), found
