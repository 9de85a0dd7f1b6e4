"""What the benchmark's Python programs share."""

import statistics
import time

import numpy as np

START = 1_704_067_200


def timed(job, expected, runs=1):
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        found = job()
        times.append((time.perf_counter() - began) * 1000)
        assert found == expected, (found, expected)
    return statistics.median(times)


def first_day(total):
    """Its first and last sample, and how many whole minutes the four arms have in it."""
    start = np.datetime64(START, "s")
    day = (start, start + np.timedelta64(86_399_999, "ms"))
    return day, 4 * min(1440, total // 4 // 6)
