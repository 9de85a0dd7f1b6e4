"""Exports one session to one file, checks it, and prints the time and the peak memory as JSON.

python_export.py FOLDER FILES CHANNELS netcdf|mseed|segy spoolhouse|whole

`whole` is what a user would write: it loads the session, and hands it to the format's library.
"""

import json
import os
import resource
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import obspy
import segyio
import xarray as xr
from python_samples import RATE, ROWS, samples
from python_timing import START, timed

import spoolhouse as sh


def write_whole(selection, path, format):
    array = selection.to_xarray()[0].load()
    if format == "netcdf":
        array.to_netcdf(path, engine="h5netcdf")
    elif format == "segy":
        by_channel = np.ascontiguousarray(array.values.T)
        segyio.tools.from_array2D(path, by_channel, format=3, dt=10**6 // RATE)
    else:
        timing = {"sampling_rate": RATE, "starttime": obspy.UTCDateTime(START)}
        traces = [
            obspy.Trace(trace.astype("i4"), timing | {"station": f"{number:05}"})
            for number, trace in enumerate(array.values.T)
        ]
        obspy.Stream(traces).write(path, "MSEED")
    with Path(path).open("r+b") as file:
        os.fsync(file.fileno())
    return path


def by_channel(path, format):
    if format == "netcdf":
        return xr.load_dataarray(path).values.T
    if format == "mseed":
        return np.array([trace.data for trace in obspy.read(path)])
    with segyio.open(path, ignore_geometry=True) as file:
        return file.trace.raw[:]


if __name__ == "__main__":
    folder, files, channels, format, writer = sys.argv[1:]
    warnings.simplefilter("ignore", sh.SpoolhouseWarning)
    selection, paths = sh.open(folder).select(distance=(0, int(channels) - 1)), []
    with tempfile.TemporaryDirectory(dir=Path(folder).parent) as out:

        def export():
            if writer == "whole":
                paths.append(write_whole(selection, f"{out}/whole.{format}", format))
            else:
                paths.extend(selection.export(out, format=format).path)
            return len(paths)

        ms = timed(export, 1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        expected = samples(range(int(files) * ROWS), range(int(channels)))
        assert np.array_equal(by_channel(paths[0], format), expected.T)
    print(json.dumps({"ms": ms, "MiB": peak}))
