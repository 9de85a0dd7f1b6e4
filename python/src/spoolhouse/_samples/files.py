"""Data files, which give their bytes only while they are as the index found them."""

import abc
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from ..errors import SourceChangedError, SourceError
from .fingerprint import Covered, covered_files, fits
from .stored import StoredArray

Bytes = NDArray[np.uint8]
Span = tuple[int, int, Bytes | None]
"""An offset, a length, and perhaps the place where those bytes are to end up."""


class DataFile(abc.ABC):
    longest_read: int
    widest_gap: int
    """Up to this many bytes are quicker to read than to skip."""

    def __init__(self, array: StoredArray, name: str | None) -> None:
        """`name` is that of the file, if the source is a folder."""
        if name is not None and re.search(r"[/\\]|^[A-Za-z]:|^\.{0,2}$", name):
            raise array.error(f"{name!r} is not the name of a file in it")
        self.array, self.name = array, name

    @abc.abstractmethod
    def read(self, spans: Sequence[Span]) -> Iterator[Bytes]:
        """The bytes of each span, which last only until the next are taken."""

    @abc.abstractmethod
    def for_h5py(self) -> Any: ...

    @abc.abstractmethod
    def read_covered(self, files: Sequence[Covered]) -> list[tuple[int, list[Bytes]]]:
        """The size of each file, and as much of each span as it has."""

    @abc.abstractmethod
    def has_size_and_time(self, size: int, mtime_ns: int) -> bool: ...

    @abc.abstractmethod
    def has_time(self, mtime_ns: int) -> bool: ...

    def check(self) -> None:
        """Raises if the file is not the one that was indexed. See spec/fingerprints.md."""
        array, record = self.array, self.array.record
        size, fingerprint = record["size_bytes"], record.get("fingerprint")
        if fingerprint is None:
            if not self.has_size_and_time(size, record["mtime_ns"]):
                raise array.changed()
            return
        covered = covered_files(fingerprint, size)
        if covered is None:
            raise array.error("its fingerprint in the index is not valid")
        found = self.read_covered(covered)
        if fits(fingerprint, found):
            return
        if self.name is None and found[0][0] == size and self.has_time(record.get("mtime_ns", 0)):
            raise SourceChangedError(
                f"{array.path} has changed since it was indexed. Its size and mtime are as they "
                "were, so run `spoolhouse rebuild`, with --under for this file alone."
            )
        raise array.changed()

    def cut_short(self) -> SourceError:
        return self.array.error("it ends before its samples do")


class LocalFile(DataFile):
    # What is read must still be in the processor's cache when the wanted samples are picked out.
    longest_read = 512 * 1024
    widest_gap = 32 * 1024

    def __init__(self, array: StoredArray, name: str | None) -> None:
        source = array.path
        if source.startswith("file://"):
            from urllib.request import url2pathname

            source = url2pathname(urlsplit(source).path)
        self._source = Path(source)
        super().__init__(array, (name or array.array_id) if self._source.is_dir() else None)
        self._path = self._source / self.name if self.name else self._source
        self._mtime_at_start = self._mtime()

    def read(self, spans: Sequence[Span]) -> Iterator[Bytes]:
        scratch = np.empty(self.longest_read, np.uint8)
        # Not a memory map, with which a file that is cut short meanwhile would kill the process.
        with self._path.open("rb", buffering=0) as file:
            for offset, length, place in spans:
                target = scratch[:length] if place is None else place
                rest = target.data
                file.seek(offset)
                while rest:
                    count = file.readinto(rest)
                    if not count:
                        raise self.cut_short()
                    rest = rest[count:]
                yield target

    def for_h5py(self) -> Path:
        return self._path

    def read_covered(self, files: Sequence[Covered]) -> list[tuple[int, list[Bytes]]]:
        found = []
        for name, _, spans in files:
            path = self._source / name if name else self._path
            with self._opening(), path.open("rb", buffering=0) as file:
                pieces = []
                for offset, length in spans:
                    file.seek(offset)
                    pieces.append(np.frombuffer(file.read(length), np.uint8))
                found.append((os.fstat(file.fileno()).st_size, pieces))
        return found

    def has_size_and_time(self, size: int, mtime_ns: int) -> bool:
        with self._opening():
            found = self._path.stat()
        # A folder's size and time in the index cover all its files.
        if self.name:
            return found.st_mtime_ns <= mtime_ns
        return (found.st_size, found.st_mtime_ns) == (size, mtime_ns)

    def has_time(self, mtime_ns: int) -> bool:
        return self._mtime() == mtime_ns

    def check(self) -> None:
        super().check()
        # A write during the read may have changed samples that the fingerprint does not cover.
        if not self.has_time(self._mtime_at_start):
            raise self.array.changed()

    def _mtime(self) -> int:
        with self._opening():
            return self._path.stat().st_mtime_ns

    @contextmanager
    def _opening(self) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, NotADirectoryError):
            raise self.array.changed("gone") from None
        except OSError as error:
            raise self.array.error(str(error.strerror)) from error
