import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"


@pytest.mark.filterwarnings("ignore:A line had no data")
@pytest.mark.parametrize(
    "page",
    [
        "python.md",
        "samples.md",
        "units.md",
        "products.md",
        "geometry.md",
        "masking.md",
        "pictures.md",
    ],
)
def test_a_page_runs_and_prints_what_its_comments_say(page, demo_copy, monkeypatch, capsys):
    text = (DOCS / page).read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
    monkeypatch.chdir(demo_copy.parent)
    monkeypatch.setenv("MPLBACKEND", "agg")
    exec(compile(code, page, "exec"), {})
    promised = re.findall(r"^ *print\(.*\)  # (.*)$", code, re.MULTILINE)
    assert promised
    assert capsys.readouterr().out.splitlines() == promised


def test_the_command_is_the_packages_too(demo_folder):
    command = [sys.executable, "-m", "spoolhouse", "select", demo_folder, "shot=3..7", "--count"]
    assert subprocess.check_output(command, text=True) == "5\n"
