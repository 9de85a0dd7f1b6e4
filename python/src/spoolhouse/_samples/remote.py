"""Data files on S3 and on web servers, through fsspec."""

import functools
import io
import math
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import numpy as np

from ..errors import SourceError
from .files import Bytes, DataFile, Span
from .stored import Access, StoredArray

_BYTES_AT_ONCE = 128 * 2**20
_HDF5_BLOCK = 256 * 1024
# Servers give times in whole seconds, by clocks of their own.
_SECONDS_OF_DOUBT = 2


def _file_system(url: str, access: Access) -> Any:
    import fsspec

    scheme = urlsplit(url).scheme
    if scheme in ("http", "https"):
        return fsspec.filesystem(scheme, encoded=True, client_kwargs={"trust_env": True})
    if scheme != "s3":
        return fsspec.filesystem(scheme)
    pays = access.requester_pays or os.environ.get("AWS_REQUEST_PAYER") == "requester"
    return fsspec.filesystem(
        scheme,
        anon=access.anonymous,
        requester_pays=pays and not access.anonymous,
        use_listings_cache=False,
    )


def _size_and_time(url: str, access: Access) -> tuple[int | None, int | None]:
    about = _file_system(url, access).info(url)
    text = about.get("Last-Modified")
    time = parsedate_to_datetime(text) if text else about.get("LastModified")
    return about["size"], int(time.timestamp()) if time else None


@functools.lru_cache(maxsize=64)
def _latest_unchanged_time(access: Access) -> float:
    """A server may give its files the time at which they were copied to it, not their own."""
    try:
        time = "://" in access.commit_path and _size_and_time(access.commit_path, access)[1]
    except OSError:
        return math.inf
    # If the index too is a later copy, a new time says nothing about a file.
    is_in_place = time and time <= access.commit_ns / 1e9 + _SECONDS_OF_DOUBT
    return (time or 0) + _SECONDS_OF_DOUBT if is_in_place else math.inf


class RemoteFile(DataFile):
    longest_read = 32 * 2**20
    widest_gap = 256 * 1024

    def __init__(self, array: StoredArray, name: str | None) -> None:
        super().__init__(array, name)
        self._is_on_web = array.path.startswith(("http://", "https://"))
        self._url = array.path
        if name is not None:
            self._url += "/" + (quote(name) if self._is_on_web else name)
        try:
            self._files = _file_system(self._url, array.access)
        except (ImportError, ValueError) as error:
            raise array.error(str(error).rstrip(".")) from error
        self._whole: Bytes | None = None

    @contextmanager
    def _requesting(self) -> Iterator[None]:
        try:
            yield
        except SourceError:
            raise
        except Exception as error:
            # To fsspec, a web server that fails or does not answer has no such file.
            cause = (self._is_on_web and error.__cause__) or error
            if isinstance(cause, FileNotFoundError) or getattr(cause, "status", 0) in (404, 410):
                raise self.array.changed("gone") from None
            raise self.array.error(str(cause).rstrip(".") or type(cause).__name__) from error

    def _fetch(self, spans: Sequence[Span]) -> list[Bytes]:
        starts, ends = [start for start, _, _ in spans], [start + size for start, size, _ in spans]
        if self._whole is None:
            with self._requesting():
                replies = self._files.cat_ranges([self._url] * len(spans), starts, ends)
                if failures := [reply for reply in replies if isinstance(reply, Exception)]:
                    raise failures[0]
            found = [np.frombuffer(reply, np.uint8) for reply in replies]
            # A simple web server answers with the whole file, whatever the range.
            size = None if self.name else self.array.record.get("size_bytes")
            if len(found[0]) <= spans[0][1] and len(found[0]) != size:
                return found
            self._whole = found[0]
        return [self._whole[start:end] for start, end in zip(starts, ends, strict=True)]

    def read(self, spans: Sequence[Span]) -> Iterator[Bytes]:
        at_once = max(1, _BYTES_AT_ONCE // max(length for _, length, _ in spans))
        # The first reply shows whether a web server honours ranges.
        starts = sorted({0, *range(int(self._is_on_web), len(spans), at_once)})
        for start, end in zip(starts, [*starts[1:], len(spans)], strict=True):
            group = spans[start:end]
            for (_, length, _), found in zip(group, self._fetch(group), strict=True):
                if len(found) != length:
                    raise self.cut_short()
                yield found

    def for_h5py(self) -> io.BufferedReader:
        size = None if self.name else self.array.record.get("size_bytes")
        with self._requesting():
            size = size or self._files.size(self._url)
        return io.BufferedReader(_Stream(self, size), _HDF5_BLOCK)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="spoolhouse-") as folder:
            # Some formats are known by their names.
            copy = Path(folder, Path(unquote(urlsplit(self._url).path)).name)
            with self._requesting():
                self._files.get_file(self._url, str(copy))
            yield copy

    def check(self) -> None:
        record, access = self.array.record, self.array.access
        with self._requesting():
            size, time = _size_and_time(self._url, access)
        # A folder's size and time in the index cover all its files.
        if not self.name and size is not None and size != record.get("size_bytes", size):
            raise self.array.changed()
        if time is None or "mtime_ns" not in record:
            return
        seconds, nanoseconds = divmod(record["mtime_ns"], 10**9)
        if time == seconds or (self.name and time < seconds):
            return
        # S3 lists times in whole milliseconds. A finer one is that of the original, on some disk.
        was_scanned_here = not self._is_on_web and nanoseconds % 10**6 == 0
        if was_scanned_here or time > _latest_unchanged_time(access):
            raise self.array.changed()


class _Stream(io.RawIOBase):
    def __init__(self, file: RemoteFile, size: int) -> None:
        self._file, self._size, self._position = file, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        length = max(0, min(len(buffer), self._size - self._position))
        if length:
            (found,) = self._file.read([(self._position, length, None)])
            memoryview(buffer).cast("B")[:length] = found.data
        self._position += length
        return length
