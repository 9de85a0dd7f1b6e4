"""Times a first pass over one-minute windows of the files of python_samples.py, and prints JSON.

python_products.py derive|plain|dascore|one_worker|two_workers FOLDER MINUTES OUT

The trivial function keeps every fiftieth row. A time leaves out imports, the start of Node and of
Dask's workers, and the check of every result.
"""

import json
import sys
import time
import uuid
from pathlib import Path

import dascore as dc
import h5py
import numpy as np
import xarray as xr
from python_samples import CHANNELS, RATE, samples

import spoolhouse as sh

STRIDE = 50


def thin(minute):
    return minute[::STRIDE]


def heavy(minute):
    for channel in minute.values.T[::24]:
        np.fft.irfft(np.abs(np.fft.rfft(channel.astype("f8"), 4 * len(channel))) ** 2)
    return thin(minute)


def import_everything():
    __import__("spoolhouse._derive.worker")
    # xarray imports Dask and SciPy when it makes its first array.
    xr.DataArray([0], {"x": [0]})


def deriving(folder, out, function=thin, client=None):
    index, name = sh.open(folder), uuid.uuid4().hex
    index.select().count()
    yield
    index.select().derive(name, function, every="1min", out=out, client=client)
    yield
    yield index.select(set=name).to_xarray()[0].values


def with_workers(count):
    def job(folder, out):
        from distributed import Client

        how = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
        with Client(n_workers=count, **how) as client:
            client.run(import_everything)
            yield from deriving(folder, out, heavy, client)

    return job


def plain(folder, out):
    """It keeps no record, and does not index or sync what it writes."""
    spool = sh.spool(folder)
    len(spool)
    yield
    for number, minute in enumerate(spool.chunk(time=60)):
        with h5py.File(Path(out, f"{number:04}.h5"), "w") as file:
            file["data"], file["time"] = (
                thin(minute.data),
                thin(minute.get_array("time")).view("i8"),
            )
    yield
    yield np.concatenate([h5py.File(path)["data"][:] for path in sorted(Path(out).iterdir())])


def in_dascore(folder, out):
    spool = dc.spool(folder).update(progress=None)
    yield
    for number, minute in enumerate(spool.chunk(time=60)):
        dc.write(
            minute.decimate(time=STRIDE, filter_type=None), Path(out, f"{number:04}.h5"), "DASDAE"
        )
    results = dc.spool(out).update(progress=None)
    yield
    yield results.chunk(time=None)[0].data


JOBS = {"derive": deriving, "plain": plain, "dascore": in_dascore}
JOBS |= {"one_worker": with_workers(1), "two_workers": with_workers(2)}

if __name__ == "__main__":
    way, folder, minutes, out = sys.argv[1:]
    Path(out).mkdir()
    import_everything()
    stages = JOBS[way](folder, out)
    next(stages)
    began = time.perf_counter()
    next(stages)
    ms = (time.perf_counter() - began) * 1000
    (found,) = stages
    assert np.array_equal(found, thin(samples(range(int(minutes) * 60 * RATE), range(CHANNELS))))
    print(json.dumps({"ms": ms}))
