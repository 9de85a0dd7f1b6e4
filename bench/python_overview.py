"""Times each second's standard deviations, checks them, and prints the figures as JSON.

python_overview.py write FOLDER FILES int16|float32
python_overview.py numpy|dascore FOLDER

The baselines leave out their imports, and save nothing.
"""

import json
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import python_samples
from python_samples import CHANNELS, DATASET, RATE, ROWS


def write(folder, files, dtype):
    """In each second, a channel's deviation is its number plus one, about an offset of 20,000."""
    signs = np.resize([1, -1], ROWS)[:, None]
    values = (20_000 + signs * np.arange(1, CHANNELS + 1)).astype(dtype)
    python_samples.write(folder, int(files), lambda _: values)


def with_numpy(folder):
    for path in sorted(Path(folder).glob("*.h5")):
        with h5py.File(path) as file:
            yield file[DATASET][...]


def with_dascore(folder):
    import dascore

    spool = dascore.spool(folder).update()
    return (patch.transpose("time", "distance").data for patch in spool)


def main(job, folder, *rest):
    if job == "write":
        return write(folder, *rest)
    arrays = {"numpy": with_numpy, "dascore": with_dascore}[job](folder)
    began = time.perf_counter()
    found = [data.reshape(-1, RATE, CHANNELS).std(axis=1, dtype="f4") for data in arrays]
    ms = (time.perf_counter() - began) * 1000
    assert np.allclose(np.concatenate(found), np.arange(1, CHANNELS + 1), rtol=1e-3)
    return {"ms": ms, "seconds": sum(map(len, found))}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
