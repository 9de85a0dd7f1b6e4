"""An open index."""

import uuid
import weakref
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from ._calls import Steps
from ._generated.index import IndexQuestions
from ._pipe import release
from ._selection import Selection
from ._values import Location, options, place
from .errors import InvalidInputError

if TYPE_CHECKING:
    from ._spool.spool import Spool


def access_in(how: Mapping[str, Any]) -> dict[str, Any]:
    return {name: bool(how.get(name)) for name in ("anonymous", "requester_pays")}


class Index(IndexQuestions):
    """An open index; see `open`. It may be shared among threads, and pickled."""

    def __init__(self, location: Location, **how: Any) -> None:
        self._opened_as = (place(location), how)
        self._access = access_in(how)
        self._handle = uuid.uuid4().hex
        self._release = weakref.finalize(self, release, self._handle)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, self._opened_as

    @property
    def _steps(self) -> Steps:
        if not self._release.alive:
            raise InvalidInputError(f"The index at {self._opened_as[0]} has been closed.")
        location, how = self._opened_as
        return Steps().then("index", self._handle, location, options(**how))

    def close(self) -> None:
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<spoolhouse.Index at {self._opened_as[0]}>"

    @property
    def location(self) -> str:
        return str(self._steps.then("location").value())

    def select(self, /, *selectors: str | Mapping[str, Any], **by_name: Any) -> Selection:
        """Starts a selection; see `Selection.select`."""
        return Selection(self).select(*selectors, **by_name)

    def spool(self) -> "Spool":
        """Every patch, as a DASCore spool."""
        return self.select().spool()


def _reopen(location: str, how: dict[str, Any]) -> Index:
    return Index(location, **how)


def open(
    location: Location,
    *,
    create: bool = False,
    anonymous: bool = False,
    requester_pays: bool = False,
) -> Index:
    """Opens an index, or the one in an archive: a folder, an `s3://` prefix or an `https://` URL.

    `create` makes one if there is none. `anonymous` reads a public bucket with no credentials.
    """
    index = Index(location, create=create, anonymous=anonymous, requester_pays=requester_pays)
    # A wrong location should fail here, and not at the first question.
    index._steps.then("location").value()
    return index
