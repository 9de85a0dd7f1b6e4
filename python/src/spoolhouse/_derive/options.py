"""Checks the arguments of `derive`, and spells them as Node takes them."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict

import numpy as np

from .._records import Record
from .._values import Duration, Location, Names, duration, known, names, options, place, plain
from ..errors import InvalidInputError


class DeriveOptions(TypedDict, total=False):
    pad: Duration
    """The function gets this much more on each side. A result along time is trimmed back."""
    fill: float
    """Give the function the whole window as one even array, with this value in the gaps."""
    min_fraction: float
    """A window that has less than this share of its samples is skipped."""
    wait: Duration
    """How long after its end a window waits for the line to record past it; by default `every`."""
    out: Location
    """A folder or `s3://` prefix for the results; by default `products` in the index."""
    parameters: Mapping[str, Any]
    """The function's keywords: numbers, text, times, and lists, arrays and dicts of those."""
    version: str | int
    """Of the function. A new one redoes every window."""
    on_code_change: Literal["redo", "keep"]
    """What to do if the function's source has changed and `version` has not. By default, refuse."""
    by: Names
    """The attrs on which a stream's patches agree, in the place of the usual ones."""
    tolerance: float
    """How many steps after the latest sample a patch may start; by default 1.5."""
    max_gap: Duration
    """Gaps up to this long do not end a piece either."""
    client: Any
    """A `concurrent.futures.Executor` or a Dask client, in which to run the function."""
    shard: str | tuple[int, int]
    """Make only one share of the windows, such as `"3/16"`. Shares count from 0."""
    watch: bool | Duration
    """Go on until Ctrl-C. A duration is the pause between passes, which is otherwise 2 s."""
    retry: bool
    """Also try again the windows that have failed, and make again those whose files have gone."""
    dry_run: bool
    """Only count."""
    progress: bool
    """Show or hide the bar."""


def _shard(share: Any) -> Record | None:
    if share is None:
        return None
    text = share if isinstance(share, str) else "/".join(map(str, np.atleast_1d(share)))
    if not (found := re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)):
        raise InvalidInputError(f"A shard is I/N, such as '3/16', not {share!r}.")
    return {"index": int(found[1]), "count": int(found[2])}


def _parameters(function: Callable[..., Any], given: Mapping[str, Any]) -> Any:
    """As JSON, by which a change in them is noticed."""

    def spell(value: Any) -> Any:
        simple = list(value) if isinstance(value, np.ndarray | range) else plain(value)
        if simple is value:
            raise TypeError(f"{type(value).__name__} is no number, text, time, list or dict")
        return simple

    try:
        signature = inspect.signature(function)
    except ValueError:
        signature = None
    try:
        if signature:
            signature.bind(None, **given)
        # Beyond 53 bits, an int would be rounded in Node.
        exact = lambda text: int(text) if abs(int(text)) < 2**53 else text  # noqa: E731
        return json.loads(json.dumps(dict(given), default=spell), parse_int=exact)
    except TypeError as error:
        raise InvalidInputError(f"The function cannot take these parameters: {error}.") from None


def for_node(function: Callable[..., Any], every: Duration, given: DeriveOptions) -> Record:
    """A `DerivationOptions` of src/products/derivation.ts."""
    if not callable(function):
        raise InvalidInputError(f"derive takes a name and then a function, not {function!r}.")
    how: Mapping[str, Any] = known(given, DeriveOptions)
    as_given = ("fill", "min_fraction", "on_code_change", "tolerance", "retry", "dry_run")
    version = how.get("version")
    return options(
        every=duration(every),
        out=place(how.get("out")),
        by=names(how.get("by")),
        shard=_shard(how.get("shard")),
        version=None if version is None else str(version),
        parameters=_parameters(function, how.get("parameters") or {}),
        **{name: duration(how.get(name)) for name in ("pad", "wait", "max_gap", "watch")},
        **{name: how.get(name) for name in as_given},
    )
