"""The folder of an export. Its files are made out of sight, and appear when all are whole."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InvalidInputError, UnavailableError

# It is hidden from `update`, and since only one export can make it, it is also the folder's lock.
_UNFINISHED = ".unfinished-export"


def refuse_existing(out: Path, names: Collection[str], *, overwrite: bool) -> None:
    for path in (out / name for name in names):
        if path.is_dir():
            raise InvalidInputError(f"{path} is a folder, so a file cannot take its place.")
        if os.path.lexists(path) and not overwrite:
            raise InvalidInputError(
                f"{path} exists, so nothing was exported. Give another folder, or overwrite=True."
            )


@contextmanager
def unfinished(out: Path) -> Iterator[Path]:
    """A folder whose files move to `out` at the end, unless anything fails."""
    made = [folder for folder in (out, *out.parents) if not os.path.lexists(folder)]
    stage = out / _UNFINISHED
    try:
        out.mkdir(parents=True, exist_ok=True)
        try:
            stage.mkdir()
        except FileExistsError:
            raise InvalidInputError(
                f"Another export is writing to {out}. If it was killed, delete {stage}."
            ) from None
        try:
            yield stage
            files = sorted(stage.iterdir())
            for file in files:
                with file.open("r+b") as written:
                    os.fsync(written.fileno())
            for file in files:
                file.replace(out / file.name)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    except OSError as error:
        raise UnavailableError(f"Cannot export to {out}: {error.strerror or error}.") from error
    finally:
        # Only a folder that is still empty can be removed.
        with suppress(OSError):
            for folder in made:
                folder.rmdir()
