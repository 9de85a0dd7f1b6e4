"""Reads the archive in the working folder from a web server and from MinIO, both on loopback.

A proxy stands in for the rest of the world, and no request may reach it.
"""

import functools
import http.server
import os
import threading
from pathlib import Path

import botocore.session

import spoolhouse as sh

outside_requests = []


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Outside(http.server.BaseHTTPRequestHandler):
    def log_request(self, *_):
        outside_requests.append(self.requestline)


def serve(handler):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def answers(location):
    index = sh.open(location)
    arm = index.select(station="ARM2", data_type="strain_rate")
    (cut, *_) = arm.cuts([{"time": "2024-01-01T00:09:50"}], after="15s")
    count = index.sql("SELECT count(*) AS n FROM patches")["n"][0]
    return count, len(arm.gaps()), cut.values.tobytes()


home = Path("empty-home").resolve()
home.mkdir()
proxy = serve(Outside)
for name, value in {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1"}.items():
    os.environ |= {name: value, name.upper(): value}
# Nothing has been downloaded before, and Spoolhouse is not told that it is offline.
os.environ["HOME"] = str(home)
os.environ.pop("SPOOLHOUSE_OFFLINE", None)

archive, bucket = Path("archive"), os.environ["SPOOLHOUSE_TEST_S3"]
sh.update(archive)
s3 = botocore.session.Session().create_client("s3", os.environ["AWS_REGION"])
for file in archive.rglob("*"):
    if file.is_file():
        s3.put_object(Bucket=bucket, Key=file.as_posix(), Body=file.read_bytes())

expected = answers(archive)
assert expected[0] > 0
assert answers(f"{serve(functools.partial(Files, directory='.'))}/archive") == expected
assert answers(f"s3://{bucket}/archive") == expected
assert outside_requests == []
assert not (home / ".duckdb").exists()
print("Reads S3 and HTTP with no internet")
