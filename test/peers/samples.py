"""Each format's own reader, to judge ours, and one that is written from spec/addresses.md alone."""
import functools
import os
import pathlib
import pickle
import re

import dascore as dc
import h5py
import hdf5plugin
import nptdms
import numpy as np
import obspy
import pymseed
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
    marks = np.array(address.get("missing", []), dtype if dtype.kind == "f" else None)
    return np.where(np.isin(stored, marks), number("nan"), samples)


def by_dtscalibration(path, kind):
    """The patch's values, and then the file's other curves."""
    from dtscalibration.io import apsensing, sensornet, sensortran, silixa

    if kind == "Sensortran":
        curves = sensortran.read_sensortran_single(path)[0]
    elif kind == "Sensornet_DDF":
        curves = sensornet.read_sensornet_single(path)[0]
    elif kind == "APSensing_DTS_TRA":
        file = apsensing.read_single_tra_file(path, True)
        rows = np.array([row for key, row in file[file["trace_key"]].items() if isinstance(key, int)])
        return list(rows.T[1:])
    elif kind == "APSensing_DTS_XML":
        curves = {name: one[1] for name, one in apsensing.read_apsensing_files_routine([path], silent=True)[0].items()}
    else:
        curves = silixa.read_silixa_files([path], silent=True)
    return [np.asarray(curves[name]).ravel() for name in ["tmp", "st", "ast", "rst", "rast"] if name in curves]


@functools.lru_cache(1)
def by_libmseed(path):
    traces = pymseed.MS3TraceList.from_file(path, unpack_data=True, skip_not_data=True, split_version=True)
    return [(trace.sourceid, segment.starttime, np.array(segment.np_datasamples)) for trace in traces for segment in trace]


def by_segyio(path):
    for endian in ["big", "little"]:
        try:
            with segyio.open(path, ignore_geometry=True, endian=endian) as file:
                if file.bin[segyio.BinField.Format] in range(1, 17):
                    return file.trace.raw[:]
        except RuntimeError:
            pass
    raise ValueError("segyio cannot read it")


def by_library(path, patch):
    """Each array of the file, as its dims, its samples and perhaps its coords."""
    kind = patch["source_format"]
    if kind == "NETCDF_CF":
        group, _, name = patch["source_patch_id"].split("#")[0].rpartition("/")
        # Only xdas's own files need it, and it is slow to import.
        if name == "__values__":
            import xdas

            array = xdas.DataArray.from_netcdf(path, group or None)
        else:
            array = xr.open_dataset(path, group=group or None)[name]
        return [(array.dims, np.asarray(array.values), lambda name: array[name].values)]
    # DASCore misreads all but the plainest TDMS files.
    if kind == "TDMS" and "/real/" not in path:
        channels = nptdms.TdmsFile.read(path).groups()[0].channels()
        return [(("distance", "time"), np.stack([channel[:] for channel in channels]))]
    if kind == "segy":
        return [(patch["dims"][::-1], by_segyio(path))]
    if kind == "MSEED":
        (source_id,), start = patch["coords"]["source_id"]["labels"], values_of(patch["coords"]["time"])[0]
        runs = [(abs(time - start), samples) for id, time, samples in by_libmseed(path) if id == source_id]
        return [(patch["dims"], samples[None].view("u1" if samples.dtype.kind == "S" else samples.dtype)) for miss, samples in runs if miss < 1000]
    if "DTS" in kind or kind.startswith("Sensor"):
        first, *others = by_dtscalibration(pathlib.Path(path), kind)
        ours = [values_of(coord) for name, coord in patch["coords"].items() if name not in patch["dims"]]
        are_there = len(ours) == len(others) and all(any(np.array_equal(a, b, equal_nan=True) for a in ours) for b in others)
        return [(patch["dims"], first[None])] if are_there else []
    if kind == "PICKLE":
        # These are the test's own, or the corpus's.
        held = pickle.loads(pathlib.Path(path).read_bytes())
        patches = [held] if isinstance(held, dc.Patch) else list(held)
    else:
        patches = dc.read(path)
    # DASCore rounds some vendors' uneven coords to even ones.
    has_coords = kind in ("PICKLE", "DASDAE", "OptoDAS")
    return [(each.dims, np.asarray(each.data), *[each.coords.get_array] * has_coords) for each in patches]


def by_h5py(path, patch):
    """Every dataset, with any blocks end to end, for a file that DASCore misreads or refuses."""
    arrays = []

    def add(_, node):
        if isinstance(node, h5py.Dataset) and node.ndim >= len(patch["dims"]):
            arrays.append((patch["dims"], node[...].reshape(-1, *node.shape[1 - len(patch["dims"]) :])))

    with h5py.File(path) as file:
        file.visititems(add)
    return arrays


def by_obspy(path, patch):
    """For a file that libmseed or segyio refuses. segyio also misreads IBM floats that are not normalised."""
    return [(("channel", "time"), np.stack([trace.data for trace in obspy.read(path)]))]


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


def values_of(coord):
    if "labels" in coord:
        return np.array(coord["labels"])
    return np.fromfile(coord["saved"], "f8" if coord["kind"] == "numeric" else "i8")


def has_our_coords(patch, indices, theirs):
    for name, coord in patch["coords"].items():
        if coord["isUneven"]:
            values = np.asarray(theirs(name))
            values = values[indices[patch["dims"].index(name)]] if name in patch["dims"] else values.ravel()
            if values.dtype.kind in "mM":
                values = values.astype(f"{values.dtype.kind}8[ns]").view("i8")
            if values_of(coord).tolist() != values.tolist():
                return False
    return True


def agrees(read, path, patches):
    traces = 0
    for patch in patches:
        dims, shape = patch["dims"], patch["shape"]
        run = re.search(r"#(\d+):\d+$", patch["source_patch_id"])
        firsts = [int(run[1]) if run and dim == "time" else 0 for dim in dims]
        indices = [np.arange(first, first + length) for first, length in zip(firsts, shape)]
        held = "float32" if patch["dtype"] == "float16" else patch["dtype"]
        ours = np.fromfile(patch["saved"], held).reshape(shape).astype(patch["dtype"])
        address = patch.get("array_address", {})
        if address.keys() & {"strides", "dataset"} and not is_same(ours, by_address(path, address, dims, indices)):
            return False
        if patch["source_format"] == "segy":
            # Each gather is a patch, and segyio gives them together.
            indices[1] += traces
            traces += shape[1]
        try:
            arrays = [
                samples.transpose([list(names).index(dim) for dim in dims])
                for names, samples, *coords in read(path, patch)
                if sorted(names) == sorted(dims) and all(has_our_coords(patch, indices, one) for one in coords)
            ]
        except Exception:
            return False
        fitting = [each for each in arrays if all(index[-1] < n for index, n in zip(indices, each.shape))]
        if not any(is_same(ours, each[np.ix_(*indices)]) for each in fitting):
            return False
    return True


def verdict(path, patches):
    judges = {"same": by_library, "h5py": by_h5py, "obspy": by_obspy, "realigned": by_dascore_realigned}
    return next((name for name, read in judges.items() if agrees(read, path, patches)), "unconfirmed")


def verdicts(folder, sources):
    return {name: verdict(os.path.join(folder, name), patches) for name, patches in sources.items()}
