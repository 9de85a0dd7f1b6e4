"""Reads the table of members that src/plans/member-table.ts writes."""

import functools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._records import Record
from .._wire import BigInt, decode
from .axes import EvenAxis
from .members import Member
from .pieces import Piece
from .places import Places
from .stored import Access, StoredArray

_TEXT_FIELDS = ("source_path", "source_patch_id", "fingerprint")
_LENGTH_BYTES = 8


@functools.lru_cache(64)
def _shared(text: str) -> tuple[Record, dict[str, list[range]], dict[str, EvenAxis]]:
    shared = decode(text.encode())
    coords = shared["record"]["coords"]
    ranges = {
        dim: [range(kept["from"], kept["to"]) for kept in own]
        for dim, own in shared["ranges"].items()
    }
    axes = {name: EvenAxis.of(axis, coords[name]["kind"]) for name, axis in shared["axes"].items()}
    return shared, ranges, axes


def _member(row: Record, origins: Sequence[Access], places: Mapping[str, Places]) -> Member:
    shared, ranges, axes = _shared(row["shared"])
    record, at = dict(shared["record"]), shared["at"]
    record |= {name: row[name] for name in (*_TEXT_FIELDS, "size_bytes") if row[name] is not None}
    if row["mtime_ns"] is not None:
        record["mtime_ns"] = BigInt(row["mtime_ns"])
    if row["array_address"] is not None:
        record["array_address"] = json.loads(row["array_address"])
    if row["first"] is not None:
        first, last, count = row["first"], row["last"], row["count"]
        time = record["coords"]["time"] | {"min": BigInt(first), "max": BigInt(last)}
        record["coords"] = record["coords"] | {"time": time}
        sizes = zip(record["dims"], record["shape"], strict=True)
        record["shape"] = [count if dim == "time" else size for dim, size in sizes]
        axes = axes | {"time": EvenAxis(first, last, count, axes["time"].step)}
        ranges, at = ranges | {"time": [range(row["from"], row["to"])]}, at | {"time": row["at"]}
    if None in record.get("shape", ()):
        del record["shape"]
    origin = origins[int(shared["origin"] or 0)]
    stored = StoredArray(row["path"], row["array_id"], record, None, origin)
    if row["run"] is not None:
        stored = replace(stored, run=range(row["run"], row["run"] + (stored.sizes["time"] or 0)))
    return Member(
        stored,
        ranges,
        at,
        axes,
        row["factor"],
        shared.get("mask"),
        places.get(shared.get("places", "")),
    )


def _with_shared(table: pa.Table) -> pa.Table:
    column = table.schema.get_field_index("shared")
    return table.set_column(column, "shared", pc.fill_null_forward(table["shared"]))


def _pieces(
    rows: Iterable[Record], origins: Sequence[Access], places: Mapping[str, Places]
) -> Iterator[Piece]:
    members: list[Member] = []
    for row in rows:
        if row["path"] is not None:
            members.append(_member(row, origins, places))
        if row["piece"] is not None:
            yield Piece(decode(row["piece"].encode()), members)
            members = []


def _tables(messages: Iterable[pa.Buffer]) -> Iterator[pa.Table]:
    tables = (pa.ipc.open_stream(message).read_all() for message in messages)
    return (table for table in tables if len(table))


def tables_in(messages: Iterable[pa.Buffer], places: dict[str, Places]) -> Iterator[pa.Table]:
    """Moves the geometries' coords, which are sent only once, out of the tables into `places`."""
    for table in _tables(messages):
        if table["places"].null_count < len(table):
            sent = map(Places.of, table["places"].drop_null().to_pylist())
            places |= {one.key: one for one in sent}
        yield table.drop_columns("places")


def pieces_of(
    messages: Iterable[pa.Buffer], *origins: Access, sent_back: Iterable[Piece] = ()
) -> Iterator[Piece]:
    """A member's `origin` is the position of its way to reach files."""
    members = (member for piece in sent_back for member in piece.members)
    places = {one.places.key: one.places for one in members if one.places}
    tables = tables_in(messages, places)
    rows = (row for table in tables for row in _with_shared(table).to_pylist())
    return _pieces(rows, origins, places)


def as_listed(pieces: Iterable[Piece]) -> tuple[list[Record], list[Access]]:
    """The `ListedPiece`s of src/plans/spool/listed.ts, and their members' origins."""
    origins: dict[Access, int] = {}

    def listed(member: Member) -> Record:
        stored = member.stored
        ranges = {
            dim: [{"from": kept.start, "to": kept.stop} for kept in own]
            for dim, own in member.ranges.items()
        }
        origin = str(origins.setdefault(stored.access, len(origins)))
        where = {"record": stored.record, "path": stored.path, "origin": origin}
        where |= {"places": member.places.key} if member.places else {}
        scaling = {"factor": member.factor, "mask": member.mask}
        return where | {"ranges": ranges, "at": member.at} | scaling

    return [
        {key: piece.about[key] for key in piece.about.keys() & {"snapped", "addedDims", "conflict"}}
        | {"members": [listed(member) for member in piece.members]}
        for piece in pieces
    ], list(origins)


def _compressed(table: pa.Table) -> bytes:
    """As one frame after its length. Arrow's own compression has a frame for each small buffer."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    plain = sink.getvalue()
    packed: bytes = pa.compress(plain, "zstd", asbytes=True)
    return len(plain).to_bytes(_LENGTH_BYTES) + packed


def _unpacked(block: bytes) -> pa.Buffer:
    length = int.from_bytes(block[:_LENGTH_BYTES])
    return pa.decompress(memoryview(block)[_LENGTH_BYTES:], length, "zstd")


def blocks_of(table: pa.Table, rows: int | None = None) -> Iterator[tuple[int, bytes]]:
    """Compressed blocks of at most so many rows, each with its length."""
    if rows is None:
        yield len(table), _compressed(table)
        return
    whole = _with_shared(table)
    for start in range(0, len(whole), rows):
        block = whole.slice(start, rows)
        yield len(block), _compressed(block)


@dataclass(frozen=True)
class PackedPlan:
    """Rows of the table, compressed, since a year of files has millions."""

    blocks: Sequence[bytes]
    starts: NDArray[np.int64]
    """The number of each block's first row. The first block may begin before row 0."""
    rows: int
    access: Access
    places: Mapping[str, Places]
    """Without them, its members have samples but not their geometry's coords."""

    @classmethod
    def of(
        cls, blocks: Sequence[tuple[int, bytes]], access: Access, places: Mapping[str, Places]
    ) -> "PackedPlan":
        edges = np.cumsum([0, *(rows for rows, _ in blocks)], dtype=np.int64)
        return cls([block for _, block in blocks], edges[:-1], int(edges[-1]), access, places)

    def sliced(self, start: int, stop: int) -> "PackedPlan":
        """A pickle of it has only the blocks that these rows are in."""
        first = int(np.searchsorted(self.starts, start, "right")) - 1
        kept = slice(first, int(np.searchsorted(self.starts, stop)) if stop > start else first)
        return replace(
            self, blocks=self.blocks[kept], starts=self.starts[kept] - start, rows=stop - start
        )

    def _listed(self) -> Iterator[dict[str, Any]]:
        tables = _tables(map(_unpacked, self.blocks))
        for start, table in zip(self.starts.tolist(), tables, strict=True):
            yield from _with_shared(table)[max(-start, 0) : self.rows - start].to_pylist()

    def members(self) -> list[Member]:
        return [_member(row, [self.access], self.places) for row in self._listed()]

    def pieces(self) -> Iterator[Piece]:
        return _pieces(self._listed(), [self.access], self.places)
