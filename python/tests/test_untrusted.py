"""Someone else's archive or index."""

import pickle

import dascore as dc
import numpy as np
import pytest
from archives import make_patch

import spoolhouse as sh


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("stated", ["PICKLE", "DASDAE", None])
def test_no_file_is_unpickled(tmp_path, stated):
    patch, mark = make_patch(), tmp_path / "ran"
    dc.write(patch, tmp_path / "a.h5", "pickle")
    (record,) = sh.scan(tmp_path / "a.h5")
    (tmp_path / "a.h5").write_bytes(pickle.dumps([patch, Touches(mark)]))
    found = (tmp_path / "a.h5").stat()
    stamp = {"size_bytes": found.st_size, "mtime_ns": found.st_mtime_ns, "fingerprint": None}
    index = sh.open(tmp_path / "index", create=True)
    index.append([record | stamp | {"source_format": stated, "array_address": None}])
    try:
        np.testing.assert_array_equal(index.select().spool()[0].data, patch.data)
    except sh.SourceError as error:
        assert "a.h5" in str(error)  # noqa: PT017
    assert not mark.exists()
