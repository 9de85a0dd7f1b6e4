"""Python's calls agree with what is declared for them, and with the command."""

import json
import os
import re
import shutil
import subprocess
import sys
import typing
import warnings

import numpy as np
import pandas as pd
import pytest
from conftest import REPOSITORY

import spoolhouse as sh
from spoolhouse import _pipe


def is_of_type(value, kind):
    if typing.is_typeddict(kind):
        fields = typing.get_type_hints(kind)
        has_keys = kind.__required_keys__ <= value.keys() <= fields.keys()
        return has_keys and all(is_of_type(value[key], fields[key]) for key in value)
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin is list:
        return isinstance(value, list) and all(is_of_type(item, inner[0]) for item in value)
    if type(None) in inner:
        return value is None or is_of_type(value, inner[0])
    return kind is typing.Any or isinstance(value, origin or kind)


def test_every_result_is_of_the_type_that_its_signature_names(demo_copy):
    index = sh.open(demo_copy)
    shots = index.select(shot=(3, 7))
    calls = [
        (sh.update, [demo_copy], {"time_zone": "+01:00"}),
        (sh.reconcile, [demo_copy], {"dry_run": True}),
        (sh.rebuild, [demo_copy], {"dry_run": True}),
        (index.append, [list(shots.records())], {}),
        (index.info, [], {}),
        (index.create_set, ["raw"], {"analyser": "a", "parameters": {"lag": 5}}),
        (shots.add_to_set, ["raw"], {}),
        (index.describe_set, ["raw"], {}),
        (shots.correct, [], {"attrs": {"fold": 3}, "reason": "log"}),
        (index.revert_correction, [1], {}),
        (shots.explain, [], {}),
        (shots.remove, [], {"dry_run": True}),
        (index.invalidate_set, ["raw"], {}),
        (index.create_tag, ["paper"], {}),
        (index.compact, [], {}),
        (index.vacuum, [], {"dry_run": True}),
        (index.upgrade, [], {}),
        (sh.verify, [demo_copy], {}),
    ]
    with warnings.catch_warnings(action="ignore", category=sh.SpoolhouseWarning):
        for call, values, options in calls:
            result = call(*values, **options)
            assert is_of_type(result, typing.get_type_hints(call)["return"]), (call, result)


def test_repair_drops_a_damaged_part_so_that_update_scans_it_again(demo_copy):
    patches = sh.open(demo_copy).select().count()
    for part in demo_copy.glob(".spoolhouse/**/*.parquet"):
        part.write_bytes(part.read_bytes()[:100])
    planned = sh.repair(demo_copy, dry_run=True)
    assert is_of_type(planned, sh.results.RepairResult)
    assert sh.repair(demo_copy)["dropped"] == planned["dropped"] != []
    assert sh.update(demo_copy)["patches"] == patches


def test_a_portable_script_names_no_place(demo, demo_folder):
    assert str(demo_folder) in demo.init_script()
    assert str(demo_folder) not in demo.init_script(portable=True)


def test_an_option_that_a_question_lacks_is_refused(demo):
    with pytest.raises(TypeError, match="max_gap"):
        demo.select().status(max_gap="junk")
    with pytest.raises(sh.InvalidInputError, match="windows"):
        demo.select().count(before="5s")


def test_warnings_of_corrections_and_windows_point_at_the_callers_line(demo_copy):
    index = sh.open(demo_copy)
    within = index.select(station="ARM2", time=("2024-01-01T01:01", "2024-01-01T01:02"))
    with pytest.warns(sh.SpoolhouseWarning, match="cuts through") as caught:
        within.correct(attrs={"fold": 3}, reason="log")
    assert caught[0].filename == __file__
    with pytest.warns(sh.SpoolhouseWarning, match="changes no patch"):
        index.select(shot=999).correct(withdraw=True, reason="log")
    events = pd.DataFrame({"id": ["early"], "time": [np.datetime64("2001-01-01")]})
    with pytest.warns(sh.SpoolhouseWarning, match='No data in 1 window: "early"'):
        assert index.select().count(windows=events, after=5) == 0


def test_a_scans_warning_reaches_python(demo_copy):
    sh.update(demo_copy, path_pattern="{station}")
    with pytest.warns(sh.SpoolhouseWarning, match="overrides station"):
        sh.rebuild(demo_copy, under="shots")


def test_a_warning_of_the_log_reaches_python(tmp_path):
    old = shutil.copytree(REPOSITORY / "test/golden/index", tmp_path / "index")
    with pytest.warns(sh.SpoolhouseWarning, match="format 2"):
        sh.open(old).create_tag("upgraded")


TEXTS = ["", "ARM1", "ARM12", "ARM123", "arm1", "A{,2}", "A B", "Tromsø", "٣", "a-b", "x\n", "[a]"]


@pytest.mark.parametrize(
    "pattern",
    [
        re.compile(r"ARM \d  # the first arms", re.VERBOSE),
        re.compile(r"^ARM\d{,2}$"),
        re.compile(r"\AARM(?P<number>1|12)\Z", re.IGNORECASE),
        re.compile(r"^\w+$"),
        re.compile(r"^\w+$", re.ASCII),
        re.compile(r"^\d$"),
        re.compile(r"[]\-]|\N{LATIN SMALL LETTER O WITH STROKE}"),
        re.compile(r"^[\Wa]+b?$"),
        re.compile(r"x(?s:.)"),
        re.compile(r"^[^\d\s]+?$"),
    ],
)
def test_a_regex_finds_what_python_finds(labelled, pattern):
    found = labelled.select(label=pattern).to_pandas("label").label
    expected = sorted(filter(pattern.search, TEXTS))
    assert sorted(found) == expected != []


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    index = sh.open(tmp_path_factory.mktemp("labels"), create=True)
    index.append({"source_path": f"{n}", "attrs": {"label": text}} for n, text in enumerate(TEXTS))
    return index


@pytest.mark.parametrize("pattern", [r"(?<=A)B", r"(A)\1", r"(?m)^A", r"(?i:a)B", r"[^\W\d]"])
def test_a_regex_that_cannot_keep_its_meaning_is_refused(labelled, pattern):
    with pytest.raises(sh.InvalidInputError, match="cannot be used"):
        labelled.select(label=re.compile(pattern)).count()


def test_a_call_sends_only_the_variables_that_have_changed(demo, monkeypatch):
    demo.info()
    process, sent = _pipe._running(), []
    send = process.send
    monkeypatch.setattr(process, "send", lambda message: (sent.append(message), send(message)))
    monkeypatch.setenv("SITE", "norfox")
    demo.info()
    demo.info()
    monkeypatch.delenv("SITE")
    demo.info()
    changes = [message["env"] for message in sent if "env" in message]
    assert changes == [{"SITE": "norfox"}, {}, {"SITE": None}]


def test_calls_work_after_the_working_folder_is_deleted(demo_folder, tmp_path):
    program = f"""
import os, spoolhouse as sh
os.rmdir(os.getcwd())
print(sh.open({json.dumps(os.fspath(demo_folder))}).select(shot=(3, 7)).count())
sh.open("archive")
"""
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout == "5\n"
    assert "working folder has been deleted" in done.stderr
