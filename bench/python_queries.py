"""Times the Python package on the workload of workload.ts, and prints milliseconds as JSON.

python_queries.py INDEX PATCHES
"""

import json
import sys

import numpy as np
from python_timing import START, first_day, timed

import spoolhouse as sh

location, total = sys.argv[1], int(sys.argv[2])
shot = total // 8
window = tuple(np.datetime64(START + at * 10, "s") for at in (shot, shot + 60))
day, minutes = first_day(total)


def rows(**selectors):
    return lambda: len(sh.open(location).select(**selectors).to_pandas())


def chunks():
    return len(sh.spool(location).select(time=day).chunk(time=60, conflict="drop"))


times = {
    "window": timed(rows(time=window), 244, runs=41),
    "everything": timed(rows(), total, runs=5),
    "day": timed(chunks, minutes, runs=9),
}
print(json.dumps(times))
