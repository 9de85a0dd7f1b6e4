"""Data files, which give their bytes only while they are as the index found them."""

import abc
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from ..errors import SourceError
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
        self.array, self.name = array, name

    @abc.abstractmethod
    def read(self, spans: Sequence[Span]) -> Iterator[Bytes]:
        """The bytes of each span, which last only until the next are taken."""

    @abc.abstractmethod
    def for_h5py(self) -> Any: ...

    @abc.abstractmethod
    def on_disk(self) -> AbstractContextManager[Path]: ...

    @abc.abstractmethod
    def check(self) -> None:
        """Raises if the file is not the one that was indexed."""

    def cut_short(self) -> SourceError:
        return self.array.error("it ends before its samples do")


class LocalFile(DataFile):
    # What is read must still be in the processor's cache when the wanted samples are picked out.
    longest_read = 512 * 1024
    widest_gap = 32 * 1024

    def __init__(self, array: StoredArray, name: str | None) -> None:
        super().__init__(array, name)
        source = array.path
        if source.startswith("file://"):
            from urllib.request import url2pathname

            source = url2pathname(urlsplit(source).path)
        self._is_in_folder = Path(source).is_dir()
        self._path = Path(source, name or array.array_id) if self._is_in_folder else Path(source)
        self.check()

    def read(self, spans: Sequence[Span]) -> Iterator[Bytes]:
        scratch = np.empty(self.longest_read, np.uint8)
        # Not a memory map, with which a file that is cut short meanwhile would kill the process.
        with self._path.open("rb", buffering=0) as file:
            for offset, length, place in spans:
                target = scratch[:length] if place is None else place
                rest = target.data
                while rest:
                    count = os.preadv(file.fileno(), [rest], offset + length - len(rest))
                    if not count:
                        raise self.cut_short()
                    rest = rest[count:]
                yield target

    def for_h5py(self) -> Path:
        return self._path

    def on_disk(self) -> AbstractContextManager[Path]:
        return nullcontext(self._path)

    def check(self) -> None:
        try:
            found = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            raise self.array.changed("gone") from None
        except OSError as error:
            raise self.array.error(str(error.strerror)) from error
        size = self.array.record.get("size_bytes", found.st_size)
        mtime = self.array.record.get("mtime_ns", found.st_mtime_ns)
        is_same = (found.st_size, found.st_mtime_ns) == (size, mtime)
        # A folder's size and time in the index cover all its files.
        if not (found.st_mtime_ns <= mtime if self._is_in_folder else is_same):
            raise self.array.changed()


@contextmanager
def unchanged(array: StoredArray, name: str | None = None) -> Iterator[DataFile]:
    """The check comes last, since a file may be rewritten while it is read."""
    if array.is_remote:
        from .remote import RemoteFile

        file: DataFile = RemoteFile(array, name)
    else:
        file = LocalFile(array, name)
    try:
        yield file
    except (SourceError, OSError, KeyError) as error:
        file.check()
        if isinstance(error, SourceError):
            raise
        raise array.error(str(error).rstrip(".")) from error
    file.check()
