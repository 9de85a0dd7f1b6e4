"""The index for archives of fibre-optic sensing (DAS) files.

import spoolhouse as sh

spool = sh.spool("/data/norfox").update()   # a DASCore spool
index = sh.open("/data/norfox")             # frames, SQL, sessions, sets and upkeep
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from . import errors
from ._generated import FUNCTIONS as _FUNCTIONS
from ._node import VERSION
from .errors import *  # noqa: F403

__version__ = VERSION

if TYPE_CHECKING:
    from . import results as results
    from ._derive.passes import DeriveReport as DeriveReport
    from ._generated.functions import *  # noqa: F403
    from ._index import Index as Index
    from ._index import open as open
    from ._selection import Selection as Selection
    from ._spool.spool import Spool as Spool
    from ._spool.spool import spool as spool
else:
    # These load on first use: the command needs no pandas, and only the spool needs DASCore.
    _NAMES_BY_MODULE = {
        "._derive.passes": ["DeriveReport"],
        "._generated.functions": _FUNCTIONS,
        "._index": ["Index", "open"],
        "._selection": ["Selection"],
        "._spool.spool": ["Spool", "spool"],
    }

    _errors = [name for name in dir(errors) if name.endswith(("Error", "Warning"))]
    # `import *` leaves out the spool, which needs DASCore.
    __all__ = [*_errors, *_FUNCTIONS, "DeriveReport", "Index", "Selection", "open"]

    def __getattr__(name: str) -> Any:
        if name == "results":
            return importlib.import_module(".results", __name__)
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                if name in ("open", "spool") and __name__ + module not in sys.modules:
                    importlib.import_module("._pipe", __name__).start_early()
                return getattr(importlib.import_module(module, __name__), name)
        raise AttributeError(f"module 'spoolhouse' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, *_NAMES_BY_MODULE["._spool.spool"], "results"]
