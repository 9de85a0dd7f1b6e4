"""Each page's `python` blocks run, in order, on a copy of what `npm run demo` leaves."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

REPOSITORY = Path(__file__).resolve().parents[2]

WRITE_READINGS = """
import { writeFileSync } from "node:fs";
import { silixaXml } from "./test/fixtures/binary/dts.ts";

for (let n = 0; n < 36; n++) {
  const at = (second) => new Date(Date.UTC(2024, 0, 1, 0, 10 * n, second)).toISOString();
  const reading = silixaXml({ start: at(0), end: at(10), distances: [0, 500, 1000] });
  writeFileSync(`${process.argv[1]}/${n}.xml`, reading);
}
"""


def code_of(page):
    text = page.read_text(encoding="utf-8")
    return "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


# The Python of sql.md is Spark's, which test/peers runs.
PAGES = [
    page for page in sorted(REPOSITORY.glob("docs/*.md")) if code_of(page) and page.name != "sql.md"
]


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    """The demo, and the two folders that the cookbook takes the reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    demo = [REPOSITORY / "node_modules/.bin/tsx", REPOSITORY / "demo/main.ts"]
    subprocess.run(demo, cwd=folder, check=True, capture_output=True)
    (folder / "dts").mkdir()
    node = ["node", "--import", "tsx", "--input-type=module", "--eval", WRITE_READINGS]
    subprocess.run([*node, folder / "dts"], cwd=REPOSITORY, check=True)
    (folder / "safod").mkdir()
    np.save(folder / "safod/2017-06-23T12:00:00.500000Z_mag2.46.npy", np.zeros((8, 100), "f4"))
    return folder


@pytest.mark.filterwarnings("ignore:A line had no data")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_and_prints_what_its_comments_say(
    page, readers_folder, tmp_path, monkeypatch, capsys
):
    code = code_of(page)
    monkeypatch.chdir(shutil.copytree(readers_folder, tmp_path / "reader"))
    monkeypatch.setenv("MPLBACKEND", "agg")
    exec(compile(code, page.name, "exec"), {})
    promised = re.findall(r"^ *print\(.*\)  # (.*)$", code, re.MULTILINE)
    assert promised
    assert capsys.readouterr().out.splitlines() == promised


def test_the_command_is_the_packages_too(demo_folder):
    command = [sys.executable, "-m", "spoolhouse", "select", demo_folder, "shot=3..7", "--count"]
    assert subprocess.check_output(command, text=True) == "5\n"
