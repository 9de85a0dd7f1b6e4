"""Samples from a published index. The tests on S3 run under test/s3/run.sh --exec."""

import contextlib
import functools
import http.server
import json
import os
import re
import shutil
import threading
import uuid
from pathlib import Path

import fsspec
import numpy as np
import pandas as pd
import pytest
from archives import assert_same_patch, at, make_patch, write, write_prodml

import spoolhouse as sh
from spoolhouse._samples import servers
from spoolhouse._samples.fingerprint import covered_files

EVENT = pd.DataFrame({"start": [at(9)], "end": [at(12)]})


class Files(http.server.SimpleHTTPRequestHandler):
    """It answers with whole files, and lists no folder."""

    def list_directory(self, _):
        self.send_error(404)

    def log_message(self, *_):
        self.server.requests.append((self.command, self.path, self.headers["Range"]))


class RangedFiles(Files):
    def do_GET(self):
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        path = Path(self.translate_path(self.path))
        if not asked or not path.is_file():
            return super().do_GET()
        start, content = int(asked[1]), path.read_bytes()
        part = content[start : int(asked[2]) + 1]
        self.send_response(206)
        self.send_header("Content-Length", len(part))
        self.send_header("Content-Range", f"bytes {start}-{start + len(part) - 1}/{len(content)}")
        self.end_headers()
        self.wfile.write(part)


@contextlib.contextmanager
def served(folder, handler=RangedFiles):
    files = functools.partial(handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.requests
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The folder, the samples of the event, and a patch with an uneven coord."""
    folder = tmp_path_factory.mktemp("site")
    arrays = [
        write_prodml(folder / f"arm #1/{n}.h5", 10 * n + np.arange(1000) / 100, **storage)[0]
        for n, storage in enumerate([{}, {}, {"compression": "gzip"}])
    ]
    patch = make_patch(99, coords={"depth": ("distance", np.arange(12.0) ** 2)})
    write(folder / "products", [patch])
    for file in folder.rglob("*.h5"):
        os.utime(file, ns=(1_600_000_000_123_456_789,) * 2)
    sh.update(folder)
    return folder, np.concatenate(arrays), patch


def assert_reads_as_published(location, site, **access):
    _, samples, patch = site
    arm = sh.open(location, **access).select(source_path="arm*")
    (cut,) = arm.cuts(EVENT)
    np.testing.assert_array_equal(cut, samples[900:1200])
    np.testing.assert_array_equal(arm.to_xarray()[0][500:2500, 1:3], samples[500:2500, 1:3])
    assert arm.gaps().empty
    assert_same_patch(sh.spool(location, **access).update().select(tag="raw")[0], patch)


@pytest.mark.parametrize("handler", [RangedFiles, Files])
def test_a_web_server(site, handler):
    with served(site[0], handler) as (url, _):
        assert_reads_as_published(url, site)


def test_a_cut_takes_only_its_rows_and_the_fingerprint(site):
    with served(site[0]) as (url, requests):
        list(sh.open(url).select(source_path="arm*", distance=(2, 6)).cuts(EVENT))
    ranges = [asked for _, path, asked in requests if path.endswith(".h5")]
    covered = [
        f"bytes={offset}-{offset + length - 1}"
        for record in sh.scan(site[0] / "arm #1")
        if not record["source_path"].endswith("2.h5")
        for offset, length in covered_files(record["fingerprint"], record["size_bytes"])[0].spans
    ]
    for asked in covered:
        ranges.remove(asked)
    assert len(ranges) == 2
    ends = [map(int, re.findall(r"\d+", asked)) for asked in ranges]
    assert 290 * 6 * 8 < sum(last + 1 - first for first, last in ends) <= 300 * 6 * 8


def test_a_copy_has_new_times_and_is_still_read(site, tmp_path):
    copy = shutil.copytree(site[0], tmp_path / "copy", copy_function=shutil.copy)
    with served(copy) as (url, _):
        for location in (copy, url):
            (cut,) = sh.open(location).select(source_path="arm*").cuts(EVENT)
            np.testing.assert_array_equal(cut, site[1][900:1200])
    np.testing.assert_array_equal(sh.open(copy).select(source_path="arm*").to_xarray()[0], site[1])
    assert sh.reconcile(copy, copied=True)["copied"] == 4


def test_an_archive_on_the_web_is_indexed_from_a_list(site, tmp_path):
    with served(site[0]) as (url, _):
        urls = [f"{url}/arm%20%231/{n}.h5" for n in range(3)]
        assert sh.update(url, files=urls, index=tmp_path)["patches"] == 3
        (cut,) = sh.open(tmp_path).select().cuts(EVENT)
    np.testing.assert_array_equal(cut, site[1][900:1200])


def test_a_file_on_the_web_that_has_changed_or_gone(site, tmp_path):
    folder = shutil.copytree(site[0], tmp_path / "copy") / "arm #1"
    with served(folder.parent) as (url, _):
        shutil.copy2(folder / "1.h5", folder / "0.h5")
        os.truncate(folder / "1.h5", 9000)
        (folder / "2.h5").unlink()
        sh.open(folder.parent).append([{"source_path": "notes.txt", "condition": "later"}])
        spool = sh.spool(url)
        for position, what in enumerate(["changed", "changed", "gone"]):
            with pytest.raises(sh.SourceChangedError, match=f"{position}.h5 has {what}"):
                spool[position]
        (rest,) = spool[3:].split(size=1)
    with pytest.raises(sh.SourceError, match="Cannot read"):
        rest[0]


@pytest.mark.skipif("SPOOLHOUSE_TEST_S3" not in os.environ, reason="needs MinIO")
def test_s3_with_credentials_and_then_as_a_public_bucket(site, monkeypatch):
    s3, bucket = fsspec.filesystem("s3"), uuid.uuid4().hex
    s3.mkdir(bucket)
    for file in site[0].rglob("*"):
        if file.is_file():
            s3.pipe_file(f"{bucket}/copy/{file.relative_to(site[0])}", file.read_bytes())
    location = f"s3://{bucket}/copy"
    assert_reads_as_published(location, site)
    rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
    policy = {
        "Version": "2012-10-17",
        "Statement": [rule | {"Resource": f"arn:aws:s3:::{bucket}/*"}],
    }
    s3.call_s3("put_bucket_policy", Bucket=bucket, Policy=json.dumps(policy))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-key")
    assert_reads_as_published(location, site, anonymous=True)

    file = f"{bucket}/copy/arm #1/0.h5"
    s3.pipe_file(file, bytes(s3.size(file)))
    with pytest.raises(sh.SourceChangedError):
        sh.spool(location, anonymous=True)[0]


@pytest.mark.skipif("SPOOLHOUSE_TEST_S3" not in os.environ, reason="needs MinIO")
def test_a_file_on_s3_is_checked_once_for_each_version(site, monkeypatch):
    s3, bucket = fsspec.filesystem("s3"), uuid.uuid4().hex
    s3.mkdir(bucket)
    content, other = ((site[0] / f"arm #1/{n}.h5").read_bytes() for n in (0, 1))
    s3.pipe_file(f"{bucket}/0.h5", content)
    sh.update(f"s3://{bucket}")
    spool, requests, get = sh.spool(f"s3://{bucket}"), [], servers._S3.get
    monkeypatch.setattr(servers._S3, "get", lambda *asked: requests.append(asked) or get(*asked))
    spool[0]
    assert len(requests) > 1
    requests.clear()
    np.testing.assert_array_equal(spool[0].data, site[1][:1000])
    assert len(requests) == 1

    assert len(other) == len(content)
    s3.pipe_file(f"{bucket}/0.h5", other)
    for _ in range(2):
        with pytest.raises(sh.SourceChangedError):
            spool[0]
