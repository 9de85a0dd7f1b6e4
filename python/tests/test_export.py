"""Exports are judged by each format's own library, and by indexing them again."""

import resource
import tracemalloc
import warnings

import dascore as dc
import numpy as np
import obspy
import pandas as pd
import pytest
import segyio
import xarray as xr
from archives import STEP, at, make_patch, write, write_prodml
from obspy.io.stationxml.core import validate_stationxml

import spoolhouse as sh
from spoolhouse._export import excerpt

FORMATS = ["netcdf", "mseed", "segy"]
EVENT = {"id": "quake", "time": at(1.5), "magnitude": 2.5}
AROUND = {"before": "0.25s", "after": "1.75s"}

pytestmark = pytest.mark.filterwarnings("ignore:(SEG-Y's trace headers|Only revision 2)")


def indexed(folder, patches=()):
    sh.update(write(folder, patches))
    return sh.open(folder).select()


def timed(start, step_ns=10_000_000, samples=200, **attrs):
    step = np.timedelta64(step_ns, "ns")
    return make_patch(time=dc.get_coord(start=start, step=step, shape=(samples,)), **attrs)


def judged(path):
    """By channel and then time, as the format's own library reads it."""
    if path.endswith(".nc"):
        return xr.load_dataarray(path, engine="netcdf4").transpose(..., "time").values
    if path.endswith(".mseed"):
        return np.array([trace.data for trace in obspy.read(path)])
    with segyio.open(path, ignore_geometry=True) as file:
        return file.trace.raw[:]


def indexed_again(folder):
    """The times, and the samples by channel and then time."""
    sh.update(folder)
    patches = sorted(sh.spool(folder), key=lambda one: one.get_coord(one.dims[0]).min())
    samples = [np.moveaxis(one.data, one.dims.index("time"), -1) for one in patches]
    return patches[0].get_array("time"), np.concatenate(samples)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(scope="module")
def patches():
    """Two files that join, and one more after a hole."""
    return [make_patch(start, data_units="m/s") for start in (0, 2, 7)]


@pytest.fixture(scope="module")
def line(patches, tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("line"), patches)


@pytest.mark.parametrize("block_bytes", [excerpt.BLOCK_BYTES, 700])
@pytest.mark.parametrize("format", FORMATS)
def test_an_event_across_two_files(line, patches, format, block_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(excerpt, "BLOCK_BYTES", block_bytes)
    files = line.export(tmp_path, format=format, events=[EVENT], **AROUND)
    (file,) = files.itertuples()
    assert (file.window, file.start, file.channels, file.samples) == ("quake", at(1.25), 12, 200)
    expected = np.hstack([patch.data for patch in patches[:2]])[:, 125:325]
    np.testing.assert_array_equal(judged(file.path), expected, strict=True)
    times, samples = indexed_again(tmp_path)
    np.testing.assert_array_equal(times, at(1.25) + STEP * np.arange(200))
    np.testing.assert_array_equal(samples, expected)


def test_a_netcdf_file_is_the_cut(line, tmp_path):
    some = line.select(distance=[(10, 15), (30, 35)])
    how = {"events": [EVENT | {"time": at(3.5)}], "fill": np.nan} | AROUND
    (path,) = some.export(tmp_path, **how).path
    (cut,) = some.cuts(**how)
    assert cut.isnull().any()
    assert (cut.magnitude, cut.data_units) == (2.5, "m/s")
    xr.testing.assert_identical(xr.load_dataarray(path, engine="netcdf4"), cut)


@pytest.mark.parametrize("format", FORMATS)
def test_every_sample_is_in_one_stretch_and_no_stretch_holds_a_gap(line, patches, format, tmp_path):
    files = line.export(tmp_path / "a", format=format, every="3s")
    assert files.start.tolist() == [at(0), at(3), at(7)]
    expected = np.hstack([patch.data for patch in patches])
    np.testing.assert_array_equal(np.hstack([*map(judged, files.path)]), expected)
    assert line.export(tmp_path / "b", format=format).samples.tolist() == [400, 200]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("dtype", ["i1", "u2", "i2", "i4", "u4", "i8", "f4"])
def test_every_type_keeps_its_extremes(format, dtype, tmp_path, typed):
    selection, samples = typed[dtype]
    (path,) = selection.export(tmp_path, format=format).path
    np.testing.assert_array_equal(judged(path), samples)


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    arrays = {}
    for dtype in ("i1", "u2", "i2", "i4", "u4", "i8", "f4", "u8", "c8"):
        limits = (np.finfo if dtype[0] in "fc" else np.iinfo)("i4" if dtype == "i8" else dtype)
        arrays[dtype] = np.resize(np.array([limits.min, limits.max, 0], dtype), (12, 200))
    patches = [make_patch(tag=dtype).new(data=array) for dtype, array in arrays.items()]
    everything = indexed(tmp_path_factory.mktemp("typed"), patches)
    return {dtype: (everything.select(tag=dtype), array) for dtype, array in arrays.items()}


@pytest.mark.parametrize("format", ["mseed", "segy"])
def test_what_a_format_cannot_hold_is_refused_and_leaves_nothing(format, typed, tmp_path):
    uneven = make_patch(time=at(0) + STEP * (np.arange(200) * 10 + np.arange(200) % 3))
    for selection, cause in [
        (typed["c8"][0], "complex64"),
        (typed["u8"][0], "would round its 64-bit integers"),
        (indexed(tmp_path / "uneven", [uneven]), "uneven times"),
    ]:
        with pytest.raises(sh.InvalidInputError, match=f"{cause}.*netcdf"):
            selection.export(tmp_path / "new/out", format=format)
        assert names_in(tmp_path) == ["uneven"]


def test_netcdf_holds_those(typed, tmp_path):
    for dtype in ("c8", "u8"):
        (path,) = typed[dtype][0].export(tmp_path).path
        found = xr.load_dataarray(path, engine="netcdf4", auto_complex=True)
        np.testing.assert_array_equal(found, typed[dtype][1], strict=True)


def test_nanoseconds_and_odd_rates_survive_or_are_told(tmp_path):
    patch = timed(at(0.123456789), step_ns=312_500, samples=40_000)
    selection, times = indexed(tmp_path / "raw", [patch]), patch.get_array("time")
    told = {}
    for format in FORMATS:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", sh.SpoolhouseWarning)
            (path,) = selection.export(tmp_path / format, format=format).path
        told[format] = " ".join(str(one.message) for one in caught)
        np.testing.assert_array_equal(judged(path), patch.data)
        error = abs(indexed_again(tmp_path / format)[0] - times).max()
        assert error <= np.timedelta64(1000 if format == "mseed" else 0, "ns")
    assert told["netcdf"] == ""
    assert "whole microseconds" in told["mseed"]
    assert all(words in told["segy"] for words in ("whole seconds", "312.5 µs", "32,767"))


def test_jitter_between_files_does_not_add_up(tmp_path):
    selection = indexed(tmp_path / "raw", [make_patch(start) for start in (0, 2.003, 4.006)])
    (path,) = selection.export(tmp_path / "mseed", format="mseed").path
    with open(path, "rb") as file:  # noqa: PTH123
        offsets = range(0, 512 * 12, 512)
        records = [obspy.io.mseed.util.get_record_information(file, at) for at in offsets]
    assert {at(2.003), at(4.006)} <= {np.datetime64(one["starttime"].ns, "ns") for one in records}
    with pytest.warns(sh.SpoolhouseWarning, match="jitter"):
        files = selection.export(tmp_path / "segy", format="segy")
    assert files.start.tolist() == [at(0), at(4.006)]


def test_segy_headers_and_distances(line, tmp_path):
    with pytest.warns(sh.SpoolhouseWarning, match="whole seconds"):
        (path,) = line.export(tmp_path / "a", format="segy", events=[EVENT], **AROUND).path
    with segyio.open(path, ignore_geometry=True) as file:
        assert segyio.tools.dt(file) == 10_000
        assert [file.header[3][at] for at in (157, 159, 165, 233)] == [2024, 1, 1, 17_500]
        assert b"data_units: m/s" in file.text[0]
    table = pd.read_csv(path.replace(".sgy", ".csv"), index_col="trace")
    assert (table.distance[4], table.start[4]) == (17.5, "2024-01-01T00:00:01.250000000Z")
    sh.update(tmp_path / "a")
    np.testing.assert_array_equal(sh.spool(tmp_path / "a")[0].get_array("distance"), table.distance)
    # Their first, middle and last lie on a line, and the others do not.
    apart = line.select(distance=[10, 12.5, 20, 22.5, 30])
    apart.export(tmp_path / "b", format="segy", events=[EVENT], **AROUND)
    sh.update(tmp_path / "b")
    assert "distance" not in sh.spool(tmp_path / "b")[0].coords.coord_map


def test_an_id_means_one_channel_in_all_of_a_folders_files(tmp_path):
    before_zero = dc.get_coord(start=-5.0, step=2.5, shape=(12,), units="m")
    closer = dc.get_coord(start=0.0, step=1.0, shape=(12,), units="m")
    patches = [make_patch(0, distance=before_zero), make_patch(2, distance=closer)]
    patches += [make_patch(0, station="=B()"), make_patch(0, station="a")]
    everything, out = indexed(tmp_path / "raw", patches), tmp_path / "out"
    first = everything.select(station="A", distance=(5, 10))
    paths = [*first.export(out, format="mseed", events=[EVENT | {"id": "a/../b"}], **AROUND).path]
    paths += [*everything.export(out, format="mseed").path]
    assert len({path.lower() for path in paths}) == 6
    table = pd.read_csv(out / "channels.csv", index_col="seed_id")
    assert table.index.is_unique
    assert len(table) == 48
    assert table.distance[["XX.M0002.00.HSF", "XX.00002.00.HSF"]].tolist() == [-5, 5]
    for trace in (trace for path in paths for trace in obspy.read(path)):
        row, start = table.loc[trace.id], np.datetime64(trace.stats.starttime.ns, "ns")
        (source,) = [patch for patch in patches if trace.data[0] in patch.data]
        assert row.line == f"{source.attrs.station} raw strain_rate".replace("=", "'=")
        own = source.select(distance=(row.distance,) * 2, time=(start, start))
        assert own.data.item() == trace.data[0]


def test_miniseed_keeps_its_own_ids(line, tmp_path):
    (first,) = line.export(
        tmp_path / "a", format="mseed", network="9N", events=[EVENT], **AROUND
    ).path
    again = indexed(tmp_path / "a").export(tmp_path / "b", format="mseed")
    ids = [obspy.read(path)[0].id for path in again.path]
    assert ids == [trace.id for trace in obspy.read(first)]
    assert ids[0] == "9N.00004.00.HSF"


@pytest.mark.parametrize("format", FORMATS)
def test_nothing_is_overwritten_unless_asked(line, format, tmp_path):
    last = line.export(tmp_path, format=format, every="3s").path.iloc[-1]
    for path in tmp_path.iterdir():
        if str(path) != last:
            path.unlink()
    (kept,) = tmp_path.iterdir()
    kept.write_text("mine")
    with pytest.raises(sh.InvalidInputError, match="overwrite=True"):
        line.export(tmp_path, format=format, every="3s")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    line.export(tmp_path, format=format, every="3s", overwrite=True)
    assert judged(last).shape == (12, 200)


def test_a_table_that_is_not_ours_is_never_replaced(line, tmp_path):
    (tmp_path / "channels.csv").write_text("channel,note\n1,mine\n")
    with pytest.raises(sh.InvalidInputError, match=r"Line 2 of .*channels\.csv"):
        line.export(tmp_path, format="mseed", overwrite=True)
    assert names_in(tmp_path) == ["channels.csv"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_half_way_leaves_nothing(format, tmp_path):
    selection = indexed(tmp_path / "raw", [make_patch(0), make_patch(5)])
    (tmp_path / "raw/001.h5").unlink()
    with pytest.raises(sh.SourceChangedError):
        selection.export(tmp_path / "out", format=format)
    assert names_in(tmp_path) == ["raw"]


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"format": "sac"}, "not 'sac'"),
        ({"events": [EVENT], "every": "1s"}, "not both"),
        ({"before": "1s"}, "before needs events"),
        ({"format": "mseed", "network": "norsar"}, "one or two capitals"),
        ({"every": "soon"}, "soon"),
    ],
)
def test_bad_options(line, how, message, tmp_path):
    with pytest.raises(sh.InvalidInputError, match=message):
        line.export(tmp_path / "out", **how)
    assert names_in(tmp_path) == []


def test_an_event_with_no_data_is_told(line, tmp_path):
    with pytest.warns(sh.SpoolhouseWarning, match="no data in 1 of the windows: late"):
        files = line.export(tmp_path, events=[EVENT, {"id": "late", "time": at(99)}], **AROUND)
    assert files.window.tolist() == ["quake"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_long_file_is_never_in_memory(format, tmp_path, monkeypatch, capsys):
    for minute in range(4):
        write_prodml(tmp_path / f"raw/{minute}.h5", minute * 60 + np.arange(6000) / 100, 250)
    selection, whole = indexed(tmp_path / "raw"), 4 * 6000 * 250 * 8
    selection.select(time=(at(0), at(1))).export(tmp_path / "warm", format=format)
    monkeypatch.setattr(excerpt, "BLOCK_BYTES", 2**20)
    tracemalloc.start()
    try:
        files = selection.export(tmp_path / "out", format=format, progress=True)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert files.samples.tolist() == [24_000]
    assert peak < whole / 3
    assert "Exporting" in capsys.readouterr().err


def test_shots_keep_their_names_and_what_has_no_time_is_told(demo, tmp_path):
    shots = demo.select(source_path=["shots/shot_0[34].h5", "dispersion/*"])
    with pytest.warns(sh.SpoolhouseWarning, match="leaves out 3 patches with no dim called time"):
        files = shots.export(tmp_path, format="segy")
    for number, path in zip((3, 4), files.path, strict=True):
        assert f"shot_0{number}" in path
        patch = demo.select(shot=number).spool()[0].transpose("distance", "time")
        np.testing.assert_array_equal(judged(path), patch.data)
    with pytest.raises(sh.InvalidInputError, match="miniSEED needs dates"):
        demo.select(shot=3).export(tmp_path, format="mseed")


@pytest.fixture(scope="module")
def surveyed(tmp_path_factory):
    """East from 10 m to 20 m, then down a borehole to 30 m. Three channels lie beyond that."""
    selection = indexed(tmp_path_factory.mktemp("surveyed"), [make_patch(data_units="m/s")])
    survey = {"distance": [10, 20, 30], "latitude": 0.0, "longitude": [10, 10.00009, 10.00009]}
    survey |= {"elevation": 100, "depth": [0, 0, 10], "zone": ["<trench>", "=well", "=well"]}
    selection.set_geometry(pd.DataFrame(survey))
    return selection


def test_stationxml_has_each_channels_position_and_direction(surveyed, tmp_path):
    with pytest.warns(sh.SpoolhouseWarning, match="leaves out the 3 of 12 channels"):
        (path,) = surveyed.export(tmp_path, format="mseed").path
    assert validate_stationxml(str(tmp_path / "stations.xml")) == (True, ())
    inventory, traces = obspy.read_inventory(tmp_path / "stations.xml"), obspy.read(path)
    found = [inventory.get_channel_metadata(one.id, one.stats.endtime) for one in traces[:9]]
    flat = {"latitude": 0, "longitude": 10.000045, "elevation": 100, "local_depth": 0}
    assert found[2] == pytest.approx(flat | {"azimuth": 90, "dip": 0}, abs=1e-6)
    down = {"latitude": 0, "longitude": 10.00009, "elevation": 95, "local_depth": 5}
    assert found[6] == pytest.approx(down | {"azimuth": 0, "dip": 90}, abs=1e-6)
    assert "zone: <trench>" in inventory[0][0][0].comments[0].value
    response = inventory.get_response(traces[0].id, traces[0].stats.starttime)
    assert response.instrument_sensitivity.input_units == "m/s"
    table = pd.read_csv(tmp_path / "channels.csv")
    assert table.zone[[0, 6]].tolist() == ["<trench>", "'=well"]
    assert table.latitude.isna().sum() == 3


def test_the_other_formats_carry_the_geometry(surveyed, tmp_path):
    (expected,) = surveyed.to_xarray()
    found = xr.load_dataarray(surveyed.export(tmp_path).path[0], engine="netcdf4")
    for name in ("latitude", "longitude", "elevation", "depth", "azimuth", "dip", "zone"):
        np.testing.assert_array_equal(found[name], expected[name])
    (path,) = surveyed.export(tmp_path, format="segy").path
    with segyio.open(path, ignore_geometry=True) as file:
        assert [file.header[6][at] for at in (81, 71, 89, 41, 69)] == [
            36_000_324,
            -1000,
            2,
            9500,
            -100,
        ]
    assert pd.read_csv(path.replace(".sgy", ".csv")).depth[6] == 5


def test_the_channels_near_each_event(surveyed, tmp_path):
    event = EVENT | {"latitude": 0, "longitude": 10}
    surveyed.export(tmp_path, format="mseed", events=[event], after="0.1s", within="4 m")
    assert pd.read_csv(tmp_path / "channels.csv").distance.tolist() == [10, 12.5]


@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_leaves_nothing(line, format, tmp_path):
    line.count()
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, before[1]))
    try:
        with pytest.raises(sh.UnavailableError, match="Cannot export to"):
            line.export(tmp_path / "out", format=format)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert names_in(tmp_path) == []


@pytest.mark.parametrize("format", FORMATS)
def test_corrections_apply_and_a_copied_file_counts_once(format, tmp_path):
    patches = [make_patch(0), make_patch(2)]
    selection = indexed(tmp_path / "raw", [*patches, patches[0]])
    for shift in ("0.1s", "0.25s", "0.4s"):
        selection.select(station="A").correct(shift={"time": shift}, reason="clock", force=True)
    (path,) = selection.export(tmp_path / "out", format=format).path
    np.testing.assert_array_equal(judged(path), np.hstack([patch.data for patch in patches]))
    np.testing.assert_array_equal(
        indexed_again(tmp_path / "out")[0], at(0.75) + STEP * np.arange(400)
    )
