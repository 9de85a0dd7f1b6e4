"""The coords that a geometry gives to a patch's channels. See src/plans/places/wire.ts."""

import json
from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._records import Record


@dataclass(frozen=True, eq=False)
class Places:
    """A plan has them once, however many of its members share them."""

    key: str
    coords: Mapping[str, NDArray[Any]]
    """For all the patch's channels."""

    @classmethod
    def of(cls, text: str) -> "Places":
        sent = json.loads(text)
        return cls(sent["key"], {name: _values(one) for name, one in sent["coords"].items()})


def _values(packed: Record) -> NDArray[Any]:
    if "numbers" in packed:
        return np.frombuffer(b64decode(packed["numbers"]), "<f8")
    texts: NDArray[Any] = np.array(packed["texts"])[
        np.frombuffer(b64decode(packed["codes"]), "<i4")
    ]
    return texts
