"""An open index."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._connection import Connection
from ._generated.index import IndexQuestions
from ._selection import Selection
from ._values import Location

if TYPE_CHECKING:
    from ._spool.spool import Spool


class Index(Connection, IndexQuestions):
    """An open index; see `open`. It may be shared among threads, and pickled."""

    def __repr__(self) -> str:
        return f"<spoolhouse.Index at {self._opened_as[0]}>"

    def select(self, /, *selectors: str | Mapping[str, Any], **by_name: Any) -> Selection:
        """Starts a selection; see `Selection.select`."""
        return Selection(self).select(*selectors, **by_name)

    def spool(self) -> "Spool":
        """Every patch, as a DASCore spool."""
        return self.select().spool()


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
