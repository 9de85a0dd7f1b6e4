import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import dascore as dc
import numpy as np
import pandas as pd
import pytest
from archives import assert_same_patch, at, make_patch, without_addresses, write, write_prodml
from dascore.exceptions import CoordMergeError, InvalidSpoolError, ParameterError

import spoolhouse as sh


@pytest.fixture(scope="module")
def patches():
    return [make_patch(start, shot=number) for number, start in enumerate([0, 2, 4, 10])]


@pytest.fixture(scope="module")
def folder(patches, tmp_path_factory):
    return write(tmp_path_factory.mktemp("archive"), patches)


@pytest.fixture(scope="module")
def spool(folder):
    return sh.spool(folder).update()


def shots(spool):
    return [patch.attrs.shot for patch in spool]


def test_it_is_a_spool_of_the_files_patches(spool, patches):
    assert isinstance(spool, dc.BaseSpool)
    assert dc.spool(spool) is spool
    for position in (0, 1, 2, -1):
        assert_same_patch(spool[position], patches[position])
    with pytest.raises(IndexError, match="out of bounds"):
        spool[4]


def test_slices_masks_and_sorting(spool):
    contents = spool.get_contents()
    assert shots(spool[1:][::2]) == [1, 3]
    assert shots(spool[2:] + spool.select(shot=(1, 2))) == [2, 3, 1]
    assert shots(spool[::-1]) == [3, 2, 1, 0]
    assert shots(spool[[2, 0, 2]]) == [2, 0, 2]
    assert shots(spool[contents.shot > 1]) == [2, 3]
    assert shots(spool[::-1].sort("shot").select(shot=(1, 2))) == [1, 2]
    pd.testing.assert_frame_equal(spool[1:].get_contents(), contents[1:].reset_index(drop=True))


def test_contents_show_the_samples_that_a_range_leaves(spool):
    cut = spool.select(time=(at(1.234), at(2.999)), distance=(11, 21))
    contents = cut.get_contents()
    assert list(contents.time_min) == [at(1.24), at(2)]
    assert list(contents.time_max) == [at(1.99), at(2.99)]
    assert {*contents.distance_min, *contents.distance_max} == {12.5, 20}
    assert cut == cut[:]
    assert cut != spool
    assert len(spool.select(time=(at(1), None)).select(time=(None, at(0.5)))) == 0


def test_ranges_in_units_in_samples_and_relative(spool, patches):
    feet = dc.get_quantity("ft")
    assert list(spool.select(distance=(41 * feet, 50 * feet))[0].get_array("distance")) == [
        12.5,
        15,
    ]
    by_index = spool.select(time=(5, -5), samples=True)
    assert_same_patch(by_index[1], patches[1].select(time=(5, -5), samples=True))
    assert [patch.shape[1] for patch in spool.select(time=(3, -1), relative=True)] == [
        100,
        200,
        100,
    ]


def test_no_sample_is_lost_between_chunks(spool, patches):
    pieces = spool.select(shot=(0, 2)).chunk(time=0.333, keep_partial=True, conflict="drop")
    whole = np.concatenate([patch.data for patch in patches[:3]], axis=1)
    np.testing.assert_array_equal(np.concatenate([p.data for p in pieces], axis=1), whole)
    assert len(spool.chunk(time=60)) == 0


def test_chunks_can_be_cut_along_another_dim(spool, patches):
    tiles = spool.chunk(time=3, conflict="drop").chunk(distance=10, conflict="drop")
    assert len(tiles) == 6
    whole = np.concatenate([patch.data for patch in patches[:3]], axis=1)
    expected = [whole[d : d + 4, t : t + 300] for t in (0, 300) for d in (0, 4, 8)]
    for tile, data in zip(tiles, expected, strict=True):
        np.testing.assert_array_equal(tile.data, data)


def test_attrs_that_conflict(spool):
    with pytest.raises(CoordMergeError, match="shot"):
        spool.chunk(time=None)[0]
    assert spool.chunk(time=None, conflict="keep_first")[0].attrs.shot == 0
    assert spool.chunk(time=None, conflict="drop")[0].attrs.get("shot") is None


def test_a_bridged_gap_keeps_its_times_and_only_jitter_is_snapped(spool, patches, tmp_path):
    bridged = spool.chunk(time=None, tolerance=500, conflict="drop")
    times = np.concatenate([patch.get_array("time") for patch in patches])
    np.testing.assert_array_equal(bridged[0].get_array("time"), times)
    for again in (
        bridged.chunk(time=7, keep_partial=True),
        bridged[:].chunk(time=7, keep_partial=True),
    ):
        assert [patch.shape[1] for patch in again] == [600, 200]
    jittery = sh.spool(write(tmp_path, [make_patch(0), make_patch(2.003)]))
    assert jittery.chunk(time=None)[0].get_coord("time").evenly_sampled
    assert jittery.chunk(time=None, snap_coords=False)[0].get_array("time")[200] == at(2.003)


def test_a_second_chunk_keeps_what_the_first_has_joined(tmp_path):
    patches = [make_patch(0, 300, tag="a"), make_patch(3, 300, tag="b")]
    merged = sh.spool(write(tmp_path, patches)).chunk(time=None, group="station", conflict="drop")
    whole = np.concatenate([patch.data for patch in patches], axis=1)
    for first in (merged, merged[:], merged.chunk(time=6), merged.chunk(distance=None)):
        pieces = list(first.chunk(time=2))
        np.testing.assert_array_equal(np.concatenate([p.data for p in pieces], axis=1), whole)


def test_sections_merge_along_two_dims_and_can_be_cut_again(tmp_path):
    def section(start, first):
        return make_patch(
            start, distance=dc.get_coord(start=first, step=1.0, shape=(4,), units="m")
        )

    tiles = [[section(start, first) for start in (0, 2)] for first in (0.0, 4.0)]
    whole = np.block([[tile.data for tile in row] for row in tiles])
    merged = sh.spool(write(tmp_path, [*tiles[0], *tiles[1]])).chunk(time=None).chunk(distance=None)
    np.testing.assert_array_equal(merged[0].data, whole)
    some = merged[:].select(distance=(2, 5), time=(at(1), None)).chunk(time=1.5)
    np.testing.assert_array_equal(some[0].data, whole[2:6, 100:250])
    assert list(some[1].get_array("distance")) == [2, 3, 4, 5]
    np.testing.assert_array_equal(
        merged.select(time=(190, -190), samples=True)[0].data, whole[:, 190:210]
    )


def test_concatenate_keeps_every_row_of_a_coord_along_the_dim(tmp_path):
    heat = np.arange(400.0) ** 2
    patches = [make_patch(9 * n, coords={"heat": ("time", heat[200 * n :][:200])}) for n in (0, 1)]
    other = make_patch(20, distance=np.arange(3.0))
    spool = sh.spool(write(tmp_path, [*patches, other]))
    with pytest.warns(sh.SpoolhouseWarning, match=r"002.h5.* left out"):
        (joined,) = spool.concatenate(time=None)
    np.testing.assert_array_equal(joined.data, np.concatenate([p.data for p in patches], axis=1))
    np.testing.assert_array_equal(joined.get_array("heat"), heat)
    assert joined.get_array("time")[200] == at(9)


def test_a_sorted_spool_can_be_updated(tmp_path):
    spool = sh.spool(write(tmp_path, [make_patch(2, shot=1)])).update()
    by_time, by_shot = spool.sort("time"), spool.sort("shot")
    dc.write(make_patch(0, shot=2), tmp_path / "late.h5", "dasdae")
    assert shots(by_time.update()) == [2, 1]
    assert shots(by_shot.update()) == [1, 2]


def test_a_read_only_archive_has_its_index_in_the_cache(tmp_path, monkeypatch):
    archive = write(tmp_path / "archive", [make_patch()])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def is_in(path):
        return str(path).startswith(str(archive))

    # Permissions do not bind root, which the checks may run as.
    access = os.access
    monkeypatch.setattr(
        os,
        "access",
        lambda path, mode: access(path, mode) and not (mode == os.W_OK and is_in(path)),
    )
    assert len(sh.spool(archive).update()) == 1
    assert [path.name for path in archive.iterdir()] == ["000.h5"]
    (write(tmp_path / "new", [make_patch(2)]) / "000.h5").rename(archive / "late.h5")
    assert len(sh.spool(archive)) == 1
    assert len(sh.spool(archive).update()) == 2
    # An index of the archive's own comes first, and is only read.
    sh.update(archive, files="late.h5")
    assert len(sh.spool(archive).update()) == 1


@pytest.mark.parametrize(
    ("work", "error", "message"),
    [
        (lambda spool: spool.select(staton="A"), sh.InvalidInputError, "station"),
        (lambda spool: spool.select(distance=(5, 6, 7)), ParameterError, "takes a range"),
        (lambda spool: spool.chunk(time=1, distance=1), ParameterError, "one dimension"),
        (lambda spool: len(spool.chunk(time=-1)), sh.InvalidInputError, "not a length"),
        (lambda spool: spool.sort("nothing"), IndexError, "Invalid attribute"),
        (lambda spool: spool[:1].update(), InvalidSpoolError, "root spool"),
        (lambda spool: sh.spool("no/such/folder"), InvalidSpoolError, "no such folder"),
    ],
)
def test_bad_usage(spool, work, error, message):
    with pytest.raises(error, match=message):
        work(spool)


def total(patch):
    return patch.data.sum()


def test_map_in_threads_and_in_processes(spool, patches):
    expected = [total(patch) for patch in patches]
    assert spool.map(total, progress=False) == expected
    for pool in (ThreadPoolExecutor(2), ProcessPoolExecutor(2, get_context("fork"))):
        with pool:
            assert spool.map(total, client=pool, size=1, progress=False) == expected


def test_a_split_piece_needs_neither_node_nor_the_index(folder, patches, tmp_path):
    spool = sh.spool(folder, index=tmp_path / "index").chunk(time=3, conflict="drop")
    _, second = map(pickle.dumps, spool.split(count=2))
    shutil.rmtree(tmp_path / "index")
    worker = "import pickle, sys; print(pickle.load(sys.stdin.buffer)[0].data.sum())"
    command = [sys.executable, "-c", worker]
    output = subprocess.check_output(command, input=second, env=os.environ | {"PATH": ""})
    assert float(output) == patches[1].data[:, 100:].sum() + patches[2].data.sum()


def test_a_file_that_has_changed_or_gone_says_to_update(tmp_path):
    spool = sh.spool(write(tmp_path, [make_patch(0), make_patch(2), make_patch(4)])).update()
    (tmp_path / "000.h5").unlink()
    (tmp_path / "001.h5").write_bytes((tmp_path / "002.h5").read_bytes())
    with pytest.raises(sh.SourceChangedError, match=r"000.h5 has gone .* Update"):
        spool[0]
    with pytest.raises(sh.SourceChangedError, match=r"001.h5 has changed .* Update"):
        spool[1]
    assert len(list(spool.update())) == 2


def test_it_keeps_its_snapshot_until_it_is_updated(tmp_path):
    spool = sh.spool(tmp_path)
    assert "not yet indexed" in repr(spool)
    assert len(spool.update().chunk(time=None)) == 0
    write(tmp_path, [make_patch()])
    sh.update(tmp_path)
    assert list(spool) == []
    assert len(spool.update()) == 1
    shutil.rmtree(tmp_path / ".spoolhouse")
    assert len(spool.update()) == 1


def test_a_spool_of_an_index_updates_its_archive(tmp_path):
    sh.update(write(tmp_path / "archive", [make_patch()]), index=tmp_path / "index")
    dc.write(make_patch(2), tmp_path / "archive/late.h5", "dasdae")
    assert len(sh.spool(tmp_path / "index").update()) == 2


def test_patches_carry_attrs_from_paths_and_corrections(tmp_path):
    uneven = dc.get_coord(data=np.array([0.0, 1, 5, 7]), units="m")
    patch = make_patch(distance=uneven)
    write(tmp_path / "station=N1", [patch])
    assert sh.spool(tmp_path)[0].attrs.station == "N1"
    index = sh.open(tmp_path)
    shift = {"time": np.timedelta64(-18, "s"), "distance": 100}
    done = index.select(station="N1").correct(shift=shift, attrs={"fold": 2}, reason="GPS time")
    assert done["examples"][0]["after"]["coords"]["time"]["min"] == at(-18)
    (mended,) = sh.spool(tmp_path).select(time=(at(-17.5), at(-17)), distance=(101, 106))
    np.testing.assert_array_equal(mended.data, patch.data[1:3, 50:101])
    assert mended.get_coord("time").min() == at(-17.5)
    assert list(mended.get_array("distance")) == [101, 105]
    assert mended.attrs.fold == 2
    assert index.select().uncorrected().spool()[0].get_coord("time").min() == at(0)
    assert index.sql("FROM patches", uncorrected=True).time_min[0] == at(0)
    assert index.revert_correction(index.corrections().id[0])["patches"] == 1
    assert index.spool()[0].get_coord("time").min() == at(0)


def test_descending_and_auxiliary_coords(tmp_path):
    def section(first, **more):
        distance = dc.get_coord(start=first, step=-1.0, shape=(4,), units="m")
        depth = ("distance", (first - np.array([0, 1, 2, 3])) ** 2)
        return make_patch(distance=distance, coords={"depth": depth}, **more)

    far, near = section(8.0), section(4.0)
    spool = sh.spool(write(tmp_path, [near, far]))
    (whole,) = spool.select(distance=(2, 7)).chunk(distance=None)
    assert list(whole.get_array("distance")) == [7, 6, 5, 4, 3, 2]
    assert list(whole.get_array("depth")) == [49, 36, 25, 16, 9, 4]
    np.testing.assert_array_equal(whole.data, np.concatenate([far.data, near.data])[1:7])
    (deep,) = spool.select(depth=(30, 50))
    assert_same_patch(deep, far.select(depth=(30, 50)))


def test_a_saved_transform_can_be_undone(tmp_path):
    patch = make_patch()
    (saved,) = sh.spool(write(tmp_path, [patch.dft("time")]))
    np.testing.assert_allclose(saved.idft().data.real, patch.data, atol=1e-3)


def test_each_array_of_a_file_is_its_own(tmp_path):
    patches = [make_patch(tag=tag) for tag in ("z", "a", "m")]
    dc.write(dc.spool(patches), tmp_path / "three.h5", "dasdae")
    raws = write_prodml(tmp_path / "two.h5", np.arange(50) / 100, raws=2)
    spool = sh.spool(tmp_path)
    for patch in patches:
        assert_same_patch(spool.select(tag=patch.attrs.tag)[0], patch)
    for number, samples in enumerate(raws):
        (patch,) = spool.select(source_patch_id={"equals": f"Raw[{number}]"})
        np.testing.assert_array_equal(patch.data, samples)


@pytest.mark.parametrize("reader", ["address", "scan"])
def test_a_gap_inside_a_file(tmp_path, reader):
    (samples,) = write_prodml(tmp_path / "a.h5", np.r_[0:100, 300:400] / 100)
    whole = sh.spool(tmp_path) if reader == "address" else without_addresses(tmp_path).spool()
    spool = whole.select(time=(at(0.9), at(3.19)), distance=(2, 6))
    for before, after in (spool, spool.chunk(time=None), spool[:].chunk(time=None)):
        np.testing.assert_array_equal(before.data, samples[90:100, 1:4])
        np.testing.assert_array_equal(after.data, samples[100:120, 1:4])
        assert after.get_coord("time").min() == at(3)


def test_a_restart_is_merged_across(tmp_path):
    halves = [write_prodml(tmp_path / f"{n}.h5", n + np.arange(100) / 100)[0] for n in (0, 1)]
    (patch,) = sh.spool(tmp_path).chunk(time=None)
    np.testing.assert_array_equal(patch.data, np.concatenate(halves))


def test_an_array_that_dascore_misreads_is_right(tmp_path):
    (samples,) = write_prodml(tmp_path / "loci.h5", np.arange(50) / 100, stated_channels=4)
    np.testing.assert_array_equal(sh.spool(tmp_path)[0].data, samples)
    np.testing.assert_array_equal(without_addresses(tmp_path).spool()[0].data, samples)


def test_it_shows_itself(spool):
    assert "Spool of 4 patches" in repr(spool)
    assert "<td>003.h5</td>" in spool._repr_html_()
    assert list(spool.get_patch_names()) == ["000", "001", "002", "003"]
    assert spool.chunk(time=1).get_patch_names().is_unique
    coverage = sh.open(spool._origin.location).select().draw_coverage
    assert coverage()._repr_svg_() == str(coverage())
    assert (coverage("text")._repr_svg_(), repr(coverage("text"))) == (None, str(coverage("text")))
