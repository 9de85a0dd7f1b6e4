"""Times DASCore 0.2's index on the workload of workload.ts, and prints milliseconds as JSON.

dascore_unreleased.py index FILE PATCHES
dascore_unreleased.py scan FOLDER FILES
"""

import json
import math
import sys
from functools import partial
from pathlib import Path

import dascore
import numpy as np
from dascore.io.index.backend import get_backend
from dascore.io.index.catalog import FileResolver, PatchCatalog
from dascore.io.index.ingest import CoordRecord, PatchRecord, SourceRecord, TypedValue
from python_timing import START, timed

SECOND = 10**9
BATCH = 50_000


def noise(n):
    return (math.sin(n + 1) * 43_758.5453) % 1 / 1.0001


def source_at(n):
    shot, arm = divmod(n, 4)
    first = (START + shot * 10) * SECOND
    last = first + 9_999_000_000
    texts = dict(
        network="NO",
        station=f"ARM{arm}",
        tag="raw",
        data_type="strain_rate",
        instrument_id="iDAS-0042",
    )
    numbers = dict(gauge_length=10.0, pulse_width=20.5, shot=shot, temperature=15 + noise(n) * 10)
    attrs = {name: TypedValue("str", value) for name, value in texts.items()}
    attrs |= {name: TypedValue("num", value) for name, value in numbers.items()}
    attrs["triggered"] = TypedValue("bool", n % 1000 == 1)
    coords = (
        CoordRecord(
            "time", "time", "datetime64[ns]", "time", 10_000, "s",
            min_ns=first, max_ns=last, step_ns=10**6, is_relative=False,
        ),
        CoordRecord(
            "distance", "num", "float64", "distance", 4096, "m",
            min_num=0.0, max_num=4095.0, step_num=1.0,
        ),
    )  # fmt: skip
    patch = PatchRecord(
        "0", "time,distance", "10000,4096", 2, 40_960_000,
        first, last, 10**6, 0.0, 4095.0, 1.0, attrs, coords,
    )  # fmt: skip
    return SourceRecord(
        f"arm_{arm}/{shot // 8640}/das_{START + shot * 10}.h5",
        "PRODML",
        "2.0",
        mtime_ns=first + int(1e10 + noise(-n) * 1e9),
        size_bytes=163_840_000,
        patches=(patch,),
    )


def time_index(path, total):
    backend = get_backend(path)
    append = 0
    for first in range(0, total, BATCH):
        # Making the records is left out of DASCore's time, though not out of ours.
        records = [source_at(n) for n in range(first, min(total, first + BATCH))]
        append += timed(partial(backend.write_sources, records), None)
    backend.close()

    def catalog():
        return PatchCatalog(backend=get_backend(path), resolver=FileResolver())

    def rows(**selectors):
        return lambda: len(catalog().select(**selectors).to_df())

    def spool():
        spool = dascore.spool([])
        spool._catalog = catalog()
        return spool

    def sessions():
        return len(spool().chunk(time=None, conflict="drop"))

    shot = total // 8
    window = tuple(np.datetime64(START + at * 10, "s") for at in (shot, shot + 60))
    return {
        "append": append,
        "bytes": Path(path).stat().st_size / total,
        "window": timed(rows(time=window), 244, runs=5),
        "shot": timed(rows(shot=shot), 4, runs=5),
        "rare": timed(rows(triggered=True, station="ARM*"), math.ceil((total - 1) / 1000), runs=5),
        "everything": timed(lambda: len(catalog().to_df()), total),
        "sessions": timed(sessions, 4),
    }


def time_scan(folder, files):
    return {"scan": timed(lambda: len(dascore.spool(folder).update(progress=None)), files)}


if __name__ == "__main__":
    job, place, count = sys.argv[1:]
    print(json.dumps({"index": time_index, "scan": time_scan}[job](place, int(count))))
