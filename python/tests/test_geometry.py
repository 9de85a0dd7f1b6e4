import pickle

import dascore as dc
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from archives import at, make_patch, write

import spoolhouse as sh

DEGREE = 110_574.276
"""Metres of latitude, at the equator."""

# The channels lie 2.5 m apart from 10 m to 37.5 m. The fibre runs 10 m north, and comes back.
SURVEY = pd.DataFrame(
    {
        "Distance (m)": [10, 20, 30, 35],
        "lat": [0, 10 / DEGREE, 0, 0],
        "lon": 30.0,
        "depth": [0, 0, 0, 5],
        "zone": ["out", "back", "well", "well"],
    }
)
ZONES = ["out"] * 4 + ["back"] * 4 + ["well"] * 3 + [""]


@pytest.fixture
def patches():
    return [make_patch(start) for start in (0, 2, 6)]


@pytest.fixture
def raw(tmp_path, patches):
    sh.update(write(tmp_path / "archive", patches))
    with sh.open(tmp_path / "archive") as index:
        assert index.select(station="A").set_geometry(SURVEY, reason="June")["patches"] == 3
        yield index.select(station="A")


def test_arrays_have_the_columns_as_coords(raw, tmp_path):
    first, _ = raw.to_xarray()
    assert first.zone.values.tolist() == ZONES
    np.testing.assert_array_equal(first.depth, [0] * 9 + [2.5, 5, np.nan])
    np.testing.assert_array_equal(first.dip, [0] * 8 + [90] * 3 + [np.nan])
    assert first.latitude.attrs == {"units": "degree"}
    first.to_netcdf(tmp_path / "saved.nc")
    xr.testing.assert_equal(xr.load_dataarray(tmp_path / "saved.nc"), first)


def test_a_place_that_the_cable_passes_twice_gives_both_passes(raw, patches):
    (array,) = raw.near(5 / DEGREE, 30, "3 m").to_xarray(fill=np.nan)
    assert array.distance.values.tolist() == [12.5, 15, 17.5, 22.5, 25, 27.5]
    np.testing.assert_allclose(array.latitude * DEGREE, [2.5, 5, 7.5, 7.5, 5, 2.5], atol=1e-3)
    np.testing.assert_array_equal(array[:, :200], patches[0].data[[1, 2, 3, 5, 6, 7]])
    with pytest.raises(sh.InvalidInputError, match=r"Select by .geometry\.depth"):
        raw.select(depth=(1, 5)).count()


def test_cuts_take_the_channels_near_each_event_and_pickle_with_them(raw, patches):
    events = pd.DataFrame({"time": at(0.5), "latitude": [10 / DEGREE, 0, 1], "longitude": 30})
    cuts = raw.select("geometry.zone!=well").cuts(events, after="1s", within=3)
    assert cuts.missing.window.tolist() == ["3"]
    with pytest.warns(sh.SpoolhouseWarning, match="no data"):
        turn, start = pickle.loads(pickle.dumps(cuts))
    assert turn.zone.values.tolist() == ["out", "back", "back"]
    assert (start.distance.values.tolist(), start.event_latitude) == ([10, 12.5, 27.5], 0)
    np.testing.assert_array_equal(start, patches[0].data[[0, 1, 7], 50:150])


@pytest.mark.filterwarnings("ignore:DASCore 0.1 has no coords of text")
def test_a_spools_patches_have_them_however_it_is_cut(raw):
    spool = raw.spool()
    deep = {"geometry.depth": (1, None)}
    for one in (spool.select(**deep).chunk(time=None), spool.chunk(time=None).select(**deep)):
        assert one[0].get_array("depth").tolist() == [2.5, 5]
        assert one.get_contents().distance_min.tolist() == [32.5] * 2
    assert spool.select(**deep).get_contents().distance_max.tolist() == [35] * 3
    (joined,) = spool[:2].chunk(time=None)
    assert joined.get_array("azimuth")[:8].tolist() == [0] * 4 + [180] * 4
    assert joined.get_coord("depth").units == dc.get_quantity("m")
    assert joined.select(depth=(2, 3)).decimate(time=2).shape == (1, 200)
    with pytest.raises(sh.InvalidInputError, match="before any are sliced"):
        len(spool[:2].select(**deep))


@pytest.mark.filterwarnings("ignore:DASCore 0.1 has no coords of text")
def test_a_geometry_keeps_no_patches_from_being_joined(raw):
    short = raw.select(time=(None, at(1))).spool().chunk(distance=15, keep_partial=True)
    (joined,) = short[:].chunk(distance=None)
    assert joined.get_array("depth")[-3:-1].tolist() == [2.5, 5]
    raw.select(time=(at(6), None)).set_geometry(SURVEY.assign(depth=1))
    (all_three,) = raw.spool().concatenate(time=None)
    assert all_three.shape == (12, 600)
    assert "depth" not in all_three.coords.coord_map


def test_uneven_distances_are_read_from_the_file(tmp_path):
    distance = dc.get_coord(data=np.array([10.0, 11, 19, 21, 34]), units="m")
    sh.update(write(tmp_path, [make_patch(start, distance=distance) for start in (0, 2)]))
    everything = sh.open(tmp_path).select()
    everything.set_geometry(SURVEY)
    (array,) = everything.near(10 / DEGREE, 30, 2).to_xarray()
    assert (array.shape, array.zone.values.tolist()) == ((2, 400), ["out", "back"])


def loudest(array):
    return array.max("time")


def test_a_product_keeps_the_coords_and_follows_the_geometry(raw):
    well = raw.select({"geometry.zone": "well"})
    assert well.derive("loudest", loudest, every="2s", wait="0s").made == 3
    raw.select(time=(at(6), None)).set_geometry(SURVEY.assign(depth=[0, 0, 0, 4]))
    assert well.derive("loudest", loudest, every="2s", wait="0s").made == 1
    results = raw.select(set="loudest").spool()
    assert [one.get_array("depth")[-1] for one in results] == [5, 5, 4]


def test_it_comes_out_as_a_frame_geojson_and_fdsn_metadata(raw):
    assert raw.geometry().zone.tolist() == SURVEY.zone.tolist()
    assert raw.geometry_geojson()["features"][0]["geometry"]["coordinates"][0] == [30, 0]
    with pytest.warns(sh.SpoolhouseWarning, match="lacks network_code, principal_investigator"):
        document = raw.geometry_fdsn(metadata={"location": "Field"})
    (acquisition,) = document["interrogators"][0]["acquisitions"]
    assert acquisition["channel_groups"][0]["channels"]["depths_below_surface"][-1] == 5
