"""What each format does for an export."""

import abc
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import ClassVar

from .excerpt import Excerpt


class Writer(abc.ABC):
    extensions: ClassVar[tuple[str, ...]]
    """Of the file with an excerpt's samples, and then of any that go with it."""

    def __init__(self) -> None:
        self.losses: dict[str, str] = {}
        """By kind: what the format could not hold."""

    @abc.abstractmethod
    def files_of(self, excerpt: Excerpt) -> Iterator[tuple[Excerpt, int]]:
        """What each file holds, and its first time. Raises if the format cannot hold it."""

    def start(self, out: Path, names: Collection[str]) -> None:  # noqa: B027
        """Is told which files the export will put in the folder."""

    @abc.abstractmethod
    def write(self, excerpt: Excerpt, path: Path) -> None: ...

    def finish(self, folder: Path) -> None:  # noqa: B027
        """Writes what describes all the files."""
