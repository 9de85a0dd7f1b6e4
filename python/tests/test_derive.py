import functools
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import textwrap
import threading
import time
import uuid
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import dascore as dc
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from archives import at, make_patch

import spoolhouse as sh
from spoolhouse._derive.source import hash_of


def add(folder, *starts, **attrs):
    """Files of two seconds at 100 Hz."""
    folder.mkdir(exist_ok=True)
    for start in starts:
        dc.write(make_patch(start, **attrs), folder / f"{attrs.get('station')}{start}.h5", "dasdae")
    sh.update(folder)


@pytest.fixture
def archive(tmp_path):
    """The seconds 0 to 6 and 8 to 12."""
    add(tmp_path / "archive", 0, 2, 4, 8, 10, network="NO")
    return tmp_path / "archive"


def smooth(array, width=21):
    return array.rolling(time=width, center=True, min_periods=1).mean()


def mean(array):
    return array.mean("time")


def slow_mean(array):
    time.sleep(0.3)
    return array.mean("time").assign_attrs(process=os.getpid())


def test_a_filter_run_by_windows_equals_one_run_over_each_session(archive):
    index = sh.open(archive)
    raw = index.select()
    columns = list(raw.to_pandas())
    run = functools.partial(raw.derive, "smooth", smooth, every="5s", pad=0.2, out=archive / "out")

    def check():
        ours, sessions = index.select(set="smooth").to_xarray(), raw.to_xarray()
        assert len(ours) == len(sessions)
        for product, session in zip(ours, sessions, strict=True):
            np.testing.assert_allclose(product.values, smooth(session.load()).values, rtol=1e-12)
            np.testing.assert_array_equal(product.time.values, session.time.values)
            assert (product.attrs["network"], product.attrs["station"]) == ("NO", "A")

    assert run().made == 3
    check()
    (archive / "None10.h5").rename(archive / "renamed.h5")
    sh.reconcile(archive)
    sh.rebuild(archive)
    assert (run().made, run().current) == (0, 3)
    add(archive, 6, network="NO")
    assert list(index.products("smooth").status) == ["current", "outdated", "current"]
    assert run().made == 1
    check()
    assert (raw.count(), list(raw.to_pandas())) == (6, columns)
    assert sh.verify(archive)["damage"] == []


def test_results_of_every_kind_are_netcdf_that_xarray_and_the_index_read(archive, tmp_path):
    def spectra(array):
        coords = {"f": [0.0, 1.5], "label": ("f", ["low", "hïgh"])}
        coords["lag"] = ("f", pd.to_timedelta([0, 5], "ms"))
        attrs = {"units": "dB", "made": at(0), "whitened": True, "band": (1, 5), "none": None}
        complex_ = xr.DataArray(np.array([[1j, 2]]), coords, ("pair", "f"), attrs=attrs)
        return xr.Dataset({"cross": complex_, "loud": (array > 0).any("time"), "peak": array.max()})

    index = sh.open(archive)
    report = index.select().derive("all", spectra, every="4s", fill=np.nan, out=tmp_path / "out")
    assert (report.made, report.failed) == (3, 0)
    products = index.select(set="all")
    (cross,) = products.select(data_type="cross").to_xarray()
    np.testing.assert_array_equal(cross.time.values, [at(0), at(4), at(8)])
    np.testing.assert_array_equal(cross.values, [[[1j, 2]]] * 3)
    assert cross.attrs["units"] == "dB"
    assert products.select(data_type="peak").to_xarray()[0].shape == (3,)
    assert list(products.coverage().fraction) == [1, 1, 1]
    with xr.open_dataarray(
        products.select(data_type="cross").paths()[0], engine="netcdf4", auto_complex=True
    ) as saved:
        assert saved.dims == ("time", "pair", "f")
        assert (saved.time.values[0], list(saved.label.values)) == (at(0), ["low", "hïgh"])
        assert saved.lag.values[1] == np.timedelta64(5, "ms")
        np.testing.assert_array_equal(saved.values, [[[1j, 2]]])


def test_a_spool_gives_patches_and_saves_them(archive):
    index = sh.open(archive)
    spool = index.select().spool().select(distance=(10, 15))
    assert spool.derive("abs", lambda patch: patch.abs(), every="4s", pad="1s").made == 3
    expected = spool.chunk(time=None)
    for ours, theirs in zip(
        index.select(set="abs").spool().chunk(time=None), expected, strict=True
    ):
        np.testing.assert_array_equal(ours.data, theirs.data)
    assert spool.derive("mean", lambda patch: patch.mean("time"), every="4s", fill=0).made == 3
    sessions = index.select(set="mean").sessions()
    assert (list(sessions.start), list(sessions.end)) == ([at(0)], [at(12)])
    with pytest.raises(sh.InvalidInputError, match="select"):
        spool.chunk(time=1).derive("chunked", mean, every="4s")


def test_frames_become_observations_that_show_once_despite_pads(archive):
    def pick(array):
        times = array.time.values[array.time.values.astype("i8") % 10**9 == 0]
        return pd.DataFrame({"condition": "tick", "time": times, "distance": 12.5, "snr": 2.0})

    index = sh.open(archive)
    index.select().derive("ticks", pick, every="4s", pad="1s")
    ticks = index.select(condition="tick").to_pandas()
    assert list(ticks.time_min) == [at(second) for second in (0, 1, 2, 3, 4, 5, 8, 9, 10, 11)]
    assert set(zip(ticks.station, ticks.snr, ticks.distance_min, strict=True)) == {("A", 2.0, 12.5)}
    index.select(source_path="None4.h5").remove()
    assert index.select().derive("ticks", pick, every="4s", pad="1s").removed == 1
    assert index.select(condition="tick").count() == 8


def test_a_fault_of_the_function_is_recorded_and_one_of_a_file_is_tried_again(archive):
    def fussy(array):
        return 1 / 0 if array.time[0] == at(0) else array.values if array.time[0] == at(4) else None

    index = sh.open(archive)
    (archive / "None8.h5").rename(archive.parent / "away")
    with pytest.warns(sh.SpoolhouseWarning, match="3 windows .* ZeroDivisionError.*test_derive.py"):
        assert index.select().derive("fussy", fussy, every="4s").failed == 3
    windows = index.products("fussy")
    assert list(windows.status) == ["failed", "failed", "missing"]
    assert "returned a ndarray" in windows.reason[1]
    (archive.parent / "away").rename(archive / "None8.h5")
    with pytest.warns(sh.SpoolhouseWarning, match="2 windows"):
        assert index.select().derive("fussy", fussy, every="4s").made == 1
    with pytest.raises(sh.InvalidInputError, match="on_code_change"):
        index.select().derive("fussy", mean, every="4s")
    with pytest.raises(sh.InvalidInputError, match="widht"):
        index.select().derive("typo", smooth, every="4s", parameters={"widht": 3})
    assert list(index.products().name) == ["fussy"]


def test_results_that_were_deleted_by_hand_are_made_again_when_asked(archive, tmp_path):
    index, out = sh.open(archive), tmp_path / "out"
    run = functools.partial(index.select().derive, "mean", mean, every="2s", out=out)
    assert run().made == 5
    read = lambda: [array.values.tolist() for array in index.select(set="mean").to_xarray()]  # noqa: E731
    expected, paths = read(), index.select(set="mean").paths()
    Path(paths[0]).unlink()
    os.truncate(paths[1], 100)
    with pytest.raises(sh.SourceChangedError, match="retry=True"):
        read()
    assert (run(retry=True).made, read()) == (2, expected)
    shutil.rmtree(out)
    with pytest.raises(sh.SourceChangedError, match="mount their disk"):
        run()
    assert not out.exists()
    assert (run(retry=True).made, read()) == (5, expected)


def test_results_that_hide_one_another_are_warned_of(archive):
    raw = sh.open(archive).select()
    kept = lambda array: array.mean("time", keepdims=True)  # noqa: E731
    with pytest.warns(sh.SpoolhouseWarning, match="several results for one time, first for A at"):
        assert raw.derive("mean", kept, every="12s").made == 1
    with warnings.catch_warnings(action="error", category=sh.SpoolhouseWarning):
        assert raw.derive("mean", kept, every="12s", fill=np.nan).made == 1


def test_max_samples_reads_the_input_where_a_product_lags_or_is_outdated(archive):
    index = sh.open(archive)
    index.create_set("raw", matching="tag=raw")
    raw = index.select(set="raw")
    raw.derive("thin", lambda array: array.isel(time=slice(None, None, 10)), every="2s")
    raw.select(source_path="None2.h5").correct(attrs={"note": "redo"}, reason="test")
    add(archive, 12, network="NO")
    arrays = index.select(set=["raw", "thin"]).max_samples(200).to_xarray()
    found = sorted((array.time.values[0], array.sizes["time"]) for array in arrays)
    assert found == [(at(0), 20), (at(2), 200), (at(4), 20), (at(8), 40), (at(12), 200)]


def test_only_an_edit_of_the_code_changes_its_hash(tmp_path):
    def hash_in(name, text):
        path = tmp_path / name
        path.write_text(text)
        exec(compile(text, str(path), "exec"), names := {})
        return hash_of(names["f"])

    first = hash_in("a.py", "def f(x):\n    return x + 1\n")
    assert first == hash_in("b.py", '\n\ndef f(x):\n    "Doc."\n    return (x+1)  # why\n')
    assert first != hash_in("c.py", "def f(x):\n    return x + 2\n")
    assert hash_in("d.py", "f, _ = lambda x: x, 1\n") == hash_in("e.py", "f, _ = lambda x: x, 2\n")
    helped = (
        "def h(x):\n    return {}\ndef g(x):\n    return h(x)\nf = lambda x: [g(y) for y in x]\n"
    )
    assert hash_in("f.py", helped.format("1")) == hash_in("g.py", helped.format("(1)"))
    assert hash_in("f.py", helped.format("1")) != hash_in("h.py", helped.format("2"))
    assert hash_of(functools.partial(smooth, width=3)) != hash_of(
        functools.partial(smooth, width=5)
    )


@pytest.mark.parametrize("kind", ["processes", "dask"])
def test_a_client_makes_the_windows_in_other_processes(archive, kind):
    if kind == "dask":
        from distributed import Client

        client = Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1")
    else:
        client = ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))
    index = sh.open(archive)
    with client:
        assert index.select().derive("mean", slow_mean, every="1s", client=client).made == 10
    assert os.getpid() not in set(index.select(set="mean").to_pandas().process)
    expected = [session.coarsen(time=100).mean().values.T for session in index.select().to_xarray()]
    found = [session.values for session in index.select(set="mean").to_xarray()]
    np.testing.assert_allclose(np.concatenate(found), np.concatenate(expected))


JOB = """
    import os, signal, sys, time
    import spoolhouse as sh

    calls = 0
    def mean(array):
        global calls
        calls += 1
        if os.environ.get("DIE"):
            time.sleep(5.1 if calls == 2 else 0)
            while calls == 4 and not sh.open(sys.argv[1]).select(set="mean").count():
                time.sleep(0.1)
            if calls == 4:
                os.kill(os.getpid(), signal.SIGKILL)
        return array.mean("time")

    print(sh.open(sys.argv[1]).select().derive("mean", mean, every="1s", shard=sys.argv[2]).made)
"""


def test_after_a_kill_two_shards_do_the_rest(archive, tmp_path):
    (script := tmp_path / "job.py").write_text(textwrap.dedent(JOB))
    command = [sys.executable, script, archive]
    killed = subprocess.run([*command, "0/1"], env=os.environ | {"DIE": "1"})
    assert killed.returncode == -signal.SIGKILL
    index = sh.open(archive)
    done = index.select(set="mean").count()
    assert 0 < done < 4
    jobs = [subprocess.Popen([*command, f"{n}/2"], stdout=subprocess.PIPE) for n in (0, 1)]
    assert sum(int(job.communicate()[0]) for job in jobs) == 10 - done
    assert list(index.select(set="mean").to_pandas().time_min) == [
        at(n) for n in range(12) if n // 2 != 3
    ]
    index.vacuum(keep=0)
    assert len(list(archive.rglob("*.nc"))) == 10


def test_watching_makes_what_arrives_until_ctrl_c(archive):
    seen = []

    def monitor(array):
        seen.append(array.time.values[0])
        if len(seen) == 3:
            threading.Thread(target=add, args=(archive, 20), kwargs={"network": "NO"}).start()
        if len(seen) == 4:
            threading.Timer(
                0.5, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)
            ).start()

    index = sh.open(archive)
    index.select().derive("monitor", monitor, every="4s", watch=0.1)
    assert seen == [at(0), at(4), at(8), at(20)]
    assert list(index.products("monitor").status) == ["current"] * 4


@pytest.mark.skipif("SPOOLHOUSE_TEST_S3" not in os.environ, reason="needs MinIO")
def test_results_can_be_saved_on_s3(archive):
    index, out = sh.open(archive), f"s3://{os.environ['SPOOLHOUSE_TEST_S3']}/{uuid.uuid4().hex}"
    assert index.select().derive("mean", mean, every="2s", out=out).made == 5
    assert all(path.startswith(out) for path in index.select(set="mean").paths())
    expected = index.select().to_xarray()[0].coarsen(time=200).mean().values.T
    np.testing.assert_allclose(index.select(set="mean").to_xarray()[0].values, expected)
