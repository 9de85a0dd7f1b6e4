"""The reader, against the definition in spec/addresses.md worked out one sample at a time."""

import itertools
import os
import random

import h5py
import numpy as np
import pytest

import spoolhouse as sh
from spoolhouse._samples.files import LocalFile
from spoolhouse._samples.read import read_samples
from spoolhouse._samples.stored import Access, StoredArray


def stored(path, address, sizes, run=None, **more):
    record = {"dims": list(sizes), "shape": list(sizes.values()), "coords": {}}
    if path.exists():
        record |= {"size_bytes": path.stat().st_size, "mtime_ns": path.stat().st_mtime_ns}
    return StoredArray(str(path), "0", record | {"array_address": address} | more, run, Access())


def random_layout(rng):
    """Dims in any order, with padding between rows, and perhaps in blocks."""
    dims = rng.sample(["time", "distance", "band"], 3)[: rng.randint(1, 3)]
    sizes = {dim: rng.randint(1, 9) for dim in {*dims, "time"}}
    sizes = {dim: sizes[dim] for dim in rng.sample(sorted(sizes), len(sizes))}
    dtype = rng.choice(["<i2", ">i2", "|u1", ">u4", "<i8"])
    blocks = {"length": rng.randint(1, 4), "skip": rng.randint(0, 2)} if rng.random() < 0.5 else {}
    stride, strides = np.dtype(dtype).itemsize, {}
    for dim in rng.sample(sorted(sizes), len(sizes)):
        strides[dim] = stride + rng.choice([0, 0, 3, 40])
        stride = strides[dim] * (sizes[dim] + (dim == "time") * 8)
    address = {"dtype": dtype, "offset": rng.randint(0, 9), "strides": [strides[d] for d in sizes]}
    return sizes, address | ({"blocks": blocks | {"stride": stride + 5}} if blocks else {})


def sample_at(content, address, index):
    blocks = address.get("blocks", {"length": 99, "skip": 0, "stride": 0})
    block, row = divmod(index["time"], blocks["length"])
    index = index | {"time": blocks["skip"] + row}
    offset = address["offset"] + block * blocks["stride"]
    offset += np.dot(list(index.values()), address["strides"])
    return np.frombuffer(content, address["dtype"], 1, offset)[0]


@pytest.mark.parametrize(("longest_read", "widest_gap"), [(2**19, 2**15), (64, 16), (8, 0)])
def test_any_part_of_any_flat_array(tmp_path, monkeypatch, longest_read, widest_gap):
    monkeypatch.setattr(LocalFile, "longest_read", longest_read)
    monkeypatch.setattr(LocalFile, "widest_gap", widest_gap)
    rng = random.Random(longest_read)
    content = rng.randbytes(2_000_000)
    (tmp_path / "a").write_bytes(content)
    for _ in range(300):
        sizes, address = random_layout(rng)
        ranges = {d: range(*sorted(rng.sample(range(n + 1), 2))) for d, n in sizes.items()}
        first = rng.choice([0, 5])
        run = range(first, first + sizes["time"]) if first else None
        found = read_samples(stored(tmp_path / "a", address, sizes, run), ranges)
        indices = [
            dict(zip(sizes, one, strict=True)) for one in itertools.product(*ranges.values())
        ]
        expected = [sample_at(content, address, i | {"time": i["time"] + first}) for i in indices]
        assert found.shape == tuple(map(len, ranges.values()))
        assert found.dtype == np.dtype(address["dtype"]).newbyteorder("=")
        assert found.ravel().tolist() == expected, (sizes, address, ranges)


def test_a_dataset_in_blocks_with_a_scale_and_missing_values(tmp_path):
    values = np.arange(65500, 65536, dtype="<u2").reshape(3, 4, 3)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a/b", data=values, compression="gzip")
    address = {"dtype": "<i2", "dataset": "/a/b", "blocks": {"length": 2, "skip": 1}}
    address |= {"result": "float32", "missing": [-19], "scale": 0.5, "shift": 1}
    array = stored(tmp_path / "a.h5", address, {"time": 6, "distance": 3})
    found = read_samples(array, {"time": range(1, 5), "distance": range(1, 3)})
    expected = np.array([[-29, -28], [-20, np.nan], [-17, -16], [-8, -7]], "f4") / 2 + 1
    np.testing.assert_array_equal(found, expected, strict=True)


def test_a_file_that_is_too_short_is_an_error(tmp_path):
    (tmp_path / "a").write_bytes(bytes(100))
    address = {"dtype": "<i2", "offset": 0, "strides": [2]}
    with pytest.raises(sh.SourceError, match="ends before its samples do"):
        read_samples(stored(tmp_path / "a", address, {"time": 51}), {})
    with pytest.raises(sh.SourceChangedError):
        read_samples(stored(tmp_path / "a", address, {"time": 51}, size_bytes=102), {})


def test_a_file_that_changes_while_it_is_read_is_an_error(tmp_path, monkeypatch):
    path, read = tmp_path / "a", LocalFile.read
    path.write_bytes(bytes(100))
    address = {"dtype": "<i2", "offset": 0, "strides": [2]}
    array = stored(path, address, {"time": 50}, mtime_ns=path.stat().st_mtime_ns)
    monkeypatch.setattr(LocalFile, "read", lambda *given: os.utime(path, (1, 1)) or read(*given))
    with pytest.raises(sh.SourceChangedError):
        read_samples(array, {})


def test_an_address_with_an_unknown_member_is_not_used(tmp_path):
    (tmp_path / "a").write_bytes(bytes(100))
    address = {"dtype": "<i2", "offset": 0, "strides": [2], "codec": "zfp"}
    with pytest.raises(sh.SourceError, match="no known format"):
        read_samples(stored(tmp_path / "a", address, {"time": 50}), {})
