"""Times the DASCore that pip installs on the workload of workload.ts. Prints ms as JSON.

dascore_released.py index FOLDER PATCHES
dascore_released.py scan FOLDER FILES
"""

import json
import sys
from pathlib import Path

import dascore
import numpy as np
import pandas as pd
from dascore.io.indexer import DirectoryIndexer
from dascore.utils.hdf5 import HDFPatchIndexManager
from python_timing import START, first_day, timed


def contents(total):
    """This index has fixed columns, so it holds none of the workload's own attrs."""
    shot, arm = np.divmod(np.arange(total), 4)
    first = (START + shot * 10).astype("datetime64[s]").astype("datetime64[ns]")
    paths = [f"arm_{n % 4}/{n // 4 // 8640}/das_{START + n // 4 * 10}.h5" for n in range(total)]
    return pd.DataFrame(
        {
            "path": paths,
            "file_format": "PRODML",
            "file_version": "2.0",
            "network": "NO",
            "station": np.char.add("ARM", arm.astype(str)),
            "tag": "raw",
            "data_type": "strain_rate",
            "instrument_id": "iDAS-0042",
            "dims": "time,distance",
            "time_min": first,
            "time_max": first + np.timedelta64(9999, "ms"),
            "time_step": pd.Timedelta("1ms"),
        }
    )


def time_index(folder, total):
    folder.mkdir()
    HDFPatchIndexManager(DirectoryIndexer(folder).index_path).write_update(contents(total))

    def rows(**selectors):
        return lambda: len(dascore.spool(folder).select(**selectors).get_contents())

    def chunks():
        return len(dascore.spool(folder).select(time=day).chunk(time=60))

    day, minutes = first_day(total)
    window = tuple(np.datetime64(START + at * 10, "s") for at in (total // 8, total // 8 + 60))
    return {
        "window": timed(rows(time=window), 244, runs=3),
        "everything": timed(rows(), total),
        "day": timed(chunks, minutes),
    }


def time_scan(folder, files):
    ms = timed(lambda: len(dascore.spool(folder).update(progress=None)), files)
    DirectoryIndexer(folder).index_path.unlink()
    return {"scan": ms}


if __name__ == "__main__":
    job, place, count = sys.argv[1:]
    print(json.dumps({"index": time_index, "scan": time_scan}[job](Path(place), int(count))))
