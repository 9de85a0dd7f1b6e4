"""Every format's samples and coords: what Python reads itself, and what it asks of Node."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import dascore as dc
import h5py
import numpy as np
import pandas as pd
import pytest
from archives import at, make_patch, unique_samples, without_addresses, write, write_prodml

import spoolhouse as sh
from spoolhouse._samples import coords, datasets, read
from spoolhouse._samples.stored import Access, StoredArray

VECTORS = Path(__file__).resolve().parents[2] / "spec/vectors/samples"
CASES = json.loads(VECTORS.with_suffix(".json").read_text())
RAW = "Acquisition/Raw[0]/RawData"


def stored(case):
    path = VECTORS / case["file"]
    stamp = {"size_bytes": path.stat().st_size, "mtime_ns": path.stat().st_mtime_ns}
    id, _, rows = case["source_patch_id"].partition("#")
    run = range(*map(int, rows.split(":"))) if rows else None
    return StoredArray(str(path), id, {"coords": {}} | case | stamp, run, Access())


@pytest.fixture
def no_node(monkeypatch):
    monkeypatch.delattr(read, "samples_from_node")
    monkeypatch.delattr(coords, "coord_from_node")


@pytest.mark.parametrize("reader", ["Python", "Node"])
def test_the_vectors_of_samples(reader, monkeypatch):
    if reader == "Node":
        monkeypatch.setattr(read, "is_direct", lambda address: False)
    cases = [case for case in CASES if "samples" in case]
    ranges = [{d: range(r["from"], r["to"]) for d, r in c["ranges"].items()} for c in cases]
    answers = read.read_many([(stored(c), r, None) for c, r in zip(cases, ranges, strict=True)])
    for case, found in zip(cases, answers, strict=True):
        assert found.dtype == case["dtype"]
        values = found.view("f4") if found.dtype.kind == "c" else found
        expected = [json.loads(text) for text in case["samples"].split()]
        np.testing.assert_array_equal(values.ravel().tolist(), expected, case["name"])


@pytest.mark.parametrize("case", [c for c in CASES if "values" in c], ids=lambda c: c["name"])
def test_the_vectors_of_coords(case, no_node):
    ((name, coord),) = case["coords"].items()
    ends = {end: json.loads(str(coord[end])) for end in ("min", "max")}
    found = coords.read_coord(stored(case | {"coords": {name: coord | ends}}), name)
    assert found.ravel().tolist() == [json.loads(text) for text in case["values"].split()]


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("dtype", ["<i4", ">f8"])
def test_gzipped_chunks_on_several_threads(tmp_path, monkeypatch, no_node, shuffle, dtype):
    monkeypatch.setattr(datasets, "_CHUNK_BYTES_WORTH_A_THREAD", 0)
    storage = {"chunks": (16, 4), "compression": "gzip", "shuffle": shuffle}
    (samples,) = write_prodml(tmp_path / "a.h5", np.arange(50) / 100, dtype=dtype, **storage)
    part = sh.spool(tmp_path).update().select(time=(7, 49), distance=(1, 6), samples=True)
    np.testing.assert_array_equal(part[0].data, samples[7:49, 1:6])


def test_a_chunked_file_that_is_open_in_h5py(tmp_path):
    (samples,) = write_prodml(tmp_path / "a.h5", np.arange(50) / 100, chunks=(16, 4))
    spool = sh.spool(tmp_path).update()
    with h5py.File(tmp_path / "a.h5"):
        np.testing.assert_array_equal(spool[0].data, samples)


def test_a_virtual_dataset_reads_its_sources_or_names_the_one_that_has_gone(tmp_path):
    (samples,) = write_prodml(tmp_path / "a.h5", np.arange(40) / 100)
    layout = h5py.VirtualLayout(samples.shape, samples.dtype)
    for start in (0, 20):
        with h5py.File(tmp_path / f".{start}.bin", "w") as file:
            file["v"] = samples[start : start + 20]
        layout[start : start + 20] = h5py.VirtualSource(f".{start}.bin", "v", (20, 6))
    with h5py.File(tmp_path / "a.h5", "a") as file:
        del file[RAW]
        file.create_virtual_dataset(RAW, layout)
    spool = sh.spool(tmp_path).update()
    np.testing.assert_array_equal(spool[0].data, samples)
    (tmp_path / ".20.bin").unlink()
    with pytest.raises(sh.SourceError, match=r'"\.20\.bin", but that file is missing'):
        spool[0].data  # noqa: B018
    np.testing.assert_array_equal(spool.select(time=(0, 20), samples=True)[0].data, samples[:20])


@pytest.mark.parametrize("kind", ["link", "raw"])
def test_an_address_leads_to_no_other_file(tmp_path, kind):
    with h5py.File(tmp_path / "own.h5", "w") as file:
        file["secret"] = np.arange(4, dtype="u1")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        if kind == "link":
            file["data"] = h5py.ExternalLink(tmp_path / "own.h5", "secret")
        else:
            file.create_dataset("data", (4,), "u1", external=[(tmp_path / "own.h5", 0, 4)])
    layout = {"dims": ["time"], "shape": [4], "array_address": {"dtype": "|u1", "dataset": "/data"}}
    with pytest.raises(sh.SourceError, match=r"a\.h5"):
        read.read_samples(stored(layout | {"file": tmp_path / "a.h5", "source_patch_id": "0"}), {})


UNEVEN = {
    "distance": np.array([50.0, 41, 30, 22]),
    "time": np.array([at(s) for s in (0, 1, 5, 6.5)]),
}


def test_uneven_coords_are_read_by_their_addresses_and_corrected(tmp_path, no_node):
    patch = make_patch(**UNEVEN)
    sh.update(write(tmp_path, [patch]))
    index = sh.open(tmp_path)
    index.select(station="A").correct(
        scale={"distance": -2}, shift={"time": "1s"}, reason="reversed"
    )
    found = index.select().spool()[0]
    np.testing.assert_array_equal(found.coords.get_array("distance"), UNEVEN["distance"] * -2)
    times = UNEVEN["time"] + np.timedelta64(1, "s")
    np.testing.assert_array_equal(found.coords.get_array("time"), times)


def test_a_lazy_array_with_a_coord_along_time_can_be_computed(tmp_path):
    warmth = 20 + np.sin(np.arange(400))
    halves = [
        make_patch(2 * n, coords={"warmth": ("time", warmth[200 * n :][:200])}) for n in (0, 1)
    ]
    sh.update(write(tmp_path / "data", halves))
    (array,) = sh.open(tmp_path / "data").select().to_xarray()
    np.testing.assert_array_equal(array.compute().warmth, warmth)
    doubled = (array * 2).isel(time=slice(250, 190, -3)).compute()
    np.testing.assert_array_equal(doubled.warmth, warmth[250:190:-3])
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(array))[:, [7, 399]].warmth, warmth[[7, 399]]
    )


def test_a_time_edited_where_no_span_covers_it_gives_no_samples(tmp_path):
    path, rows = tmp_path / "a.h5", np.arange(40_000)
    write_prodml(path, rows / 100 + 9 * (rows // 200), 1)
    sh.update(tmp_path)
    spool = sh.open(tmp_path).select().spool()
    os.utime(path, (1, 1))
    assert spool[83].shape == (200, 1)
    with h5py.File(path, "r+") as file:
        file[f"{RAW}Time"][83 * 200 : 84 * 200] += 10**6
    with pytest.raises(sh.SourceChangedError):
        spool[83]
    sh.update(tmp_path)
    assert sh.open(tmp_path).select().spool()[83].get_coord("time").min() == at(83 * 11 + 1)


def test_a_record_with_no_address_is_read_by_scanning(tmp_path):
    patch = make_patch(**UNEVEN, coords={"depth": ("distance", np.array([3.0, 1, 4, 1]))})
    found = without_addresses(write(tmp_path, [patch])).select().spool()[0]
    np.testing.assert_array_equal(found.data, patch.data, strict=True)
    for name in ("distance", "time", "depth"):
        np.testing.assert_array_equal(found.coords.get_array(name), patch.coords.get_array(name))


def test_a_record_with_no_size_or_mtime_is_read_only_while_its_times_agree(tmp_path):
    patch = make_patch()
    (record,) = sh.scan(write(tmp_path / "data", [patch]) / "000.h5")
    index = sh.open(tmp_path / "index", create=True)
    index.append([record | dict.fromkeys(["size_bytes", "mtime_ns", "fingerprint"])])
    np.testing.assert_array_equal(index.select().spool()[0].data, patch.data)
    (tmp_path / "data/000.h5").unlink()
    write(tmp_path / "data", [make_patch(start=60)])
    with pytest.raises(sh.SourceChangedError, match="Scan it"):
        index.select().spool()[0].data  # noqa: B018


@pytest.mark.parametrize("format", ["dasdae", "pickle"])
def test_a_transformed_patch_can_be_transformed_back(tmp_path, format):
    patch = make_patch(samples=199)
    dc.write(patch.dft("time", real=True), tmp_path / "a", format)
    back = sh.spool(tmp_path).update()[0].idft()
    np.testing.assert_allclose(back.data, patch.data, rtol=1e-9, atol=1e-3)
    np.testing.assert_array_equal(back.coords.get_array("time"), patch.coords.get_array("time"))
    assert back.attrs.data_type == "strain_rate"


EVERY_PATCH = """
import sys
sys.modules["dascore"] = None
import spoolhouse as sh
from spoolhouse._samples.coords import read_coord
from spoolhouse._samples.read import read_samples
from spoolhouse._samples.stored import Access, StoredArray
from spoolhouse._wire import BigInt

for record in (record for folder in sys.argv[1:] for record in sh.scan(folder)):
    id, _, rows = record["source_patch_id"].partition("#")
    run = range(*map(int, rows.split(":"))) if rows else None
    for coord in record["coords"].values():
        if coord["kind"] in ("time", "duration"):
            coord |= {k: BigInt(v.view("i8")) for k, v in coord.items() if hasattr(v, "view")}
    record["mtime_ns"] = BigInt(record["mtime_ns"].view("i8"))
    array = StoredArray(record["source_path"], id, record, run, Access())
    whole = read_samples(array, {})
    assert list(whole.shape) == record["shape"], array.path
    part = {dim: range(size // 3, min(size // 2 + 1, size)) for dim, size in array.sizes.items()}
    cut = whole[tuple(slice(kept.start, kept.stop) for kept in part.values())]
    assert read_samples(array, part).tobytes() == cut.tobytes(), array.path
    for name, coord in record["coords"].items():
        if "min" in coord and not coord.get("step"):
            assert read_coord(array, name).size == coord["count"], array.path
    print(record["source_format"])
"""


@pytest.mark.skipif("SPOOLHOUSE_CORPUS" not in os.environ, reason="needs real files")
def test_every_real_file_is_read_without_dascore():
    """test/peers judges the values."""
    command = [sys.executable, "-c", EVERY_PATCH, os.environ["SPOOLHOUSE_CORPUS"]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    formats = {"MSEED", "Silixa_DTS_XML", "Sintela_Protobuf", "DASVader", "SR4731", "PRODML"}
    assert formats <= set(done.stdout.split())


@pytest.mark.skipif("SPOOLHOUSE_CORPUS" not in os.environ, reason="needs real files")
def test_no_real_file_ends_a_loop_over_the_spool(tmp_path):
    sh.update(os.environ["SPOOLHOUSE_CORPUS"], index=tmp_path, time_zone="UTC")
    every = sh.open(tmp_path).select()
    shapes = [tuple(record["shape"]) for record in every.records()]
    assert len(shapes) > 100
    assert [patch.data.shape for patch in every.spool()] == shapes


@pytest.mark.parametrize("beside_a_recording", [False, True])
def test_patches_with_no_time_axis_are_arrays_too(tmp_path, beside_a_recording):
    coords = {"distance": np.array([0.0, 2, 7]), "frequency": np.arange(4.0)}
    spectra = [
        dc.Patch(data=unique_samples(3, 4), coords=coords, dims=tuple(coords), attrs={"tag": "psd"})
        for _ in range(2)
    ]
    sh.update(write(tmp_path, spectra + [make_patch()] * beside_a_recording))
    psd = sh.open(tmp_path).select(tag="psd")
    for array, patch in zip(psd.select(distance=(1, 9)).to_xarray(), spectra, strict=True):
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(array)), patch.data[1:])
        assert array.distance.values.tolist() == [2, 7]
        assert (array.dims, array.tag) == (patch.dims, "psd")
    assert psd.select(distance=(3, 4)).to_xarray() == []


def test_miniseed_gives_patches_that_dascore_can_work_on(tmp_path):
    import obspy

    samples = np.arange(400, dtype="i4").reshape(2, 200)
    codes = {"network": "XX", "location": "10", "channel": "HSF", "sampling_rate": 100}
    traces = [obspy.Trace(row, codes | {"station": f"A{n}"}) for n, row in enumerate(samples)]
    obspy.Stream(traces).write(tmp_path / "a.mseed", "MSEED")
    spool = sh.spool(tmp_path).update()
    for number, patch in enumerate(spool.sort("station")):
        np.testing.assert_array_equal(patch.data, samples[[number]], strict=True)
        assert patch.attrs.station == f"A{number}"
        is_coord = "location" in patch.coords.coord_map
        assert (patch.get_array("location")[0] if is_coord else patch.attrs.location) == "10"
        assert dc.spool(patch).chunk(time=1)[0].shape == (1, 100)


def test_cuts_that_are_read_together_keep_their_own_samples_and_errors(tmp_path):
    import obspy

    samples = np.arange(5 * 300_000, dtype="i4").reshape(5, -1)
    for n, row in enumerate(samples):
        trace = obspy.Trace(row, {"station": f"A{n}", "sampling_rate": 100})
        trace.write(tmp_path / f"{9 - n}.mseed", "MSEED")
    sh.update(tmp_path)
    cuts = sh.open(tmp_path).select().cuts([{"time": np.datetime64(0, "s")}], after=3000)
    np.testing.assert_array_equal(np.vstack(list(cuts)), samples, strict=True)
    np.testing.assert_array_equal(np.vstack(list(cuts[[3, 4, 0, 0]])), samples[[3, 4, 0, 0]])
    first, second = cuts[:2]
    first.time.attrs["note"] = "mine"
    assert second.time.attrs == {}
    assert second.sel(time=np.datetime64(1, "s")).item() == samples[1, 100]
    (tmp_path / "7.mseed").unlink()
    taken = iter(cuts)
    assert [next(taken).values[0, 0] for _ in range(2)] == [0, 300_000]
    with pytest.raises(sh.SourceChangedError, match=r"7\.mseed has gone"):
        next(taken)


def test_dascores_own_contents_give_samples_after_an_update(tmp_path):
    (samples,) = write_prodml(tmp_path / "a.h5", np.arange(50) / 100)
    contents = {"path": "a.h5", "dims": "time,distance", "time_min": at(0), "time_max": at(0.49)}
    sh.open(tmp_path / ".spoolhouse", create=True).append(pd.DataFrame([contents]))
    with pytest.raises(sh.SourceError, match=r"Scan it, with `spool\.update\(\)`"):
        sh.spool(tmp_path)[0]
    np.testing.assert_array_equal(sh.spool(tmp_path).update()[0].data, samples)
