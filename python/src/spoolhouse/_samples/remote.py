"""Data files on S3 and on web servers."""

import functools
import io
import math
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import numpy as np

from ..errors import SourceError
from .files import Bytes, DataFile, Span
from .fingerprint import Covered
from .servers import REQUESTS_AT_ONCE, Reply, server_of
from .stored import Access, StoredArray

_BYTES_AT_ONCE = 128 * 2**20
_HDF5_BLOCK = 256 * 1024
# Servers give times in whole seconds, by clocks of their own.
_SECONDS_OF_DOUBT = 2


@functools.cache
def _threads(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(REQUESTS_AT_ONCE, "spoolhouse-request")


@functools.lru_cache(maxsize=64)
def _latest_unchanged_time(access: Access) -> float:
    """A server may give its files the time at which they were copied to it, not their own."""
    commit = access.commit_path
    try:
        time = "://" in commit and server_of(commit, access).head(commit).seconds
    except OSError:
        return math.inf
    # If the index too is a later copy, a new time says nothing about a file.
    is_in_place = time and time <= access.commit_ns / 1e9 + _SECONDS_OF_DOUBT
    return (time or 0) + _SECONDS_OF_DOUBT if is_in_place else math.inf


@functools.lru_cache(maxsize=10_000)
def _has_passed(*version: object) -> threading.Event:
    """It is set once this version of a file has passed its check."""
    return threading.Event()


class RemoteFile(DataFile):
    longest_read = 32 * 2**20
    widest_gap = 256 * 1024

    def __init__(self, array: StoredArray, name: str | None) -> None:
        super().__init__(array, name)
        self._is_on_web = array.path.lower().startswith(("http://", "https://"))
        self._url = self._url_of(name)
        with self._requesting():
            self._server = server_of(self._url, array.access)
        self._first: Reply | None = None

    def _url_of(self, name: str | None) -> str:
        if name is None:
            return self.array.path
        return f"{self.array.path}/{quote(name) if self._is_on_web else name}"

    @contextmanager
    def _requesting(self) -> Iterator[None]:
        try:
            yield
        except SourceError:
            raise
        except FileNotFoundError:
            raise self.array.changed("gone") from None
        except Exception as error:
            raise self.array.error(str(error).rstrip(".") or type(error).__name__) from error

    def _fetch(self, requests: Sequence[tuple[str, int, int]]) -> list[Reply]:
        """Takes one round trip, or none once the server has sent the whole file."""

        def get(request: tuple[str, int, int]) -> Reply:
            url, offset, length = request
            if url == self._url and self._first and self._first.is_whole:
                return self._first
            return self._server.get(url, offset, length)

        with self._requesting():
            each = _threads(os.getpid()).map if len(requests) > 1 else map
            replies = list(each(get, requests))
        for (url, _, _), reply in zip(requests, replies, strict=True):
            if url == self._url and reply.data:
                self._first = self._first or reply
                if reply.version != self._first.version:
                    raise self.array.changed()
        return replies

    def read(self, spans: Sequence[Span]) -> Iterator[Bytes]:
        at_once = max(1, _BYTES_AT_ONCE // max(length for _, length, _ in spans))
        # The first reply shows whether a web server honours ranges.
        alone = int(self._is_on_web and self._first is None)
        starts = sorted({0, *range(alone, len(spans), at_once)})
        for start, end in zip(starts, [*starts[1:], len(spans)], strict=True):
            requests = [(self._url, offset, length) for offset, length, _ in spans[start:end]]
            for (_, offset, length), reply in zip(requests, self._fetch(requests), strict=True):
                found = _bytes_in(reply, offset, length)
                if len(found) != length:
                    raise self.cut_short()
                yield found

    def read_covered(self, files: Sequence[Covered]) -> list[tuple[int, list[Bytes]]]:
        urls = [self._url_of(name or self.name) for name, _, _ in files]
        requests = [
            (url, *span) for url, file in zip(urls, files, strict=True) for span in file.spans
        ]
        replies = iter(self._fetch(requests))
        found = []
        for _, size, spans in files:
            own = [(next(replies), *span) for span in spans]
            stated = next((reply.size for reply, _, _ in own if reply.size is not None), size)
            found.append((stated, [_bytes_in(*each) for each in own]))
        return found

    def check(self) -> None:
        """S3's ETag changes with the content, so a file that is read again needs no new check."""
        first, fingerprint = self._first, self.array.record.get("fingerprint")
        # The fingerprint of a folder's file covers a second file too.
        if not (first and fingerprint and self._url.startswith("s3://")) or self.name:
            return super().check()
        passed = _has_passed(self._url, first.version, first.seconds, first.size, fingerprint)
        if not passed.is_set():
            super().check()
            passed.set()

    def for_h5py(self) -> io.BufferedReader:
        size = None if self.name else self.array.record.get("size_bytes")
        with self._requesting():
            size = size or self._server.head(self._url).size or 0
        return io.BufferedReader(_Stream(self, size), _HDF5_BLOCK)

    def has_size_and_time(self, size: int, mtime_ns: int) -> bool:
        with self._requesting():
            found = self._server.head(self._url)
        # A folder's size and time in the index cover all its files.
        if not self.name and found.size not in (None, size):
            return False
        seconds, nanoseconds = divmod(mtime_ns, 10**9)
        if (
            found.seconds is None
            or found.seconds == seconds
            or (self.name and found.seconds < seconds)
        ):
            return True
        # S3 lists times in whole milliseconds. A finer one is that of the original, on some disk.
        was_scanned_here = not self._is_on_web and nanoseconds % 10**6 == 0
        return not was_scanned_here and found.seconds <= _latest_unchanged_time(self.array.access)

    def has_time(self, mtime_ns: int) -> bool:
        return self._first is not None and self._first.seconds == mtime_ns // 10**9


def _bytes_in(reply: Reply, offset: int, length: int) -> Bytes:
    found = np.frombuffer(reply.data, np.uint8)
    return found[offset : offset + length] if reply.is_whole else found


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
