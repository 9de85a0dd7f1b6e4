import os
import shutil
import subprocess
from pathlib import Path

import pytest

import spoolhouse as sh

REPOSITORY = Path(__file__).resolve().parents[2]

os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "SPOOLHOUSE_OFFLINE": "1"}


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """The demo's archive, indexed. Tests that write take `demo_copy`."""
    folder = tmp_path_factory.mktemp("demo") / "demo-archive"
    script = 'import("./demo/archive.ts").then((demo) => demo.writeDemoArchive(process.argv[1]))'
    command = ["node", "--import", "tsx", "--eval", script, folder]
    subprocess.run(command, cwd=REPOSITORY, check=True)
    sh.update(folder)
    return folder


@pytest.fixture
def demo_copy(demo_folder, tmp_path):
    return shutil.copytree(demo_folder, tmp_path / "demo-archive")


@pytest.fixture(scope="session")
def demo(demo_folder):
    with sh.open(demo_folder) as index:
        yield index


@pytest.fixture
def empty(tmp_path):
    with sh.open(tmp_path / "index", create=True) as index:
        yield index
