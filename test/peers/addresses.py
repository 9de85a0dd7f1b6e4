"""A reader written from spec/addresses.md alone, and each format's own reader to judge it."""
import os
import re

import dascore as dc
import h5py
import nptdms
import numpy as np
import segyio
import xarray as xr


def by_address(path, address, dims, indices):
    """The samples at these indices of the array, one range for each dim."""
    path = os.path.join(path, address["file"]) if "file" in address else path
    dtype, blocks = np.dtype(address["dtype"]), address.get("blocks")
    grid, block = list(np.ix_(*indices)), 0
    if blocks:
        axis = dims.index("time")
        block, row = np.divmod(grid[axis], blocks["length"])
        grid[axis] = blocks.get("skip", 0) + row
    if "dataset" in address:
        with h5py.File(path) as file:
            stored = file[address["dataset"]][...].view(dtype)
        stored = stored[(block, *grid) if blocks else tuple(grid)]
    else:
        start = address["offset"] + block * (blocks or {}).get("stride", 0)
        start = start + sum(index * stride for index, stride in zip(grid, address["strides"]))
        content = np.fromfile(path, "u1")
        stored = content[start[..., None] + np.arange(dtype.itemsize)].view(dtype)[..., 0]
    if "result" not in address:
        return stored
    number = np.dtype(address["result"]).type
    samples = stored.astype(number) * number(address.get("scale", 1)) + number(address.get("shift", 0))
    return np.where(np.isin(stored, address.get("missing", [])), number("nan"), samples)


def by_library(path, patch):
    """Each array of the file, as its dims and samples."""
    kind = patch["source_format"]
    if kind == "NETCDF_CF":
        group, _, name = patch["source_patch_id"].split("#")[0].rpartition("/")
        # Only xdas's own files need it, and it is slow to import.
        if name == "__values__":
            import xdas

            array = xdas.DataArray.from_netcdf(path, group or None)
        else:
            array = xr.open_dataset(path, group=group or None)[name]
        return [(array.dims, np.asarray(array.values))]
    # DASCore misreads all but the plainest TDMS files.
    if kind == "TDMS" and "/real/" not in path:
        channels = nptdms.TdmsFile.read(path).groups()[0].channels()
        return [(("distance", "time"), np.stack([channel[:] for channel in channels]))]
    if kind == "segy":
        endian = "little" if "little" in path else "big"
        with segyio.open(path, ignore_geometry=True, endian=endian) as file:
            return [(("channel", "time"), file.trace.raw[:])]
    return [(each.dims, np.asarray(each.data)) for each in dc.read(path)]


def by_h5py(path, patch):
    """Every dataset, with any blocks end to end, for a file that DASCore misreads or refuses."""
    arrays = []

    def add(_, node):
        if isinstance(node, h5py.Dataset) and node.ndim >= len(patch["dims"]):
            arrays.append((patch["dims"], node[...].reshape(-1, *node.shape[1 - len(patch["dims"]) :])))

    with h5py.File(path) as file:
        file.visititems(add)
    return arrays


def by_dascore_realigned(path, patch):
    """DASCore starts a Sentek file's samples early, by the header and the distances."""
    (read,) = dc.read(path)
    sensors, readings = read.shape
    early = 6 + sensors
    values = np.concatenate([read.data.T.ravel()[early:], np.fromfile(path, "<f4")[-early:]])
    return [(("time", "distance"), values.reshape(readings, sensors))]


def is_same(ours, theirs):
    same_type = ours.dtype.newbyteorder("=") == theirs.dtype.newbyteorder("=")
    return same_type and np.array_equal(ours, theirs, equal_nan=True)


def agrees(read, path, patches):
    traces = 0
    for patch in patches:
        dims, shape = patch["dims"], patch["shape"]
        run = re.search(r"#(\d+):\d+$", patch["source_patch_id"])
        firsts = [int(run[1]) if run and dim == "time" else 0 for dim in dims]
        indices = [np.arange(first, first + length) for first, length in zip(firsts, shape)]
        ours = by_address(path, patch["array_address"], dims, indices)
        if patch["source_format"] == "segy":
            # Each gather is a patch, and segyio gives them together.
            indices[1] += traces
            traces += shape[1]
        try:
            found = read(path, patch)
        except Exception:
            return False
        arrays = [
            samples.transpose([list(names).index(dim) for dim in dims])
            for names, samples in found
            if sorted(names) == sorted(dims)
        ]
        fitting = [each for each in arrays if all(index[-1] < n for index, n in zip(indices, each.shape))]
        if not any(is_same(ours, each[np.ix_(*indices)]) for each in fitting):
            return False
    return True


def verdict(path, patches):
    if not all(patch.get("array_address") for patch in patches):
        return "no address"
    judges = {"same": by_library, "h5py": by_h5py, "realigned": by_dascore_realigned}
    return next((name for name, read in judges.items() if agrees(read, path, patches)), "unconfirmed")


def verdicts(folder, sources):
    return {name: verdict(os.path.join(folder, name), patches) for name, patches in sources.items()}
