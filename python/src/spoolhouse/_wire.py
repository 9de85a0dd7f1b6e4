"""JSON, with tags for the values that it lacks. src/rpc/wire.ts is the other side."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._regex import javascript_regex

_TAG = "\0"
_LARGEST_EXACT_FLOAT = 2**53 - 1


class BigInt(int):
    """An int that is a `bigint` in JavaScript, as nanoseconds are."""


@dataclass(frozen=True)
class Tagged:
    """Something that Node makes: a callback, a signal, or the result of other steps."""

    tag: str
    value: Any = None


def encode(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Tagged):
        return {_TAG: [value.tag, encode(value.value)]}
    if isinstance(value, int) and (isinstance(value, BigInt) or abs(value) > _LARGEST_EXACT_FLOAT):
        return {_TAG: ["bigint", str(value)]}
    if isinstance(value, float) and not math.isfinite(value):
        return {_TAG: ["number", json.dumps(value)]}
    if isinstance(value, re.Pattern):
        return {_TAG: ["regex", javascript_regex(value)]}
    if isinstance(value, Mapping):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    return value


def _untag(value: dict[str, Any]) -> Any:
    if _TAG not in value:
        return value
    tag, text = value[_TAG]
    return BigInt(text) if tag == "bigint" else float(text)


def decode(text: bytes) -> Any:
    return json.loads(text, object_hook=_untag)
