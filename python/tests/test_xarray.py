import itertools
import os
import pickle
import random
import shutil
import subprocess
import sys

import dask
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from archives import at, make_patch, without_addresses, write, write_prodml

import spoolhouse as sh
from spoolhouse._xarray import times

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
        join, before, after = cuts
    for cut, start, end in ((join, 1, 5), (before, 6, 8), (after, 8, 10)):
        assert_same(cut, truth.sel(time=slice(at(start), at(end) - MS), distance=[4, 6, 8]))
    assert (join.window, join.whole, join.fraction) == ("join", True, 1)
    for cut in (before, after):
        assert (cut.window, cut.whole, cut.fraction) == ("gap", False, pytest.approx(0.25))
    assert (join.station, join.distance.units) == ("A", "m")
    assert "acquisition_id" not in join.attrs
    assert cuts.missing[["window", "station", "start"]].values.tolist() == [["none", "A", at(29)]]


def test_fill_puts_a_window_or_a_stream_on_one_grid(site):
    index, truth = site
    arm = index.select(station="A")
    grid = at(0) + np.arange(1200) * 10 * MS
    expected = truth.reindex(time=grid, method="nearest", tolerance=3 * MS)
    assert np.isnan(expected[700:900]).all()
    (stream,) = arm.to_xarray(fill=np.nan)
    assert_same(stream, expected)
    assert_same(stream[650:950:7], expected[650:950:7])
    assert np.isnan(stream[750:760]).all()
    (cut,) = arm.cuts([{"time": at(4)}], before="1s", samples=700, fill=-1)
    assert_same(cut, expected[300:1000].fillna(-1))
    assert (cut.whole, cut.fraction) == (False, pytest.approx(5 / 7))
    with pytest.raises(sh.InvalidInputError, match="fill is a number"):
        arm.to_xarray(fill="nan")


@pytest.mark.parametrize(("fill", "dtype"), [(np.nan, "f4"), (0, "i2"), (0.0, "i2"), (10**5, "i8")])
def test_ints_stay_ints_if_they_can_hold_the_fill(tmp_path, fill, dtype):
    (samples,) = write_prodml(tmp_path / "a.h5", np.arange(100) / 100, dtype="i2")
    sh.update(tmp_path)
    (cut,) = sh.open(tmp_path).select().cuts([{"time": at(0.5)}], after=1, fill=fill)
    assert cut.dtype == dtype
    np.testing.assert_array_equal(cut, np.concatenate([samples[50:], np.full((50, 6), fill)]))


def test_cuts_are_a_dataset_whose_workers_need_no_node(site, tmp_path):
    index, truth = site
    events = [{"time": at(n / 10), "magnitude": n / 2, "station": "X"} for n in range(39, 0, -1)]
    cuts = index.select(station="A").cuts(events, samples=10)
    assert len(cuts) == 39
    assert_same(cuts[17], truth[180:190])
    assert (cuts[17].magnitude, cuts[-1].window, cuts[0].event_station) == (9, "1", "X")
    assert [cut.magnitude for cut in cuts[[3, 1]][::-1]] == [1, 2]
    assert list(cuts.to_pandas().magnitude[:2]) == [0.5, 1]
    assert repr(cuts).startswith("39 cuts\n")
    assert "<td>(10, 6)</td>" in cuts._repr_html_()
    with pytest.raises(IndexError, match="39 cuts"):
        cuts[39]
    worker = "import pickle, sys; print(pickle.load(sys.stdin.buffer)[17].sum().item())"
    command, env = [sys.executable, "-c", worker], os.environ | {"PATH": ""}
    output = subprocess.check_output(command, input=pickle.dumps(cuts), env=env)
    assert float(output) == truth[180:190].sum()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_catalogue_may_be_a_file_dicts_or_obspys(site, tmp_path):
    from obspy import UTCDateTime
    from obspy.core.event import Catalog, Event, Magnitude, Origin

    index, truth = site
    time = UTCDateTime("2024-01-01T00:00:01.25")
    event = Event(origins=[Origin(time=time, depth=900)], magnitudes=[Magnitude(mag=2.5)])
    (tmp_path / "events.csv").write_text(f"Time;magnitude;depth;note\n{time};2,5;900;\n")
    dicts = [{"time": one, "magnitude": 2.5, "depth": 900} for one in (time, str(time), at(1.25))]
    frame = pd.DataFrame(dicts[2:])
    rows = (frame.iloc[0], frame.itertuples(), frame.to_dict("list"), dicts * 400)
    for events in (Catalog([event]), tmp_path / "events.csv", dicts, *rows):
        cut = index.select(station="A").cuts(events, after=1)[-1]
        assert_same(cut, truth[125:225])
        assert (cut.magnitude, cut.depth) == (2.5, 900)
    for events in (at(1.25), [str(time)], frame.time):
        assert_same(index.select(station="A").cuts(events, after=1)[0], truth[125:225])
    assert len(index.select().cuts([], after=1)) == 0


@pytest.mark.parametrize(
    ("given", "kept"),
    [([(0, 2), (7, 20)], [0, 2, 8, 10]), ([10, 0.2, 4.9], [0, 4, 10]), (5.1, [6])],
)
def test_several_ranges_lists_and_single_values_trim(site, given, kept):
    index, truth = site
    arm, expected = index.select(station="A", distance=given), truth.sel(distance=kept)
    assert_same(arm.cuts([{"time": at(1)}], after=2)[0], expected[100:300])
    assert_same(arm.to_xarray()[0], expected[:700])
    assert_same(arm.to_xarray()[0][150:450, 1:], expected[150:450, 1:])
    root = index.select(station="A").spool()
    for spool in (arm.spool(), root.select(distance=given), root[:2].select(distance=given)):
        np.testing.assert_array_equal(spool[0].data, expected[:200])
        assert list(spool[0].get_array("distance")) == kept


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_every_array_saves_to_netcdf_and_zarr(tmp_path, monkeypatch):
    odd = {"is_good": True, "fired": at(1), "delay": 5 * MS, "scale_factor": 3.0}
    sh.update(write(tmp_path / "in", [make_patch(start) for start in (0, 2, 4)]))
    arm = sh.open(tmp_path / "in").select(station="A")
    arm.correct(attrs=odd, reason="as in the log book")
    monkeypatch.setattr(times, "MOST_LISTED", 50)
    with dask.config.set({"array.chunk-size": "20kB"}):
        (session,) = arm.to_xarray()
        slices = [session, session[:, 130:], session[2:, ::-7], session.isel(time=np.r_[5:290:3])]
        arrays = [
            *slices,
            slices[-1][:, 9:],
            session[3, 7],
            arm.cuts([{"time": at(1)}], after=2)[0],
        ]
    for number, array in enumerate(arrays):
        array.to_netcdf(tmp_path / f"{number}.nc")
        array.to_zarr(tmp_path / f"{number}.zarr")
        for name, engine in ((f"{number}.nc", "netcdf4"), (f"{number}.zarr", "zarr")):
            with xr.open_dataarray(tmp_path / name, engine=engine) as saved:
                assert_same(saved, array)
                assert (saved.is_good, saved.delay, saved.attr_scale_factor) == (1, 0.005, 3)
                assert np.datetime64(saved.fired) == at(1)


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


def test_a_slice_pickles_wherever_it_starts(site):
    first = site[0].select(station="A").to_xarray()[0]
    for start, stop in itertools.combinations_with_replacement([0, 200, 399, 650, 700], 2):
        assert_same(pickle.loads(pickle.dumps(first[start:]))[: stop - start], site[1][start:stop])


def test_a_session_of_thousands_of_files(empty, tmp_path):
    """It is planned by DuckDB, and comes in several blocks."""
    (tmp_path / "all").write_bytes(np.arange(10_000, dtype="<i2").tobytes())
    stat = (tmp_path / "all").stat()
    empty.append(
        {
            "source_path": tmp_path / "all",
            "source_patch_id": str(n),
            "size_bytes": stat.st_size,
            "mtime_ns": stat.st_mtime_ns,
            "dims": ["time"],
            "shape": [2],
            "array_address": {"dtype": "<i2", "offset": 4 * n, "strides": [2]},
            "attrs": {"station": "A", "serial": n},
            "coords": {"time": {"kind": "time", "step": MS, "min": t, "max": t + MS}},
        }
        for n in range(5000)
        for t in [at(n / 500 + (n >= 4096))]
    )
    first, second = empty.select().to_xarray()
    assert (first.attrs, second.time[0]) == ({"station": "A"}, at(9.192))
    np.testing.assert_array_equal(first[4001:4201], np.arange(4001, 4201))
    np.testing.assert_array_equal(second[-3:], [9997, 9998, 9999])
    (filled,) = empty.select().to_xarray(fill=-1)
    np.testing.assert_array_equal(filled[8191:9193], [8191, *[-1] * 1000, 8192])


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
    lambda a: a.sel(time=slice(at(5), at(1), -1)),
    lambda a: a.sel(time=slice("2024-01-01T00:00:04", None, -3)),
    lambda a: a[a.time > at(3)],
    lambda a: a.sel(time=(a.time < at(3)).values),
    lambda a: a.where(a.time > at(5), drop=True),
    lambda a: a.reindex(time=[at(1), at(1.001), at(4.002)]),
    lambda a: a.reindex(time=at(0) + np.arange(90) * 100 * MS, method="nearest", tolerance=5 * MS),
    lambda a: xr.concat([a[:300], a[310:]], "time"),
    lambda a: xr.concat([a[400:], a[:20], a[100:300]], "time"),
    lambda a: xr.combine_by_coords([a[300:].rename("x"), a[:300].rename("x")])["x"],
    lambda a: xr.align(a[:300], a[200:], join="outer")[1],
    lambda a: a[:40] * a[20:] + a[::2],
    lambda a: a * a.compute().assign_coords(time=a.time.values)[100:],
    lambda a: a.roll(time=7, roll_coords=True).sortby("time"),
    lambda a: xr.Dataset({"raw": a, "peak": a.max("time")}).compute()["peak"],
    lambda a: xr.merge([a.rename("x"), (2 * a[9:]).rename("y")], join="outer").compute()["y"],
]


@pytest.fixture(scope="module", params=[50, 10**7])
def session(site, request):
    """With times that are worked out on demand, and with an ordinary index."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(times, "MOST_LISTED", request.param)
        yield site[0].select(station="A").to_xarray()[0]


@pytest.mark.parametrize("work", WORK)
def test_a_session_behaves_as_an_array_in_memory(site, session, work):
    assert_same(work(session), work(site[1][:700]))


def random_step(rng):
    low, high = sorted(rng.sample(range(700), 2))
    start, end, step = at(low / 100), at(high / 100), rng.choice([1, 1, 2, 5, -1, -3])
    return rng.choice(
        [
            lambda a: a[low // 4 : high + 200][::step],
            lambda a: a.sortby("time").sel(time=slice(*[start, end][:: np.sign(step)], step)),
            lambda a: a[:, low % 2 :: abs(step)],
            lambda a: a[(a.time < start) | (a.time > end)],
            lambda a: a - a[low // 8 :],
            lambda a: xr.concat([a[: low // 4], a[low // 4 + 3 :]], "time"),
            lambda a: xr.align(a[: high // 2], a[low // 2 :], join="outer")[0],
            lambda a: a.reindex(time=a.time.values[:: abs(step) + 1]),
            lambda a: pickle.loads(pickle.dumps(a.copy())),
        ]
    )


@pytest.mark.parametrize("number", range(int(os.environ.get("SPOOLHOUSE_SCRIPTS", "25"))))
def test_a_chain_of_steps_gives_what_it_does_in_memory(site, session, number):
    rng = random.Random(f"{os.environ.get('SPOOLHOUSE_SEED', '1')}:{number}")
    ours, plain = session, site[1][:700]
    for step in (random_step(rng) for _ in range(4)):
        ours, plain = step(ours), step(plain)
    assert_same(ours, plain)


def test_sessions_and_stations_combine(site, session):
    index, truth = site
    *sessions, other = index.select().to_xarray()
    assert_same(xr.concat(sessions, "time"), truth)
    assert_same(session * other, truth[:300] * other.values)


def test_labels_that_pandas_refuses(session):
    with pytest.raises(KeyError):
        session.sel(time=at(4))
    with pytest.raises(TypeError):
        session.sel(time=slice(0, 100))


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
    index = without_addresses(write(tmp_path, [*patches, shot, shot]))
    raw, first, _ = index.select().to_xarray()
    np.testing.assert_array_equal(raw, np.concatenate([patch.data for patch in patches], axis=1))
    np.testing.assert_array_equal(first.sel(time=slice("10ms", "12ms")), shot.data[:, 10:13])
    (cut,) = index.select(tag="raw").cuts(pd.DataFrame({"time": [at(1.5)]}), after=1)
    assert_same(cut, raw[:, 150:250])


def test_uneven_coords_are_on_every_array_and_ranges_trim_them(tmp_path):
    stamps, distance = at(0) + np.array([0, 3, 4, 9, 11, 20, 22, 23, 30, 33]) * MS, [0.0, 1, 5, 7]
    heat = np.arange(10.0) ** 2
    patches = [
        make_patch(
            distance=np.array(distance), time=stamps[at], coords={"heat": ("time", heat[at])}
        )
        for at in (slice(6), slice(6, None))
    ]
    sh.update(write(tmp_path, patches))
    coords = {"distance": distance, "time": stamps, "heat": ("time", heat)}
    data = np.concatenate([patch.data for patch in patches], axis=1)
    truth = xr.DataArray(data, coords, ("distance", "time"))
    everything = sh.open(tmp_path).select()
    assert_same(everything.to_xarray()[0], truth)
    some = everything.select(distance=[(0.5, 2), 6.2], time=(at(0.004), at(0.03)))
    assert_same(some.to_xarray()[0], truth[[1, 3], 2:9])
    assert_same(some.cuts([{"time": at(0.01)}], after=0.013)[0], truth[[1, 3], 4:7])
    assert_same(everything.select(heat=(4, 16)).to_xarray()[0], truth[:, 2:5])
    (chunk, *_) = everything.spool().chunk(time=0.01)
    np.testing.assert_array_equal(chunk.get_array("heat"), heat[:4])


@pytest.mark.parametrize("start", [[0.0, 1, 5, 9], [0.0, 3, 6, 9]], ids=["uneven", "even"])
def test_files_whose_distances_differ_only_between_the_ends_are_not_joined(tmp_path, start):
    distances = [start, start, [0.0, 2, 8, 9]]
    patches = [make_patch(2 * n, distance=np.array(own)) for n, own in enumerate(distances)]
    sh.update(write(tmp_path, patches))
    everything = sh.open(tmp_path).select()
    for selection in (everything, everything.select(distance=(0, 7))):
        for read in (
            lambda s: [cut.distance for cut in s.cuts([{"time": at(0)}], after=6)],
            lambda s: [array.compute().distance for array in s.to_xarray()],
            lambda s: [patch.get_array("distance") for patch in s.spool().chunk(time=None)],
        ):
            with pytest.raises(sh.InvalidInputError, match="values of 'distance' differ"):
                read(selection)
    alike = everything.to_xarray()[0].isel(time=slice(400)).compute()
    np.testing.assert_array_equal(alike.distance, start)
    np.testing.assert_array_equal(alike, np.hstack([patch.data for patch in patches[:2]]))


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
