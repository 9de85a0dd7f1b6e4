import itertools
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from archives import at, make_patch, without_addresses, write, write_prodml

import spoolhouse as sh
from spoolhouse._xarray import files, times

MS = np.timedelta64(1, "ms")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Arm A has an overlap, a clock that slips 2 ms, a gap inside a file and a compressed file."""
    folder = tmp_path_factory.mktemp("site")
    spans = [np.r_[0:200], np.r_[150:400], np.r_[400:600] + 0.2, np.r_[600:700, 900:1000] + 0.2]
    spans.append(np.r_[1000:1200] + 0.2)
    arrays = [
        write_prodml(folder / f"station=A/{n}.h5", rows / 100, compression=n == 2 or None)[0]
        for n, rows in enumerate(spans)
    ]
    write_prodml(folder / "station=B/0.h5", np.arange(300) / 100)
    sh.update(folder)
    rows, kept = np.unique(np.concatenate(spans), return_index=True)
    coords = {"time": [at(row / 100) for row in rows], "distance": np.arange(6) * 2.0}
    return sh.open(folder), xr.DataArray(np.concatenate(arrays)[kept], coords)


def assert_same(found, expected):
    assert found.dims == expected.dims
    np.testing.assert_array_equal(found.values, expected.values, strict=True)
    for name in expected.coords:
        np.testing.assert_array_equal(found[name].values, expected[name].values, strict=True)


def test_cuts_have_exact_samples_and_times_and_say_what_is_missing(site):
    index, truth = site
    events = pd.DataFrame({"id": ["join", "gap", "none"], "time": [at(2), at(7), at(30)]})
    cuts = index.select(station="A", distance=(3, 8)).cuts(events, before="1s", after=3)
    with pytest.warns(sh.SpoolhouseWarning, match="no data in 1 of the windows: none"):
        join, gap = cuts
    for cut, start in ((join, 1), (gap, 6)):
        assert_same(cut, truth.sel(time=slice(at(start), at(start + 4) - MS), distance=[4, 6, 8]))
    assert (join.window, join.whole, join.fraction) == ("join", True, 1)
    assert (gap.window, gap.whole, gap.fraction) == ("gap", False, pytest.approx(0.5))
    assert (join.station, join.distance.units) == ("A", "m")
    assert "acquisition_id" not in join.attrs
    assert cuts.missing[["window", "station", "start"]].values.tolist() == [["none", "A", at(29)]]


def test_each_line_has_its_cut_and_an_empty_selection_misses_every_window(site):
    index, _ = site
    events = [{"start": at(1), "end": at(2)}]
    assert [cut.station for cut in index.select().cuts(pd.DataFrame(events))] == ["A", "B"]
    nothing = index.select(station="C").cuts(pd.DataFrame(events))
    with pytest.warns(sh.SpoolhouseWarning):
        assert list(nothing) == []
    assert list(nothing.missing.window) == ["1"]
    with pytest.raises(sh.InvalidInputError, match="no length"):
        index.select().cuts(pd.DataFrame({"time": [at(1)]}))


def test_sessions_are_arrays(site):
    index, truth = site
    first, second, other = index.select().to_xarray()
    assert_same(first, truth[:700])
    assert_same(second, truth[700:])
    assert (first.station, other.station, other.acquisition_id) == ("A", "B", "0")
    assert "acquisition_id" not in first.attrs
    (trimmed,) = index.select(station="A", time=(at(1.7), at(4.5)), distance=(3, 8)).to_xarray()
    assert_same(trimmed, truth.sel(time=slice(at(1.7), at(4.5)), distance=[4, 6, 8]))
    (bridged,) = index.select(station="A").to_xarray(max_gap="5s")
    assert_same(bridged, truth)
    assert index.select(station="C").to_xarray() == []


@pytest.mark.parametrize("block_rows", [1, 2, 3])
def test_sessions_and_slices_may_start_anywhere_in_a_block_of_files(site, monkeypatch, block_rows):
    monkeypatch.setattr(files, "_BLOCK_ROWS", block_rows)
    index, truth = site
    first, second = index.select(station="A").to_xarray()
    assert_same(second, truth[700:])
    for start, stop in itertools.combinations_with_replacement([0, 200, 399, 650, 700], 2):
        assert_same(pickle.loads(pickle.dumps(first[start:]))[: stop - start], truth[start:stop])


def assigned(array):
    array[3] = 0
    return array[2:5]


WORK = [
    lambda a: a.sel(time=slice("2024-01-01T00:00:01", "2024-01-01T00:00:04.5")),
    lambda a: a.sel(time=slice(at(3.995), None)).sel(time=slice(None, at(6.002))),
    lambda a: a.sel(time=slice(a.time[5], a.time[9])),
    lambda a: a.sel(time=slice("2025", None)),
    lambda a: a.sel(time="2024-01-01T00:00:05"),
    lambda a: a.sel(time=at(4.002), distance=4),
    lambda a: a.sel(time=[at(6.7), at(-1), at(2.004)], method="nearest"),
    lambda a: a.sel(time=a.time[[7, 3]]),
    lambda a: a[3::7, 1:][::-2],
    lambda a: a[::2].sel(time=slice(at(1), at(2))),
    lambda a: a.isel(time=[5, -1, 2], distance=-1),
    lambda a: a.T[1:3, 190:410],
    lambda a: a - a.mean("time").round() + a,
    lambda a: (a * 2 + a)[100:300],
    lambda a: np.abs(a).coarsen(time=100).max(),
    lambda a: a.resample(time="2s").max(),
    lambda a: a.diff("time"),
    lambda a: a.where(a.time > at(5), 0),
    lambda a: xr.concat([a[:10], a[20:30]], "time"),
    lambda a: a.rename(time="t").sel(t=slice(at(1), at(2))),
    lambda a: pickle.loads(pickle.dumps(a[100:500]))[50:],
    lambda a: assigned(a.copy()),
]


@pytest.fixture(scope="module")
def session(site):
    return site[0].select(station="A").to_xarray()[0]


@pytest.mark.parametrize("most_listed", [50, 10**7])
@pytest.mark.parametrize("work", WORK)
def test_a_session_behaves_as_an_array_in_memory(site, session, monkeypatch, work, most_listed):
    monkeypatch.setattr(times, "_MOST_LISTED", most_listed)
    assert_same(work(session), work(site[1][:700]))


def test_a_time_that_no_sample_has(session):
    with pytest.raises(KeyError):
        session.sel(time=at(4))


def test_a_year_opens_with_no_file_read_and_a_slice_reads_only_its_own(empty, tmp_path):
    """Only one of the files exists, and each is said to hold a day at 1 kHz."""
    rows = 86_400_000
    with (tmp_path / "200").open("wb") as file:
        file.seek(4 * 1000)
        file.write(np.arange(8, dtype="<i2").tobytes())
    time, found = {"kind": "time", "step": MS, "count": rows}, (tmp_path / "200").stat()
    empty.append(
        {
            "source_path": tmp_path / str(day),
            "size_bytes": found.st_size,
            "mtime_ns": found.st_mtime_ns,
            "dims": ["time", "distance"],
            "shape": [rows, 2],
            "array_address": {"dtype": "<i2", "offset": 0, "strides": [4, 2]},
            "coords": {
                "time": time | {"min": at(day * 86400), "max": at(day * 86400 + 86400) - MS}
            },
        }
        for day in range(365)
    )
    (year,) = empty.select().to_xarray()
    assert year.shape == (365 * rows, 2)
    assert "2024-12-30" in repr(year)
    part = year.sel(time=slice("2024-07", "2024-08")).sel(time="2024-07-19")[1000:1004]
    assert part.values.tolist() == [[0, 1], [2, 3], [4, 5], [6, 7]]
    assert part.time[0] == at(200 * 86400 + 1)


def test_patches_with_no_address_and_of_other_kinds(tmp_path):
    patches = [make_patch(0), make_patch(2)]
    shot = make_patch(time=np.arange(50) * MS, tag="shot")
    uneven = make_patch(time=at(9) + np.array([0, 3, 4, 9, 11, 20]) * MS, tag="uneven")
    index = without_addresses(write(tmp_path, [*patches, shot, shot, uneven]))
    with pytest.warns(sh.SpoolhouseWarning, match="Left out .*004.h5"):
        raw, first, _ = index.select().to_xarray()
    np.testing.assert_array_equal(raw, np.concatenate([patch.data for patch in patches], axis=1))
    np.testing.assert_array_equal(first.sel(time=slice("10ms", "12ms")), shot.data[:, 10:13])
    (cut,) = index.select(tag="raw").cuts(pd.DataFrame({"time": [at(1.5)]}), after=1)
    assert_same(cut, raw[:, 150:250])


def test_a_cluster_needs_neither_node_nor_the_index(site, tmp_path):
    archive = os.path.dirname(site[0].location)  # noqa: PTH120
    shutil.copytree(archive, tmp_path / "copy")
    array = sh.open(tmp_path / "copy").select(station="A").to_xarray()[0]
    shutil.rmtree(tmp_path / "copy/.spoolhouse")
    (tmp_path / "array").write_bytes(pickle.dumps(array.chunk(time=100)))
    (tmp_path / "job.py").write_text(
        """
import pickle, shutil, distributed

if __name__ == "__main__":
    with distributed.Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        assert not any(client.run(shutil.which, "node").values())
        print(pickle.load(open("array", "rb")).sum().compute().item())
"""
    )
    env = os.environ | {"PATH": ""}
    output = subprocess.check_output([sys.executable, "job.py"], cwd=tmp_path, env=env)
    assert float(output) == site[1][:700].sum()
