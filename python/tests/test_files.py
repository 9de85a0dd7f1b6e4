"""The check of a file, and the requests for its bytes. None of this needs an index."""

import gzip
import json
import multiprocessing
import os
import re
import time
import uuid
from pathlib import Path

import numpy as np
import pytest
from test_remote import Files, RangedFiles, served

import spoolhouse as sh
from spoolhouse._samples.fingerprint import covered_files
from spoolhouse._samples.opening import unchanged
from spoolhouse._samples.stored import Access, StoredArray

VECTORS = json.loads((Path(__file__).parents[2] / "spec/vectors/fingerprints.json").read_text())
LARGE = VECTORS[4]


def content_of(size):
    return (31 * np.arange(size) + np.arange(size) // 251).astype(np.uint8)


def read(path, record, name=None, spans=((0, 1),)):
    with unchanged(StoredArray(str(path), "0", record, None, Access()), name) as file:
        return [bytes(found) for found in file.read([(*span, None) for span in spans])]


def assert_reads_large(url):
    record = {"size_bytes": LARGE["size"], "fingerprint": LARGE["fingerprint"]}
    content = bytes(content_of(LARGE["size"]))
    found = read(url, record, spans=[(7, 100), (900_000, 5)])
    assert found == [content[7:107], content[900_000:900_005]]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    content_of(LARGE["size"]).tofile(folder / "a")
    return folder


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["fingerprint"])
def test_a_fingerprint_fits_its_file_and_none_that_differs_in_a_covered_byte(vector, tmp_path):
    size, marker = vector["size"], vector.get("marker_size", 0)
    assert covered_files(vector["fingerprint"], size)[0].spans == list(map(tuple, vector["spans"]))
    record = {"size_bytes": size + marker, "fingerprint": vector["fingerprint"]}
    content_of(marker).tofile(tmp_path / "metadata.xml")
    with served(tmp_path) as (url, _), served(tmp_path, Files) as (plain, _):
        places = [
            (f"{root}", "a") if marker else (f"{root}/a", None) for root in (tmp_path, url, plain)
        ]
        for last in [None, *(offset + length - 1 for offset, length in vector["spans"])]:
            content = content_of(size)
            if last is not None:
                content[last] ^= 1
            content.tofile(tmp_path / "a")
            for path, name in places:
                if last is None:
                    assert read(path, record, name) == [b"\0"]
                    continue
                with pytest.raises(sh.SourceChangedError, match="has changed"):
                    read(path, record, name)


def test_a_record_with_no_fingerprint_needs_its_size_and_mtime(large):
    found = (large / "a").stat()
    stamp = {"size_bytes": found.st_size, "mtime_ns": found.st_mtime_ns}
    assert read(large / "a", stamp) == [b"\0"]
    for field in stamp:
        with pytest.raises(sh.SourceChangedError, match="has changed"):
            read(large / "a", stamp | {field: stamp[field] + 1})
        with pytest.raises(sh.SourceChangedError, match="Scan it"):
            read(large / "a", {field: stamp[field]})


def test_a_file_of_a_folder_source_is_in_that_folder(large, tmp_path):
    for name in (str(large / "a"), os.path.relpath(large / "a", tmp_path)):
        with pytest.raises(sh.SourceError, match="not the name of a file in it"):
            read(tmp_path, {"size_bytes": 1, "mtime_ns": 2**62}, name)


def test_a_busy_server_is_waited_for_and_a_broken_reply_is_asked_for_again(large):
    times = []

    class Unsteady(RangedFiles):
        def do_GET(self):
            times.append(time.monotonic())
            if len(times) > 3:
                return super().do_GET()
            self.send_response([429, 503, 200][len(times) - 1])
            if len(times) == 1:
                self.send_header("Retry-After", 1)
            self.send_header("Content-Length", 50 if len(times) == 3 else 0)
            self.end_headers()

    with served(large, Unsteady) as (url, _):
        assert_reads_large(f"{url}/a")
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("obeys", [True, False])
def test_a_server_that_compresses(large, obeys):
    packed = gzip.compress((large / "a").read_bytes(), 1)

    class Compressing(RangedFiles):
        def do_GET(self):
            if obeys and self.headers["Accept-Encoding"] == "identity":
                return super().do_GET()
            asked = [int(end) for end in re.findall(r"\d+", self.headers["Range"] or "")]
            body = packed[asked[0] : asked[1] + 1] if asked else packed
            self.send_response(206 if asked else 200)
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

    with served(large, Compressing) as (url, requests):
        assert_reads_large(f"{url}/a")
    assert all(asked for _, _, asked in requests) == obeys


def test_no_login_is_sent(large, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    logins = set()

    class Noting(RangedFiles):
        def do_GET(self):
            logins.add(self.headers["Authorization"])
            super().do_GET()

    with served(large, Noting) as (url, _):
        assert_reads_large(f"{url}/a")
    assert logins == {None}


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_makes_its_own_connections(large):
    with served(large) as (url, _):
        assert_reads_large(f"{url}/a")
        worker = multiprocessing.get_context("fork").Process(
            target=assert_reads_large, args=[f"{url}/a"], daemon=True
        )
        worker.start()
        worker.join(30)
    assert worker.exitcode == 0


def test_s3_takes_the_current_endpoint_and_region(large, tmp_path, monkeypatch):
    bucket, signatures = uuid.uuid4().hex, set()
    (tmp_path / bucket).symlink_to(large)

    class Bucket(RangedFiles):
        def end_headers(self):
            signatures.add(self.headers["Authorization"].split("/")[2])
            self.send_header("ETag", '"1"')
            self.send_header("Last-Modified", self.date_time_string(0))
            super().end_headers()

    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "key")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    monkeypatch.setenv("AWS_REGION", "eu-north-1")
    with served(large, Bucket) as (other, _), served(tmp_path, Bucket) as (url, _):
        monkeypatch.setenv("AWS_ENDPOINT_URL", other)
        with pytest.raises(sh.SourceChangedError, match="gone"):
            assert_reads_large(f"s3://{bucket}/a")
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        assert_reads_large(f"s3://{bucket}/a")
    assert signatures == {"eu-north-1"}
