"""Does a user's main job in the working folder, which holds the demo's archive.

It prints each result, so that two systems can be compared line by line.
"""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import spoolhouse as sh

COMMAND = [sys.executable, "-m", "spoolhouse"]
EVENTS = [{"id": "quake", "time": "2024-01-01T00:09:50"}]


def digest(array):
    assert np.any(array)
    return array.shape, hashlib.sha256(np.ascontiguousarray(array)).hexdigest()[:12]


def peak(array):
    return abs(array).max("time")


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def read_samples(archive):
    arm = sh.open(archive).select(station="ARM2", data_type="strain_rate")
    cuts = arm.select(distance=(50, 150)).cuts(EVENTS, before="5s", after="15s")
    print("cut", digest(cuts[0].values))
    print("spool", digest(arm.spool().chunk(time=30)[1].data))
    print("lazy", digest(arm.to_xarray()[0][100:9000].values))
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        print("worker", digest(pool.submit(cuts.__getitem__, 0).result().values))


def export(archive):
    arm = sh.open(archive).select(station="ARM2", data_type="strain_rate", distance=(50, 150))
    for format in ("netcdf", "mseed", "segy"):
        out = Path(f"séisme {format}")
        arm.export(out, format=format, events=EVENTS, before="5s", after="15s")
        sh.update(out)
        print("export", digest(sh.spool(out)[0].data))


def derive(archive, name, out):
    index = sh.open(archive)
    raw = index.select(station="ARM2", data_type="strain_rate", time=(None, "2024-01-01T00:15"))
    raw = raw.select(source_path="**.h5")
    for version in (1, 1, 2):
        report = raw.derive(name, peak, every="10min", out=out, version=version)
        print(name, report.made, report.current, report.failed)
        assert report.failed == 0
    print(name, digest(index.select(set=name).spool()[0].data))


def stop_the_server(archive):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [*COMMAND, "serve", archive, "--port", str(port)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as server:
        try:
            wait_until(lambda: is_listening(port) or server.poll() is not None)
            assert server.poll() is None, server.stderr.read()
        finally:
            server.terminate()
        wait_until(lambda: not is_listening(port))
    print("the server has stopped")


def main():
    archive = Path("archive").rename("données 2024").resolve()
    print("update", sh.update(archive)["scanned"], sh.update(archive)["scanned"])
    index = sh.open(archive)
    print("select", sorted(index.select(shot=(3, 4)).to_pandas()["source_path"]))
    print("under", sh.rebuild(archive, under=archive / "shots")["scanned"])
    print("gaps", len(index.select().gaps()))
    print("sql", index.sql("SELECT count(*) AS n FROM patches")["n"].tolist())
    paths = index.sql("SELECT full_path(base_uri, source_path) AS path FROM patches")["path"]
    print("found by sql", sum(Path(path).exists() for path in paths))
    for selector in ("shot=3..7", "no_such_attr=1"):
        command = [*COMMAND, "select", archive, selector, "--count"]
        done = subprocess.run(command, input=b"", capture_output=True, check=False)
        print("command", done.returncode, done.stdout.decode().strip())
    read_samples(archive)
    export(archive)

    derive(archive, "inside", None)
    derive(archive, "outside", Path("products"))
    index.compact()
    index.vacuum()
    print("verify", sh.verify(archive)["damage"])
    index.close()

    sh.update(archive, index=Path("elsewhere"))
    print(
        "elsewhere",
        digest(
            sh.open("elsewhere").select(station="ARM3", data_type="strain_rate").spool()[0].data
        ),
    )
    # Windows refuses this if anything is still open.
    moved = shutil.move(archive, "moved", copy_function=os.rename)
    print("moved", digest(sh.open(moved).select(set="inside").spool()[0].data))
    stop_the_server(moved)


if __name__ == "__main__":
    main()
