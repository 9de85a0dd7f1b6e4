"""Keeping an index in step with an archive."""

from ._generated.functions import ArchiveOptions, reconcile, update

__all__ = ["ArchiveOptions", "reconcile", "update"]
