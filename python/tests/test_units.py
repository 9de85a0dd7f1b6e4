import os
import pickle
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from archives import at, make_patch, write

import spoolhouse as sh

SILIXA = {
    "data_units": "count",
    "elongation_factor": 20.0,
    "elongation_factor_units": "nm/s",
    "gauge_length": 10.0,
    "gauge_length_units": "m",
}
needs_corpus = pytest.mark.skipif("SPOOLHOUSE_CORPUS" not in os.environ, reason="needs real files")


@pytest.fixture
def arms(tmp_path):
    """Arm A holds counts, whose factor changes in its second file. Arm B holds strain a second."""
    patches = [
        make_patch(0, **SILIXA),
        make_patch(2, **SILIXA | {"elongation_factor": 30.0}),
        make_patch(0, station="B", data_units="strain/s"),
    ]
    sh.update(write(tmp_path, patches))
    with sh.open(tmp_path) as index:
        yield index, [patch.data for patch in patches]


def test_arrays_cuts_and_spools_are_scaled_file_by_file(arms):
    index, (first, second, other) = arms
    scaled = pickle.loads(pickle.dumps(index.select().in_units("nanostrain/s")))
    expected = [np.hstack([2 * first, 3 * second]), 1e9 * other]
    cuts = scaled.cuts(pd.DataFrame({"start": [at(0)], "end": [at(4)]}))
    spool = scaled.spool()
    assert set(spool.get_contents()["data_units"]) == {"nϵ/s"}
    for arrays in (scaled.to_xarray(), cuts, spool.chunk(time=None), spool[:].chunk(time=None)):
        for array, samples in zip(arrays, expected, strict=True):
            np.testing.assert_allclose(array.data, samples)
    for array in (scaled.to_xarray()[0], cuts[0]):
        assert array.attrs["data_units"] == "nϵ/s"
        assert "elongation_factor" not in array.attrs
    assert spool[0].convert_units("strain/s").data == pytest.approx(2e-9 * first)


def test_a_patch_keeps_a_number_that_has_its_units_beside_it(arms):
    patch = arms[0].select(station="A").spool()[0]
    for each in (patch, patch.decimate(time=2).update_attrs(tag="slow")):
        assert (each.attrs.gauge_length, each.attrs.elongation_factor) == (10, 20)


def test_a_corrected_gauge_length_changes_the_factor(arms):
    index, (first, *_) = arms
    early = index.select(source_path="000.h5")
    early.correct(attrs={"gauge_length": "4m"}, reason="The log")
    np.testing.assert_allclose(early.in_units("nϵ/s").to_xarray()[0], 5 * first)


def test_counts_with_no_rule_need_a_correction(tmp_path):
    patch = make_patch(data_units="count", data_type="phase_difference")
    sh.update(write(tmp_path, [patch]))
    with sh.open(tmp_path) as index:
        with pytest.raises(sh.InvalidInputError, match=r"000\.h5.*no rule.*strain_factor"):
            index.select().in_units("nanostrain/s").to_xarray()
        with pytest.raises(sh.InvalidInputError, match="nanostrian"):
            index.select().in_units("nanostrian/s").to_xarray()
        index.select(station="A").correct(
            attrs={"strain_factor": "0.7 nϵ/s"}, reason="From the maker"
        )
        (array,) = index.select().in_units("microstrain/s").to_xarray()
    np.testing.assert_allclose(array, 0.0007 * patch.data)
    assert array.attrs["data_type"] == "strain_rate"


@needs_corpus
def test_real_files_come_to_the_values_of_their_makers_rules(tmp_path):
    first_samples = {
        "iDAS005_tdms_example.626.tdms": [-10268.945, 787.30469, -12827.686],
        "iDAS005_hdf5_example.626.h5": [-10268.945, 787.30469, -12827.686],
        "prodml_2.0.h5": [1148.6719, -1067.1094, -659.01367],
        "sample_tdms_file_v4713.tdms": [-809.96094, -354.71191, 90.625],
        "silixa_h5_1.hdf5": [-1418.1396, -2296.0693, -2253.5889],
        "decimated_optodas.hdf5": [-76.204707, 66.177769, -30.080805],
        "das_vader_1.jld2": [-9.1395283e-5, -1.7120868e-4, 4.9917067e-12],
    }
    sh.update(Path(os.environ["SPOOLHOUSE_CORPUS"], "real/das"), index=tmp_path)
    with sh.open(tmp_path) as index:
        scaled = index.select().in_units("nanostrain/s")
        for name, expected in first_samples.items():
            (array,) = scaled.select(source_path=name).to_xarray()
            found = array.isel(distance=0, time=slice(3))
            np.testing.assert_allclose(found, expected, rtol=1e-6, err_msg=name)
        for name in ["ap_sensing_1.hdf5", "gdr_1.h5", "febus_2.h5", "terra15_v5_test_file.hdf5"]:
            with pytest.raises(sh.InvalidInputError, match=name):
                scaled.select(source_path=name).to_xarray()


@needs_corpus
@pytest.mark.parametrize(("stop", "resume"), [(3, 3), (4, 4), (6, 5), (7, 6)])
def test_the_valencia_sample_cut_in_two_reads_as_it_does_whole(tmp_path, stop, resume):
    whole = Path(os.environ["SPOOLHOUSE_CORPUS"], "real/das/valencia_febus_example.h5")
    for name, blocks in {"whole": slice(10), "a": slice(stop), "b": slice(resume, 10)}.items():
        with h5py.File(shutil.copyfile(whole, tmp_path / f"{name}.h5"), "r+") as file:
            (instrument,) = file.values()
            source = instrument["Source1"]
            source["time"] = source.pop("time")[()][..., blocks]
            source["Zone1/SR_Valencia"] = source.pop("Zone1/SR_Valencia")[()][blocks]
    sh.update(tmp_path)
    with sh.open(tmp_path) as index:
        (expected,) = index.select(source_path="whole.h5").to_xarray()
        halves = index.select(source_path=["a.h5", "b.h5"])
        assert halves.gaps().empty
        window = pd.DataFrame({"start": expected.time.values[:1], "end": [pd.Timestamp("2021")]})
        for (array,) in (halves.to_xarray(), halves.to_xarray(fill=np.nan), halves.cuts(window)):
            assert array.equals(expected)
