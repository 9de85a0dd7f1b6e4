"""Reads index ranges of an array in a file. Every sample that we return comes from here."""

import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from .._records import Record
from ..errors import SourceChangedError, SourceError

Ranges = Mapping[str, range]
"""Indices by dim, in the order in which the file holds them. A dim that is not here is whole."""


@dataclass(frozen=True)
class StoredArray:
    """An array in a file, and the patch that the index has of it."""

    path: str
    """A local path, or a URL."""
    array_id: str
    record: Record
    run: range | None = None
    """The patch's rows along time, if it is only one run of the array."""
    anonymous: bool = False

    @property
    def sizes(self) -> dict[str, int | None]:
        """The patch's dims in order, each with its length if the index has that."""
        dims, coords = self.record.get("dims") or [], self.record["coords"]
        shape = self.record.get("shape") or [_count(coords.get(dim, {})) for dim in dims]
        return dict(zip(dims, shape, strict=True))

    def error(self, problem: str) -> SourceError:
        return SourceError(f"Cannot read {self.path}: {problem}.")


def _count(coord: Record) -> int | None:
    if "count" in coord or not coord.get("step") or "min" not in coord:
        return coord.get("count")
    return int(round((coord["max"] - coord["min"]) / abs(coord["step"])) + 1)


@dataclass(frozen=True)
class Samples:
    data: NDArray[Any]
    """With the dims in the record's order."""
    coords: dict[str, tuple[tuple[str, ...], NDArray[Any]]]
    """The dims and values of the coords that were asked for, over the whole patch."""


def read_samples(array: StoredArray, ranges: Ranges, coords: Collection[str] = ()) -> Samples:
    """`ranges` count from the patch's first sample. `coords` are those that only the file has."""
    from .dascore_reader import read_with_dascore

    if not array.sizes:
        raise array.error("the index does not have its dims. Scan it, or append it with `dims`")
    with (_downloaded if "://" in array.path else _unchanged)(array) as path:
        return read_with_dascore(path, array, ranges, coords)


def _changed(array: StoredArray, what: str) -> SourceChangedError:
    return SourceChangedError(
        f"{array.path} has {what} since it was indexed. Update the index, with "
        "`spool.update()` or `spoolhouse reconcile`, and select again."
    )


def _check_local(array: StoredArray) -> None:
    path = Path(array.path)
    try:
        # A folder's size and time in the index cover all its files, of which one holds the array.
        found = (path / array.array_id if path.is_dir() else path).stat()
    except (FileNotFoundError, NotADirectoryError):
        raise _changed(array, "gone") from None
    except OSError as error:
        raise array.error(str(error.strerror)) from error
    size = array.record.get("size_bytes", found.st_size)
    mtime = array.record.get("mtime_ns", found.st_mtime_ns)
    is_same = (found.st_size, found.st_mtime_ns) == (size, mtime)
    if not (found.st_mtime_ns <= mtime if path.is_dir() else is_same):
        raise _changed(array, "changed")


@contextmanager
def _unchanged(array: StoredArray) -> Iterator[Path]:
    _check_local(array)
    try:
        yield Path(array.path)
    finally:
        # It may have been rewritten while it was read.
        _check_local(array)


@contextmanager
def _downloaded(array: StoredArray) -> Iterator[Path]:
    from urllib.parse import quote, urlsplit

    import fsspec

    url = urlsplit(array.path)
    is_s3 = url.scheme == "s3"
    origin = f"{url.scheme}://{url.netloc}"
    address = array.path if is_s3 else origin + quote(array.path.removeprefix(origin), safe="/%=")
    with tempfile.TemporaryDirectory(prefix="spoolhouse-") as folder:
        # Some formats are known by their names.
        copy = Path(folder, Path(array.path).name)
        try:
            how = {"anon": array.anonymous, "use_listings_cache": False} if is_s3 else {}
            files = fsspec.filesystem(url.scheme, **how)
            files.get_file(address, str(copy))
            # A web server's times are those of its own copy, so there only the size can tell.
            seconds = int(files.modified(address).timestamp()) if is_s3 else None
        except FileNotFoundError:
            raise _changed(array, "gone") from None
        except Exception as error:
            raise array.error(str(error).rstrip(".")) from error
        size, mtime = copy.stat().st_size, array.record.get("mtime_ns")
        is_newer = seconds is not None and mtime is not None and seconds != mtime // 10**9
        if is_newer or size != array.record.get("size_bytes", size):
            raise _changed(array, "changed")
        yield copy
