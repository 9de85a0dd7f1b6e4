"""Someone else's archive or index."""

import pickle

import dascore as dc
import numpy as np
import pytest
from archives import make_patch, write_prodml
from test_remote import RangedFiles, served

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


def test_an_index_on_the_web_leads_to_no_local_file_and_uses_no_keys(tmp_path, monkeypatch):
    (samples,) = write_prodml(tmp_path / "bucket/a.h5", np.arange(20) / 100)
    (record,) = sh.scan(tmp_path / "bucket/a.h5")
    in_bucket = record | {"base_uri": "s3://bucket", "source_path": "a.h5"}
    records = {
        "absolute": record,
        "file": record | {"base_uri": (tmp_path / "bucket").as_uri(), "source_path": "a.h5"},
        "python": in_bucket,
        "node": in_bucket | {"array_address": None},
    }
    for name, one in records.items():
        sh.open(tmp_path / name, create=True).append([one])
    signatures = set()

    class Bucket(RangedFiles):
        def end_headers(self):
            signatures.add(self.headers["Authorization"])
            self.send_header("ETag", '"1"')
            self.send_header("Last-Modified", self.date_time_string(0))
            super().end_headers()

    with served(tmp_path) as (url, _), served(tmp_path, Bucket) as (endpoint, _):
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "key")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
        for name in ("absolute", "file"):
            with pytest.raises(sh.InvalidInputError, match="may lead only to web servers"):
                sh.spool(f"{url}/{name}")[0]
        for name in ("python", "node"):
            np.testing.assert_array_equal(sh.open(f"{url}/{name}").select().to_xarray()[0], samples)
    assert signatures == {None}
