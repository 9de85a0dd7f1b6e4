"""Times the reading of compressed samples, checks each of them, and prints the time as JSON.

python_decoding.py write-miniseed FOLDER CHANNELS channel|minute
python_decoding.py miniseed FOLDER CHANNELS spoolhouse|obspy
python_decoding.py write-gzip FOLDER FILES ROWS_IN_A_CHUNK
python_decoding.py gzip FOLDER FILES spoolhouse|h5py

A job's time runs from opening its index or its first file to the last sample, and leaves out
imports. The samples are checked in a pass of their own.
"""

import functools
import json
import sys
from pathlib import Path

import h5py
import numpy as np
import python_samples as prodml
from python_timing import START, timed

RATE, SECONDS = 100, 3600


@functools.cache
def noise(*shape):
    """About as hard to compress as recorded samples are."""
    return np.random.default_rng(0).normal(0, 300, shape).astype("i2")


def channel_samples(channel):
    return np.roll(noise(RATE * SECONDS), channel).astype("i4") + channel


def write_miniseed(folder, channels, one_file_a):
    import obspy

    def trace(channel, samples, second):
        codes = {"network": "XX", "station": f"{channel:05}", "channel": "HSF"}
        start = obspy.UTCDateTime(START + second)
        return obspy.Trace(samples, codes | {"sampling_rate": RATE, "starttime": start})

    Path(folder).mkdir()
    seconds = SECONDS if one_file_a == "channel" else 60
    for channel in range(channels):
        for number, samples in enumerate(channel_samples(channel).reshape(-1, RATE * seconds)):
            name = channel if one_file_a == "channel" else number
            with Path(folder, f"{name:05}.mseed").open("ab") as file:
                trace(channel, samples, number * seconds).write(file, "MSEED", encoding="STEIM2")


def miniseed(folder, channels, reader):
    if reader == "obspy":
        import obspy

        def read():
            stream = obspy.read(f"{folder}/*.mseed", "MSEED").merge(-1)
            return (trace.data for trace in stream.sort())
    else:
        import pandas as pd
        import xarray  # noqa: F401

        import spoolhouse as sh
        from spoolhouse import _pipe

        def read():
            # Starting Node is part of the job.
            _pipe._stop()
            hour = pd.DataFrame({"time": [np.datetime64(START, "s")]})
            return (cut.values[0] for cut in sh.open(folder).select().cuts(hour, after="1h"))

    return time_reading(read, channels, channel_samples)


def file_samples(number):
    return np.roll(noise(prodml.ROWS, prodml.CHANNELS), number, 0)


def write_gzip(folder, files, rows):
    chunks = (int(rows), 250)
    prodml.write(folder, files, file_samples, chunks=chunks, compression="gzip", shuffle=True)


def gzip(folder, files, reader):
    minutes = [range(first, first + 6) for first in range(0, files, 6)]

    def from_h5py(number):
        with h5py.File(prodml.path_of(folder, number)) as file:
            return file[prodml.DATASET][...]

    def with_h5py():
        return (np.concatenate([from_h5py(number) for number in minute]) for minute in minutes)

    def with_spoolhouse():
        import spoolhouse as sh

        return (patch.data for patch in sh.spool(folder).chunk(time=60))

    read = with_h5py if reader == "h5py" else with_spoolhouse
    return time_reading(read, len(minutes), lambda n: np.vstack([*map(file_samples, minutes[n])]))


def time_reading(read, count, expected):
    for number, found in enumerate(read()):
        np.testing.assert_array_equal(found, expected(number), strict=True)
    return {"ms": timed(lambda: sum(1 for _ in read()), count, runs=3)}


if __name__ == "__main__":
    job, place, count, option = sys.argv[1:]
    print(json.dumps(globals()[job.replace("-", "_")](place, int(count), option)))
