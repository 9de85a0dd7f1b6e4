"""The fingerprint of a data file, as spec/fingerprints.md defines it."""

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_DIGEST_LENGTH = 10
_PAGE = 4096
_END = 4 * _PAGE
_PROBE = 1024
_SMALL_FILE = 64 * 1024
_OF_FILE = re.compile(r"[0-9a-v]{10}([+-]\d{1,12}\.\d{1,2}){0,32}(~[0-9a-v]{8})?")
_OF_FOLDER = re.compile(r"[0-9a-v]{10}@(\d{1,15})/(\w[\w.-]{0,254})@(\d{1,15})")


class Covered(NamedTuple):
    """The bytes of one file that go into the digest."""

    name: str | None
    """None for the patch's own file. Otherwise another file of its folder source."""
    size: int
    spans: list[tuple[int, int]]
    """Offsets and lengths, in order."""


def _covered(name: str | None, size: int, listed: Sequence[tuple[int, int]] = ()) -> Covered:
    probes = [(n * (size // 4), _PROBE) for n in (1, 2, 3)]
    wanted = [(0, _END), (size - _END, _END), *probes, *listed]
    spans: list[tuple[int, int]] = []
    for offset, length in sorted(wanted) if size > _SMALL_FILE else [(0, size)]:
        start, end = max(offset, 0), min(offset + length, size)
        if start < end and spans and start <= sum(spans[-1]):
            start, end = spans[-1][0], max(end, sum(spans.pop()))
        if start < end:
            spans.append((start, end - start))
    return Covered(name, size, spans)


def covered_files(fingerprint: str, source_size: int) -> list[Covered] | None:
    """The patch's own file comes first. None if the text is no fingerprint."""
    if in_folder := _OF_FOLDER.fullmatch(fingerprint):
        size, marker, marker_size = in_folder.groups()
        return [_covered(None, int(size)), _covered(marker, int(marker_size))]
    if not _OF_FILE.fullmatch(fingerprint):
        return None
    listed = []
    for sign, skip, pages in re.findall(r"([+-])(\d+)\.(\d+)", fingerprint):
        skipped, length = int(skip) * _PAGE, int(pages) * _PAGE
        listed.append((skipped if sign == "+" else source_size - skipped - length, length))
    return [_covered(None, source_size, listed)]


def fits(fingerprint: str, files: Iterable[tuple[int, Iterable[NDArray[np.uint8]]]]) -> bool:
    """`files` has the size of each covered file, and the bytes of its spans."""
    digest = hashlib.sha256()
    for size, pieces in files:
        digest.update(b"%d\n" % size)
        for piece in pieces:
            digest.update(piece.data)
    text = base64.b32hexencode(digest.digest()[:_DIGEST_LENGTH]).decode().lower()
    return fingerprint.startswith(text[:_DIGEST_LENGTH])


def has_times(fingerprint: str | None) -> bool:
    """Whether it has a digest of the times, which only a scan can check."""
    return "~" in (fingerprint or "")
