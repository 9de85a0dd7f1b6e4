"""An array in a file, as the index knows it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from .._records import Record
from ..errors import SourceChangedError, SourceError

Ranges = Mapping[str, range]
"""Indices by dim, in the order in which the file holds them. A dim that is not here is whole."""


@dataclass(frozen=True)
class Access:
    """How to reach remote files. Credentials are never here: each process finds its own."""

    anonymous: bool = False
    requester_pays: bool = False
    commit_path: str = ""
    """With its time, the commit that was read. It tells how old a copy of the archive is."""
    commit_ns: int = 0

    @classmethod
    def of(cls, facts: Record) -> "Access":
        """From the `IndexFacts` of src/api/spool-plan.ts."""
        anonymous, pays = (bool(facts["access"].get(key)) for key in ("anonymous", "requesterPays"))
        return cls(anonymous, pays, facts["commit"]["path"], facts["commit"]["time"])


@dataclass(frozen=True)
class StoredArray:
    """An array in a file, and the patch that the index has of it."""

    path: str
    """A local path, or a URL."""
    array_id: str
    record: Record
    run: range | None
    """The patch's rows along time, if it is only one run of the array."""
    access: Access

    @cached_property
    def sizes(self) -> dict[str, int | None]:
        """The patch's dims in order, each with its length if the index has that."""
        dims, coords = self.record.get("dims") or [], self.record["coords"]
        shape = self.record.get("shape") or [_count(coords.get(dim, {})) for dim in dims]
        return dict(zip(dims, shape, strict=True))

    @property
    def is_remote(self) -> bool:
        return "://" in self.path and not self.path.startswith("file://")

    @property
    def is_stamped(self) -> bool:
        """Whether the record has what it takes to tell that the file has changed."""
        size, *others = map(self.record.get, ("size_bytes", "fingerprint", "mtime_ns"))
        return size is not None and others != [None, None]

    def in_array(self, ranges: Ranges) -> Ranges:
        """Turns the patch's own indices into its array's."""
        if self.run is None:
            return ranges
        own = ranges.get("time", range(len(self.run)))
        return {**ranges, "time": self.run[own.start : own.stop]}

    def error(self, problem: str) -> SourceError:
        return SourceError(f"Cannot read {self.path}: {problem}.")

    def shapeless(self) -> SourceError:
        return self.error(
            "the index lacks its dims or shape. Scan it, with `spool.update()` or "
            "`spoolhouse update`, or append it with both"
        )

    def changed(self, how: str = "changed") -> SourceChangedError:
        return SourceChangedError(
            f"{self.path} has {how} since it was indexed. Update the index, with "
            "`spool.update()` or `spoolhouse reconcile`, and select again."
            + " If `derive` made it, run that with retry=True."
            * ("set" in self.record)
        )


def _count(coord: Record) -> int | None:
    if "count" in coord or not coord.get("step") or "min" not in coord:
        return coord.get("count")
    return int(round((coord["max"] - coord["min"]) / abs(coord["step"])) + 1)
