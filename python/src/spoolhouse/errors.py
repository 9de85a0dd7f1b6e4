"""Every expected failure. Its message says what happened, to what, and what to do next."""


class SpoolhouseError(Exception):
    """The base of them all."""


class InvalidInputError(SpoolhouseError, ValueError):
    """Bad usage or input. Nothing was changed."""


class NotAnIndexError(SpoolhouseError):
    """The location holds no index."""


class UnsupportedError(SpoolhouseError):
    """The index needs a newer release, or the store lacks something that it needs."""


class DamagedError(SpoolhouseError):
    """An object of the index is missing, or is not what the log says."""


class ConflictError(SpoolhouseError):
    """Other writers prevented the change. Nothing was changed; it is safe to try again."""


class UnknownOutcomeError(SpoolhouseError):
    """The commit may or may not have landed."""


class UnavailableError(SpoolhouseError):
    """A file system, a server, DuckDB or Node failed, or Node is missing."""


class SourceError(SpoolhouseError):
    """A data file cannot give the samples that the index describes."""


class SourceChangedError(SourceError):
    """A data file has changed or gone since it was indexed."""


class SpoolhouseWarning(UserWarning):
    """Something that did not stop the work, such as a file that could not be scanned."""


BY_CODE: dict[str, type[SpoolhouseError]] = {
    "invalid-input": InvalidInputError,
    "not-an-index": NotAnIndexError,
    "unsupported": UnsupportedError,
    "damaged": DamagedError,
    "conflict": ConflictError,
    "unknown-outcome": UnknownOutcomeError,
    "source-changed": SourceChangedError,
    "unreadable": SourceError,
    "unavailable": UnavailableError,
}
