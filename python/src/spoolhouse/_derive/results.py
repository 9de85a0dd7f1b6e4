"""Puts what a function returns in its window: arrays and patches are trimmed, dated and saved."""

import contextlib
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._records import Record
from .._values import time_ns, typed
from ..errors import InvalidInputError

# Two windows may work out one sample's time with different rounding.
_ROUNDING = np.timedelta64(1000, "ns")


@dataclass(frozen=True)
class Window:
    """A `WindowTask` of src/products/results.ts, less its pieces."""

    id: str
    start: np.datetime64
    end: np.datetime64
    attrs: Mapping[str, str]
    stem: str
    is_padded: bool


@dataclass(frozen=True)
class Unsaved:
    extension: str
    write: Callable[[Path], None]


def _is_a(value: Any, module: str, name: str) -> bool:
    """Without importing a library that the user's function does not use."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _rows_inside(times: Any, window: Window) -> Any:
    if times.dtype.kind != "M":
        raise InvalidInputError("The result's `time` holds no dates. Rename it, as to `lag`.")
    if not window.is_padded:
        return np.arange(len(times))
    slack = min(_ROUNDING, abs(times[1] - times[0]) // 100) if len(times) > 1 else _ROUNDING
    return np.flatnonzero((times >= window.start - slack) & (times < window.end - slack))


def _from_array(array: Any, window: Window, input_units: Any) -> Unsaved | None:
    from .netcdf import write_netcdf

    if array.sizes.get("time") == 1 and "time" not in array.coords:
        # As `keepdims` leaves it.
        array = array.assign_coords(time=np.array([window.start]))
    elif "time" not in array.dims:
        dated = array.drop_vars("time", errors="ignore")
        array = dated.expand_dims(time=np.array([window.start]))
    elif len(rows := _rows_inside(array["time"].values, window)) < array.sizes["time"]:
        array = array.isel(time=rows)
    if array.size == 0:
        return None
    array = array.copy(deep=False)
    attrs = array.attrs = {**window.attrs, **array.attrs}
    # The input came with its units under both names, and the function may have changed either.
    spelt = [attrs.pop(name) for name in ("units", "data_units") if name in attrs]
    if spelt:
        attrs["units"] = next((units for units in spelt if units != input_units), input_units)
    return Unsaved("nc", partial(write_netcdf, array))


def _from_patch(patch: Any, window: Window) -> Unsaved | None:
    import dascore as dc

    start = np.array([window.start])
    if "time" not in patch.dims:
        patch = patch.drop_coords("time") if "time" in patch.coords.coord_map else patch
        patch = patch.append_dims(time=start)
    elif len(times := patch.get_array("time")) == 1 and pd.isna(times[0]):
        # DASCore keeps a dim that it has averaged over, with no value.
        patch = patch.update_coords(time=start)
    elif len(rows := _rows_inside(times, window)) == 0:
        return None
    elif len(rows) < len(times):
        patch = patch.select(time=(int(rows[0]), int(rows[-1]) + 1), samples=True)
    lacking = {name: value for name, value in window.attrs.items() if not patch.attrs.get(name)}
    patch = patch.update_attrs(**lacking) if lacking else patch
    return Unsaved("h5", lambda path: dc.write(patch, path, "DASDAE")) if patch.size else None


def _observation(row: Mapping[Any, Any]) -> Record:
    cells = {str(name): cell for name, cell in row.items() if not pd.isna(cell)}
    observation: Record = {"condition": cells.pop("condition", None)}
    for dim in ("time", "distance"):
        both = cells.pop(dim, None)
        for name in (f"{dim}_min", f"{dim}_max"):
            if (cell := cells.pop(name, both)) is None:
                continue
            value = float(cell) if dim == "distance" else time_ns(cell)
            if value is None:
                raise InvalidInputError(f"An observation's {dim} is {cell!r}, which is no date.")
            observation[name] = value
    return observation | {"attrs": {name: typed(cell) for name, cell in cells.items()}}


def sort_out(result: Any, window: Window, input_units: Any) -> Iterator[Unsaved | Record | None]:
    """Each file to be saved, and each observation. None stands for what is empty."""
    if result is None:
        return
    if _is_a(result, "xarray", "DataArray"):
        yield _from_array(result, window, input_units)
    elif _is_a(result, "xarray", "Dataset"):
        # Each variable becomes a line of its own.
        for name, array in result.data_vars.items():
            yield _from_array(
                array.assign_attrs(data_type=str(name), variable=None), window, input_units
            )
    elif _is_a(result, "dascore", "Patch"):
        yield _from_patch(result, window)
    elif isinstance(result, pd.DataFrame):
        frame = result.reset_index(drop=all(name is None for name in result.index.names))
        yield from map(_observation, frame.to_dict("records"))
    elif isinstance(result, list | tuple) or _is_a(result, "dascore", "BaseSpool"):
        for item in result:
            yield from sort_out(item, window, input_units)
    else:
        raise InvalidInputError(
            f"The function returned a {type(result).__name__}. It may return an xarray.DataArray "
            "or a DASCore patch, a list of them, a frame of observations, or None."
        )


def save(unsaved: Unsaved, location: str) -> None:
    if "://" not in location:
        Path(location).parent.mkdir(parents=True, exist_ok=True)
        try:
            return unsaved.write(Path(location))
        except BaseException:
            with contextlib.suppress(OSError):
                Path(location).unlink()
            raise
    from .._samples.servers import upload

    with tempfile.TemporaryDirectory(prefix="spoolhouse-") as folder:
        unsaved.write(path := Path(folder, f"result.{unsaved.extension}"))
        upload(path, location)
