"""Keyword arguments as selectors: tuples are ranges, and lists are alternatives."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._values import typed
from .errors import InvalidInputError

_ALTERNATIVES = (list, set, frozenset, range, np.ndarray, pd.Series, pd.Index)


def _scalar(name: str, value: Any) -> Any:
    scalar = typed(value)
    if not isinstance(scalar, str | int | dict):
        raise InvalidInputError(f"Cannot select by {name}={value!r}.")
    return scalar


def _end(name: str, value: Any) -> Any:
    return None if value is None or value is ... else _scalar(name, value)


def selector_value(name: str, value: Any) -> Any:
    if isinstance(value, tuple):
        if len(value) != 2:
            raise InvalidInputError(
                f"{name}: a tuple is a range, with two ends. For alternatives, give a list."
            )
        return {"min": _end(name, value[0]), "max": _end(name, value[1])}
    if isinstance(value, _ALTERNATIVES):
        return {"anyOf": [selector_value(name, item) for item in value]}
    if isinstance(value, Mapping) and value.keys() == {"not"}:
        return {"not": selector_value(name, value["not"])}
    if isinstance(value, Mapping):
        return {key: typed(item) for key, item in value.items()}
    return value if isinstance(value, re.Pattern) else _scalar(name, value)


def selector_values(by_name: Mapping[str, Any]) -> dict[str, Any]:
    """A name that is set to None is ignored."""
    return {
        name: selector_value(name, value) for name, value in by_name.items() if value is not None
    }
