"""Opens a data file, on a disk or on a server, and checks that it is the one that was indexed."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import SourceChangedError
from .files import DataFile, LocalFile
from .fingerprint import has_times
from .from_node import check_in_node
from .stored import StoredArray


@contextmanager
def unchanged(array: StoredArray, name: str | None = None) -> Iterator[DataFile]:
    """The check comes last, since a file may be rewritten while it is read."""
    if not array.is_stamped:
        raise SourceChangedError(
            f"The index has no size and mtime of {array.path}, so it cannot tell whether the file "
            "has changed. Scan it, with `spoolhouse update`, and select again."
        )
    if array.is_remote:
        from .remote import RemoteFile

        file: DataFile = RemoteFile(array, name)
    else:
        file = LocalFile(array, name)
    try:
        yield file
    except Exception as error:
        # Another file in this one's place can fail in any way, and the change is the real cause.
        file.check()
        if not isinstance(error, OSError | KeyError):
            raise
        raise array.error(str(error).rstrip(".")) from error
    file.check()
    record = array.record
    if has_times(record.get("fingerprint")) and not file.has_time(record.get("mtime_ns", 0)):
        check_in_node(array)
