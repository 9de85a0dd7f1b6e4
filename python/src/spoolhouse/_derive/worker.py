"""Makes one window. It pickles, and never touches the index, so any process can run it."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._records import Record
from .._samples.pieces import Piece
from ..errors import SourceError, UnavailableError
from .results import Unsaved, Window, save, sort_out


@dataclass(frozen=True)
class Task:
    window: Window
    pieces: Sequence[Piece]


def failure(window: Window, error: BaseException, *, is_transient: bool) -> Record:
    """A `WindowResult` of src/products/results.ts."""
    return {
        "id": window.id,
        "error": f"{type(error).__name__}: {error}",
        "isTransient": is_transient,
    }


def as_array(piece: Piece, fill: Any) -> Any:
    from .._xarray.labels import data_array

    return data_array(piece.load(fill))


@dataclass(frozen=True)
class Maker:
    function: Callable[..., Any]
    parameters: Mapping[str, Any]
    load: Callable[[Piece, Any], Any]
    """Gives a piece as the array or the patch that the function takes."""
    fill: Any

    def __call__(self, task: Task) -> Record:
        window = task.window
        extensions: list[str] = []
        observations: list[Record] = []
        is_in_function = False
        try:
            for piece in task.pieces:
                given = self.load(piece, self.fill)
                units = given.attrs.get("data_units")
                is_in_function = True
                result = self.function(given, **self.parameters)
                is_in_function = False
                for item in sort_out(result, window, units):
                    if isinstance(item, Unsaved):
                        save(item, f"{window.stem}-{len(extensions)}.{item.extension}")
                        extensions.append(item.extension)
                    elif item is not None:
                        observations.append(item)
        except Exception as error:
            # A full disk, a lost server or a missing library is no fault of the window's.
            outside = (OSError, SourceError, UnavailableError, ImportError)
            result = failure(
                window, error, is_transient=isinstance(error, outside) and not is_in_function
            )
            return result | {"error": result["error"] + _where(error, is_in_function)}
        files = [{"extension": extension} for extension in extensions]
        return {"id": window.id, "files": files, "observations": observations}


def _where(error: Exception, is_in_function: bool) -> str:
    """The line of the user's function that raised, or that called what did."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    if not (is_in_function and frames):
        return ""
    return f" ({Path(frames[0].filename).name}, line {frames[0].lineno})"
