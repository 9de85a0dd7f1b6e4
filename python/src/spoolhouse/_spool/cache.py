"""Where the index of a read-only archive is kept."""

import hashlib
import os
from pathlib import Path

import platformdirs

from .._connection import Connection
from .._query import Query
from ..errors import NotAnIndexError


def is_read_only_folder(location: str) -> bool:
    return Path(location).is_dir() and not os.access(location, os.W_OK)


def cached_index(location: str) -> Path | None:
    """None if the archive can hold its own index, or already does: that has its corrections."""
    if "://" in location:
        return None
    archive = Path(location).resolve()
    name = f"{archive.name[:50]}-{hashlib.sha256(os.fsencode(archive)).hexdigest()[:16]}"
    index = platformdirs.user_cache_path("spoolhouse") / "indexes" / name
    if not index.exists() and not is_read_only_folder(location):
        return None
    try:
        with Connection(location) as own:
            Query(own)._pinned()
    except NotAnIndexError:
        return index
    return None
