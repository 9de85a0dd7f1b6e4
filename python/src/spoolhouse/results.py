"""The types of results. Each TypedDict is a plain dict, with these keys."""
# Made by `npm run generate` from src/api/questions. Do not edit.
# ruff: noqa
# fmt: off

from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

import numpy as np
import pandas as pd

class UpdateResult(TypedDict):
    version: int
    """The index's version afterwards."""
    sources: int
    """Found in the archive."""
    scanned: int
    """Opened this time, because they were new or had changed, or an older scanner had given their rows."""
    copied: int
    """With `copied`: found to be as the index describes them, and given their new mtimes."""
    patches: int
    """Written for those."""
    failed: int
    """Sources that are broken, whether found so now or before."""
    unknown: int
    """Files of no known format, whether found so now or before."""
    unreadable: int
    """Files and folders that could not be read. Their rows stay, and they are tried again."""
    removed: int
    renamed: int

class PatchRecord(TypedDict):
    base_uri: NotRequired[str]
    source_path: str
    source_format: NotRequired[str]
    format_version: NotRequired[str]
    source_patch_id: str
    mtime_ns: NotRequired[np.datetime64]
    size_bytes: NotRequired[int]
    fingerprint: NotRequired[str]
    """Stands for the content of its file, whatever its name and mtime. A scan gives it."""
    set: NotRequired[str]
    condition: NotRequired[str]
    dims: NotRequired[list[str]]
    shape: NotRequired[list[int]]
    correction_ids: NotRequired[list[int]]
    """The corrections that have changed it. Absent if none has."""
    array_address: NotRequired[dict[str, Any]]
    """Where the samples lie in the source, if that is known."""
    attrs: dict[str, Any]
    coords: dict[str, Any]

class BatchResult(TypedDict):
    patches: int
    replaced: int
    removed: int
    version: int
    """The commit that holds the batch; the latest version if there was nothing to write."""
    retracted_sources: int
    """Sources replaced or removed, including those that have no patches."""
    skipped: bool
    """An earlier batch had the same `id`, so nothing was written."""

class BeforeAndAfter(TypedDict):
    before: PatchRecord | None
    after: PatchRecord | None

class CorrectResult(TypedDict):
    id: int
    version: int
    """The new version; the latest if nothing was committed."""
    patches: int
    """The indexed patches that changed."""
    examples: list[BeforeAndAfter]
    """A few of them."""
    stale_sets: list[str]
    """The sets that became stale. Unknown in a dry run, and so empty."""
    moved_under_geometries: list[int]
    """The geometries under which it moved or renamed channels, so that those have other places or none."""
    skipped: bool
    """It had been done already, so nothing was committed."""
    cut_patches: int
    """Patches that lie partly outside a selector's range, and were taken whole."""

class RevertResult(TypedDict):
    id: int
    version: int
    """The new version; the latest if nothing was committed."""
    patches: int
    """The indexed patches that changed."""
    examples: list[BeforeAndAfter]
    """A few of them."""
    stale_sets: list[str]
    """The sets that became stale. Unknown in a dry run, and so empty."""
    moved_under_geometries: list[int]
    """The geometries under which it moved or renamed channels, so that those have other places or none."""
    skipped: bool
    """It had been done already, so nothing was committed."""

class RevertGeometryResult(TypedDict):
    id: int
    version: int
    """The new version; the latest if nothing was committed."""
    skipped: bool
    """It had been done already, so nothing was committed."""

class GeometryResult(TypedDict):
    id: int
    version: int
    """The new version; the latest if nothing was committed."""
    skipped: bool
    """It had been done already, so nothing was committed."""
    patches: int
    """The indexed patches that now have it."""
    rows: int
    along: str
    """`distance`, or `channel` for patches that have no distances."""
    start: float
    """Where its first row lies."""
    end: float
    """Where its last row lies."""
    columns: list[str]

class Explanation(TypedDict):
    parts: int
    parts_kept: int
    """Those that the log's bounds do not rule out."""
    row_groups: int
    """In the parts that were kept."""
    row_groups_kept: int
    """Those that their statistics do not rule out."""
    columns: int
    """The distinct stored columns of the parts that were kept."""
    columns_read: Any
    retraction_parts_read: int
    bytes: int
    """The size of every part."""
    bytes_fetched: int
    """What is read from the disk, S3 or a web server, with nothing cached."""
    rows: int

@dataclass(frozen=True)
class OverviewReport:
    name: str
    """That of the first level's product. The others start with it."""
    made: int
    current: int
    """They needed nothing."""
    removed: int
    """They have lost all their data."""
    failed: int
    """Of any level, now or before."""
    waiting: int
    """For more data."""

class IndexInfo(TypedDict):
    location: str
    archive: str | None
    version: int
    committed: pd.Timestamp
    sources: int
    """Those that have patches."""
    patches: int
    """Does not count observations."""
    observations: int
    empty_sources: int
    failed_sources: int
    unknown_files: int
    time_min: pd.Timestamp | None
    time_max: pd.Timestamp | None
    parts: int
    retraction_parts: int
    bytes: int
    """The size of both kinds of part."""
    encodings: Any
    """The versions in use, of each type that has several."""

class AddToSetResult(TypedDict):
    version: int
    """The new version; the latest if nothing was committed."""
    sources: int
    patches: int
    """All those of the sources, whether or not they matched."""

class NewSetResult(TypedDict):
    version: int
    """The commit that made the set."""

class SetDetail(TypedDict):
    name: str
    status: str
    patches: int | None
    """Does not count observations."""
    observations: int | None
    analyser: str | None
    analyser_version: str | None
    parameters: Any
    inputs: Any
    """The sets that it derives from directly, and those that derive directly from it."""
    outputs: Any
    matching: Any
    """The selectors by which it takes sources, if it does."""
    input_sources: int
    stale_inputs: Any
    """The sets that it was made from which have lost a source since, or are stale themselves."""
    stale_sources: int | None
    stale_corrections: Any
    """The corrections that have changed its inputs, or whose revert has."""
    outdated_windows: int | None
    """For a derived product, which is stale while it has any."""
    created: pd.Timestamp
    created_version: int
    invalidated: pd.Timestamp | None
    invalidated_version: int | None
    cause: str | None
    """The set that the user invalidated: this one, or one that it derives from."""
    reason: str | None
    sources: Any
    """Its input sources."""
    lost_sources: Any
    """The latest sources that were rewritten in its input sets, or taken out of them."""
    corrections: Any
    """Those of `stale_corrections`."""
    ancestors: Any
    """All that it derives from, and all that derives from it, each in order of creation."""
    descendants: Any

class InvalidateResult(TypedDict):
    version: int
    """The new version; the latest if nothing was committed."""
    invalidated: list[str]
    """The sets that had been valid until now."""

class Tag(TypedDict):
    name: str
    version: int

class CompactResult(TypedDict):
    version: int
    """The version of the last step; the latest if nothing was committed."""
    parts_removed: int
    parts_added: int
    """Unknown in a dry run, and so 0."""
    retractions_removed: int
    rows_written: int
    rows_cancelled: int

class RemoveResult(TypedDict):
    version: int
    """The new version; the latest if nothing was committed."""
    sources: int
    patches: int
    """All those of the sources."""
    unmatched_patches: int
    """The patches that did not match, and were removed because another patch of their source did."""
    first_paths: list[str]
    """The paths of the first ten sources, in order."""

class DroppedFile(TypedDict):
    file: str
    """Its key in the index."""
    rows: int
    first_path: str
    """The first and last path that it named."""
    last_path: str
    losses: list[str]
    """What `update` will not bring back, in sentences."""

class Damage(TypedDict):
    file: str
    """The object's key in the index."""
    fault: str
    """What is wrong with it, as in \"is missing\"."""

class RepairResult(TypedDict):
    version: int
    """The new version; the latest if nothing was committed."""
    dropped: list[DroppedFile]
    damage: list[Damage]
    """What a repair cannot mend."""

class UpgradeResult(TypedDict):
    version: int
    """The new version; the latest if the index was in the newest format already."""
    previous_format: int
    """The index's format before, and now."""
    format: int

class VacuumResult(TypedDict):
    version: int
    oldest_version: int
    """Earlier snapshots can no longer be read, unless they are tagged."""
    files: list[str]
    """The keys deleted, or that would be in a dry run."""
    bytes: int

class VerifyResult(TypedDict):
    version: int
    parts: int
    """The parts and files of retractions, in every snapshot that may still be read."""
    rows: int
    damage: list[Damage]
    """Empty if the index is sound."""
