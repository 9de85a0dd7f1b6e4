import pickle
import warnings

import dascore as dc
import numpy as np
import pandas as pd
import pytest
from archives import at, make_patch, write

import spoolhouse as sh

DISTANCES = {
    "even": dc.get_coord(start=10.0, step=2.5, shape=(12,), units="m"),
    "descending": dc.get_coord(start=37.5, step=-2.5, shape=(12,), units="m"),
    "uneven": dc.get_coord(data=10 + np.arange(12.0) ** 1.4, units="m"),
}


def observe(index, name, condition="qc.bad", time=None, distance=None, units=None, **attrs):
    coords = {}
    if time:
        coords["time"] = {"kind": "time", "min": at(time[0]), "max": at(time[1])}
    if distance:
        ends = {"min": distance[0], "max": distance[1]}
        coords["distance"] = {"kind": "numeric", **ends, **({"units": units} if units else {})}
    record = {"source_path": f"log/{name}", "source_patch_id": "1", "condition": condition}
    index.append([record | {"attrs": attrs, "coords": coords}])


def archive_of(folder, distance=DISTANCES["even"]):
    """Integers, in the seconds 0 to 6 and 8 to 10."""
    patches = [make_patch(start, distance=distance) for start in (0, 2, 4, 8)]
    sh.update(write(folder, [patch.new(data=patch.data.astype("i4")) for patch in patches]))
    return sh.open(folder)


def is_bad(time, distance):
    """Where the observations of `observed` lie, as distance by time."""
    during = lambda first, last: ((time >= at(first)) & (time <= at(last)))[None]  # noqa: E731
    along = lambda near, far: ((distance >= near) & (distance <= far))[:, None]  # noqa: E731
    return (during(1.5, 2.25) & along(14, 21)) | during(4.5, 4.99) | along(30, 33)


@pytest.fixture(params=DISTANCES)
def observed(request, tmp_path):
    index = archive_of(tmp_path, DISTANCES[request.param])
    observe(index, "a", time=(1.5, 2.25), distance=(14, 21), station="A")
    observe(index, "b", "qc.noise.high", time=(4.5, 5 - 1e-9))
    observe(index, "c", distance=(0.03, 0.033), units="km", tag="raw")
    observe(index, "other station", time=(0, 9), station="B")
    observe(index, "other condition", "event.quake", time=(0, 9))
    return index.select()


def test_every_way_of_reading_blanks_the_same_samples(observed):
    events = pd.DataFrame({"time": [at(2), at(5.5)]})
    ways = {
        "lazy": lambda one: [array[2:, 130:] for array in one.to_xarray()],
        "filled": lambda one: one.to_xarray(fill=0),
        "ranges": lambda one: one.select(distance=[(10, 16), (20, 40)]).to_xarray(),
        "cuts": lambda one: list(one.cuts(events, before="1s", after="1s", fill=np.nan)),
        "spool": lambda one: list(one.spool()),
        "chunks": lambda one: list(pickle.loads(pickle.dumps(one.spool().chunk(time=1.5)))),
        "cut again": lambda one: list(one.spool()[:3].chunk(time=None).select(distance=(15, 35))),
    }
    for way, read in ways.items():
        masked, plain = read(observed.masking("qc.**")), read(observed)
        assert len(masked) == len(plain) > 0
        for ours, whole in zip(masked, plain, strict=True):
            coord = getattr(whole, "get_array", None) or (lambda name, one=whole: one[name].values)
            time, values = coord("time"), np.asarray(whole.data)
            is_recorded = (time < at(6)) | (time >= at(8))
            expected = np.where(is_bad(time, coord("distance")) & is_recorded, np.nan, values)
            np.testing.assert_array_equal(ours.data, expected, way)
            assert ours.data.dtype == np.float64
    assert {patch.data.dtype for patch in observed.spool()} == {np.dtype("i4")}


def test_a_long_observation_blanks_file_after_file_up_to_its_end(tmp_path):
    sh.update(write(tmp_path, [make_patch(start) for start in range(0, 14, 2)]))
    index = sh.open(tmp_path)
    observe(index, "long", time=(1, 11), distance=(10, 10))
    observe(index, "short", time=(6.5, 7), distance=(15, 15))
    (array,) = index.select().masking("qc.*").to_xarray()
    expected = np.zeros((12, 1400), bool)
    expected[0, 100:1101] = expected[2, 650:701] = True
    np.testing.assert_array_equal(np.isnan(array.values), expected)


def test_masks_are_of_the_snapshot_and_of_valid_sets(tmp_path):
    index = archive_of(tmp_path)
    before = index.info()["version"]
    pick = lambda array: pd.DataFrame({"condition": ["qc.spike"], "time": array.time.values[7]})  # noqa: E731
    index.select().derive("spikes", pick, every="2s")
    clean = index.select().masking(["qc.dead", "qc.spike"])
    blanks = lambda one: sum(int(array.isnull().sum()) for array in one.to_xarray())  # noqa: E731
    assert (blanks(clean), blanks(clean.as_of(before))) == (4 * 12, 0)
    assert index.select().masking("qc.**").derive("own", pick, every="2s").made == 4
    assert index.select().masking("qc.**").derive("own", pick, every="2s").made == 0
    index.invalidate_set("spikes", reason="wrong")
    index.invalidate_set("own", reason="wrong")
    assert blanks(clean) == 0
    with pytest.raises(sh.InvalidInputError, match="conditions to mask"):
        index.select().masking("condition=qc.**").count()


def test_a_change_of_mask_outdates_only_the_windows_whose_samples_it_changes(tmp_path):
    index = archive_of(tmp_path)
    clean = index.select(distance=(10, 20)).masking("qc.**")

    def made():
        return clean.derive("blanks", lambda array: array.isnull().sum(), every="1s").made

    def blanks():
        return np.concatenate([one.values for one in index.select(set="blanks").to_xarray()])

    assert made() == 8
    observe(index, "a", time=(1, 3 - 1e-9), distance=(10, 10))
    assert list(index.products("blanks").status[:4] == "outdated") == [False, True, True, False]
    assert (made(), list(blanks()[:4])) == (2, [0, 100, 100, 0])
    observe(index, "a", time=(1, 3.5), distance=(10, 10))
    observe(index, "elsewhere", time=(0, 9), distance=(30, 35))
    assert (made(), list(blanks()[:4])) == (1, [0, 100, 100, 51])
    observe(index, "always", distance=(20, 20))
    assert (made(), blanks()[-1]) == (8, 100)
    index.select(condition="qc.**").remove()
    assert (made(), blanks().sum()) == (8, 0)


@pytest.mark.parametrize("typed", ["qc.daed", "QC.dead", "dead", "qc"])
def test_a_slip_in_a_condition_is_named(tmp_path, typed):
    index = archive_of(tmp_path)
    observe(index, "a", "qc.dead", distance=(14, 21))
    with pytest.warns(UserWarning, match='masks nothing. Did you mean "qc.dead"'):
        index.select().masking(typed).to_xarray()


def test_a_condition_that_nothing_has_yet_is_no_slip(tmp_path):
    index = archive_of(tmp_path)
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert not index.select().masking("qc.nan").to_xarray()[0].isnull().any()
        observe(index, "a", "qc.dead", distance=(14, 21))
        assert index.select().masking("qc.dead", "qc.clipped").to_xarray()[0].isnull().any()
