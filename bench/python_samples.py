"""Times the reading of samples, checks each of them, and prints the figures as JSON.

python_samples.py write FOLDER FILES
python_samples.py cuts|minutes FOLDER FILES spoolhouse|dascore|xdas|bytes
python_samples.py year INDEX FILES
python_samples.py singly INDEX FILES spoolhouse|dascore|xdas [SPACING]

A job's time runs from opening its index to the last sample. It leaves out imports and the checks.
"""

import importlib
import json
import re
import sys
import time
from pathlib import Path

import h5py
import numpy as np
from python_timing import START, timed

RATE, ROWS, CHANNELS = 500, 5000, 1000
STEP = np.timedelta64(2, "ms")
CUT_ROWS, CUT_CHANNELS = 15 * RATE, range(300, 500)
REPEATS = 50
DATASET = "Acquisition/Raw[0]/RawData"


def time_of(row):
    return np.datetime64(START, "s") + STEP * row


def samples(rows, channels):
    along = (np.arange(rows.start, rows.stop) * 7 % 30_011).astype("i2")
    return along[:, None] - (np.array(channels) * 13).astype("i2")


def path_of(folder, number):
    return Path(folder, f"{number:07}.h5")


def write(folder, files, samples_of=None, **storage):
    """`samples_of` gives a file's samples by its number, and `storage` is for h5py."""
    Path(folder).mkdir()
    loci = {"NumberOfLoci": CHANNELS, "StartLocusIndex": 0}
    lengths = {"SpatialSamplingInterval": 1.0, "GaugeLength": 10.0}
    header = loci | lengths | {f"{name}Unit": "m" for name in lengths}
    header |= {"schemaVersion": "2.0", "uuid": "0", "AcquisitionId": "0", "PulseRate": 1000.0}
    header |= {"PulseWidth": 50.0, "PulseWidthUnit": "ns"}
    for number in range(files):
        rows = range(number * ROWS, (number + 1) * ROWS)
        times = time_of(np.array(rows)).astype("datetime64[us]")
        ends = {"PartStartTime": times[0], "PartEndTime": times[-1]}
        ends = {name: np.bytes_(f"{end}+00:00") for name, end in ends.items()}
        with h5py.File(path_of(folder, number), "w") as file:
            values = samples_of(number) if samples_of else samples(rows, range(CHANNELS))
            data = file.create_dataset(DATASET, data=values, **storage)
            data.attrs.update(ends, Dimensions=["time", "locus"])
            data.parent.attrs.update(loci, OutputDataRate=float(RATE))
            stamps = data.parent.create_dataset("RawDataTime", data=times.view("i8"))
            stamps.attrs.update(ends, Count=ROWS)
            file["Acquisition"].attrs.update(header)
    return {}


def wanted(job, files):
    """The rows of each piece, and the channels. Every cut crosses the end of a file."""
    if job == "minutes":
        return [range(n * 6 * ROWS, (n + 1) * 6 * ROWS) for n in range(files // 6)], range(CHANNELS)
    starts = np.linspace(0, (files - 2) * ROWS, files * 5 // 3).astype(int)
    return [range(start, start + CUT_ROWS) for start in starts.tolist()], CUT_CHANNELS


def ends_of(rows):
    return time_of(rows[0]), time_of(rows[-1])


def with_spoolhouse(job, folder, pieces, channels):
    import pandas as pd
    import xarray  # noqa: F401

    import spoolhouse as sh
    from spoolhouse import _pipe

    if job == "minutes":
        spool = sh.spool
        return lambda: (patch.data for patch in spool(folder).chunk(time=60))

    def cuts():
        # Starting Node is part of the job.
        _pipe._stop()
        events = pd.DataFrame({"time": [time_of(rows.start + 5 * RATE) for rows in pieces]})
        arm = sh.open(folder).select(distance=(channels[0], channels[-1]))
        return (cut.values for cut in arm.cuts(events, before="5s", after="10s"))

    return cuts


def with_dascore(job, folder, pieces, channels):
    import dascore as dc

    dc.spool(folder).update(progress=None)
    if job == "minutes":
        return lambda: (patch.data for patch in dc.spool(folder).chunk(time=60))

    def cuts():
        spool, distance = dc.spool(folder), (channels[0], channels[-1])
        for rows in pieces:
            yield spool.select(time=ends_of(rows), distance=distance).chunk(time=None)[0].data

    return cuts


def xdas_array(folder):
    import xdas

    paths = sorted(map(str, Path(folder).glob("[0-9]*.h5")))
    return xdas.open_mfdataarray(paths, engine="prodml", parallel=False)


def xdas_cut(array, rows, channels):
    return array.sel(time=slice(*ends_of(rows)), distance=slice(channels[0], channels[-1])).values


def with_xdas(job, folder, pieces, channels):
    # It is given its virtual array ready made, where the others open their indexes.
    array = xdas_array(folder)
    return lambda: (xdas_cut(array, rows, channels) for rows in pieces)


def with_bytes(job, folder, pieces, channels):
    """It is told the offset, and takes the samples from a memory map."""
    with h5py.File(path_of(folder, 0)) as file:
        offset = file[DATASET].id.get_offset()

    def piece(rows):
        parts = []
        for number in range(rows[0] // ROWS, rows[-1] // ROWS + 1):
            data = np.memmap(path_of(folder, number), "<i2", "r", offset, (ROWS, CHANNELS))
            own = slice(max(0, rows.start - number * ROWS), rows.stop - number * ROWS)
            parts.append(data[own, channels.start : channels.stop])
        return np.concatenate(parts)

    return lambda: map(piece, pieces)


def time_reading(job, folder, files, reader):
    pieces, channels = wanted(job, files)
    read = globals()[f"with_{reader}"](job, folder, pieces, channels)
    began, checking = time.perf_counter(), 0.0
    for found, rows in zip(read(), pieces, strict=True):
        paused = time.perf_counter()
        assert found.dtype == "i2"
        assert np.array_equal(found, samples(rows, channels))
        checking += time.perf_counter() - paused
    ms = (time.perf_counter() - began - checking) * 1000
    # Ours reads ahead during the checks, so it is timed again without them. Slow jobs run once.
    if "://" not in folder and (job == "minutes" or reader in ("spoolhouse", "bytes")):
        ms = timed(lambda: sum(1 for _ in read()), len(pieces), runs=3)
    touched = sum(rows[-1] // ROWS - rows[0] // ROWS + 1 for rows in pieces)
    row_bytes = sum(map(len, pieces)) * CHANNELS * 2
    return {
        "ms": ms,
        "pieces": len(pieces),
        "files": touched,
        "bytes": row_bytes,
    }


def each_ms(read, pieces, channels):
    """The median time of reading one piece by its position, once all is warm."""
    order = np.random.default_rng(1).permutation(len(pieces)).tolist()
    times = []
    for position in (order * 3)[:60]:
        began = time.perf_counter()
        found = read(position)
        times.append((time.perf_counter() - began) * 1000)
        assert np.array_equal(found, samples(pieces[position], channels))
    return float(np.median(times[len(times) // 3 :]))


def time_singly(location, files, reader, spacing="0"):
    """One event or chunk at a time, among the first files of the index.

    With `spacing`, those files come again every so many files, and events fall in every repeat.
    """
    pieces, channels = wanted("cuts", files)
    distance = (channels[0], channels[-1])
    if reader == "xdas":
        array = xdas_array(location)
        return {"spool": each_ms(lambda n: xdas_cut(array, pieces[n], channels), pieces, channels)}
    spool = importlib.import_module(reader).spool(location)
    shifts = [n % REPEATS * int(spacing) * ROWS * STEP for n in range(len(pieces))]
    ends = [tuple(end + shifts[n] for end in ends_of(rows)) for n, rows in enumerate(pieces)]

    def from_spool(n):
        return spool.select(time=ends[n], distance=distance).chunk(time=None)[0].data

    if reader == "dascore":
        spool = spool.update(progress=None)
        return {"spool": each_ms(from_spool, pieces, channels)}
    arm = importlib.import_module(reader).open(location).select(distance=distance)
    events = [{"time": start} for start, _ in ends]
    cuts = arm.cuts(events, after="15s")
    in_order = [pieces[int(window) - 1] for window in cuts.to_pandas().window]
    thirds = [range(n * CUT_ROWS, (n + 1) * CUT_ROWS) for n in range(files * ROWS // CUT_ROWS)]
    chunked = spool.select(time=ends_of(range(files * ROWS)), distance=distance).chunk(time=15)
    return {
        "spool": each_ms(from_spool, pieces, channels),
        "event": each_ms(lambda n: arm.cuts([events[n]], after="15s")[0].values, pieces, channels),
        "cut": each_ms(lambda n: cuts[n].values, in_order, channels),
        "cutInBulk": timed(lambda: sum(1 for _ in cuts), len(pieces), runs=3) / len(pieces),
        "chunk": each_ms(lambda n: chunked[n].data, thirds, channels),
        "chunkInLoop": timed(lambda: sum(1 for _ in chunked), len(thirds), runs=3) / len(thirds),
    }


def peak_mib(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def time_year(location, files):
    """Of the index's files few exist, and the minute lies in the first of those."""
    import dask.array  # noqa: F401
    import xarray  # noqa: F401

    import spoolhouse as sh
    from spoolhouse import _pipe

    rows = range(ROWS // 2, ROWS // 2 + 60 * RATE)
    began = time.perf_counter()
    (year,) = sh.open(location).select().to_xarray()
    found = year.sel(time=slice(*ends_of(rows))).values
    ms = (time.perf_counter() - began) * 1000
    peak = peak_mib("self") + peak_mib(_pipe._running()._node.pid)
    assert year.shape == (files * ROWS, CHANNELS)
    assert np.array_equal(found, samples(rows, range(CHANNELS)))
    return {"ms": ms, "peakMiB": peak}


if __name__ == "__main__":
    job, place, count, *rest = sys.argv[1:]
    others = {"write": write, "year": time_year, "singly": time_singly}
    arguments = (place, int(count), *rest)
    print(json.dumps(others[job](*arguments) if job in others else time_reading(job, *arguments)))
