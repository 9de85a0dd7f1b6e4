import numpy as np
import pytest
from archives import at, make_patch, write

import spoolhouse as sh


@pytest.fixture
def recorded(tmp_path):
    """Channels by time, with a hole from 20 to 30 seconds and a dead third channel."""
    random = np.random.default_rng(5)
    patches = []
    for start in (0, 10, 30):
        data = random.normal(1e4, 3, (12, 1000))
        data[2] = 1
        patches.append(make_patch(start, 1000).new(data=data))
    sh.update(write(tmp_path, patches))
    with sh.open(tmp_path) as index:
        yield index, np.concatenate([patch.data for patch in patches], axis=1).T


def test_the_overview_has_numpys_deviations(recorded):
    index, samples = recorded
    assert index.select().overview().made == 1
    due = np.insert(samples.reshape(30, 100, 12).std(axis=1), [20] * 10, np.nan, axis=0)
    picture = index.select().waterfall(width=40)
    assert (picture.dims, picture.attrs["level"]) == (("time", "distance"), "1s")
    np.testing.assert_allclose(picture, due, rtol=1e-5)
    np.testing.assert_array_equal(picture.time, [at(second) for second in range(40)])
    np.testing.assert_allclose(picture.distance, 10 + 2.5 * np.arange(12))
    (level,) = index.select(set="overview").to_xarray()
    np.testing.assert_allclose(level, due, rtol=1e-5)
    (dead,) = index.select(condition="qc.**").to_pandas().itertuples()
    assert (dead.condition, dead.distance_min, dead.distance_max) == ("qc.dead", 15, 15)


def test_a_close_picture_has_the_samples_and_can_be_saved(recorded, tmp_path):
    index, samples = recorded
    picture = index.select(time=(at(9), at(11)), distance=(20, 30)).waterfall()
    np.testing.assert_array_equal(picture, samples[900:1100, 4:9].astype("f4"))
    picture.to_netcdf(tmp_path / ".picture.nc")


def test_what_is_not_read_is_pending_and_warned_of(recorded):
    index, _ = recorded
    with pytest.warns(sh.SpoolhouseWarning, match="Run `overview`"):
        picture = index.select().waterfall(width=40, max_bytes=1000 * 12 * 8)
    np.testing.assert_array_equal(picture.pending, np.arange(40) < 20)
    np.testing.assert_array_equal(picture.notnull().all("distance"), np.arange(40) >= 30)
