"""The index for archives of fibre-optic sensing (DAS) files.

import spoolhouse as sh

spool = sh.spool("/data/norfox").update()   # a DASCore spool
index = sh.open("/data/norfox")             # frames, SQL, sessions, sets and upkeep
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._node import VERSION
from .errors import (
    ConflictError,
    DamagedError,
    InvalidInputError,
    NotAnIndexError,
    SourceChangedError,
    SourceError,
    SpoolhouseError,
    SpoolhouseWarning,
    UnavailableError,
    UnknownOutcomeError,
    UnsupportedError,
)

if TYPE_CHECKING:
    from ._archive import rebuild, reconcile, scan, update, watch
    from ._index import Index, open, verify
    from ._selection import Selection
    from ._spool.spool import Spool as Spool
    from ._spool.spool import spool as spool

__version__ = VERSION

# `import *` leaves out the spool, which needs DASCore.
__all__ = [
    "ConflictError",
    "DamagedError",
    "Index",
    "InvalidInputError",
    "NotAnIndexError",
    "Selection",
    "SourceChangedError",
    "SourceError",
    "SpoolhouseError",
    "SpoolhouseWarning",
    "UnavailableError",
    "UnknownOutcomeError",
    "UnsupportedError",
    "open",
    "rebuild",
    "reconcile",
    "scan",
    "update",
    "verify",
    "watch",
]

# These load on first use: the command needs no pandas, and only the spool needs DASCore.
_NAMES_BY_MODULE = {
    "._archive": ["rebuild", "reconcile", "scan", "update", "watch"],
    "._index": ["Index", "open", "verify"],
    "._selection": ["Selection"],
    "._spool.spool": ["Spool", "spool"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(importlib.import_module(module, __name__), name)
        raise AttributeError(f"module 'spoolhouse' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, *_NAMES_BY_MODULE["._spool.spool"]]
