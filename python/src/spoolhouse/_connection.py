"""An index that is open in Node."""

import uuid
import weakref
from collections.abc import Mapping
from typing import Any, Self

from ._asking import Askable
from ._calls import Steps
from ._pipe import release
from ._values import Location, options, place
from .errors import InvalidInputError


def access_in(how: Mapping[str, Any]) -> dict[str, Any]:
    return {name: bool(how.get(name)) for name in ("anonymous", "requester_pays")}


class Connection(Askable):
    """Node opens the index at the first call, and again if its process has been replaced."""

    def __init__(self, location: Location, **how: Any) -> None:
        self._opened_as = (place(location), how)
        self._access = access_in(how)
        self._handle = uuid.uuid4().hex
        self._release = weakref.finalize(self, release, self._handle)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (type(self), *self._opened_as)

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

    @property
    def location(self) -> str:
        return str(self._steps.then("location").value())


def _reopen(kind: type[Connection], location: str, how: dict[str, Any]) -> Connection:
    return kind(location, **how)
