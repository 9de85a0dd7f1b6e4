"""The keywords of `Selection.export`."""

from typing import Any, TypedDict

from .._values import Duration, Names


class ExportOptions(TypedDict, total=False):
    before: Duration
    """How long before each event its file starts."""
    after: Duration
    """How long after each event its file ends."""
    samples: int
    """The length of each event's file, in the place of `after`."""
    within: Any
    """Only the channels this close to each event, as in `cuts`."""
    fill: float
    """The value for an event's missing samples. Without it, a gap makes two files."""
    by: Names
    """The attrs on which a stream's patches agree, in the place of the usual ones."""
    network: str
    """For miniSEED. By default the attr `network` if that is a SEED code, and else `XX`."""
    overwrite: bool
    """Replace files of the same names. By default they stop the export before it starts."""
    progress: bool
    """Show or hide the bar."""
