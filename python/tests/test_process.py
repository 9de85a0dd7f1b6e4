"""The Node process: Ctrl-C, threads, forks, deaths, and what is left behind."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

import spoolhouse as sh
from spoolhouse import _node, _pipe

ENDLESS = "SELECT sum(hash(range)) FROM range(100_000_000_000_000)"


def node_id():
    return _pipe._running()._node.pid


def cpu_ticks(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return int(fields[11]) + int(fields[12])


def has_ended(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] == "Z"
    return True


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def once_node_is_busy(act):
    pid = node_id()
    before = cpu_ticks(pid)

    def wait_and_act():
        wait_until(lambda: cpu_ticks(pid) > before + 50)
        act()

    threading.Thread(target=wait_and_act, daemon=True).start()


def is_idle(pid):
    before = cpu_ticks(pid)
    time.sleep(0.3)
    return cpu_ticks(pid) - before < 2


def test_ctrl_c_stops_the_work_and_leaves_the_handle_usable(demo):
    pid = node_id()
    once_node_is_busy(lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        demo.sql(ENDLESS)
    wait_until(lambda: is_idle(pid))
    assert demo.select("shot=3..7").count() == 5
    assert node_id() == pid


def test_a_stream_waits_for_its_reader_while_other_calls_go_on(demo):
    stream = demo.sql_batches("FROM range(100_000_000_000)")
    first = next(stream)
    wait_until(lambda: is_idle(node_id()))
    assert demo.select("shot=3..7").count() == 5
    assert next(stream)["range"][0].as_py() == first.num_rows


def test_it_recovers_when_node_dies(demo):
    os.kill(node_id(), signal.SIGKILL)
    assert demo.select("shot=3..7").count() == 5
    once_node_is_busy(lambda: os.kill(node_id(), signal.SIGKILL))
    with pytest.raises(sh.UnavailableError, match="ended with status -9"):
        demo.sql(ENDLESS)
    assert demo.select("shot=3..7").count() == 5


def shot_numbers(selection):
    return selection.to_pandas("shot").shot.tolist()


@pytest.mark.parametrize("kind", ["threads", "fork", "spawn"])
def test_workers_get_their_own_answers(demo, kind):
    selections = [demo.select(shot=(1, last)) for last in range(1, 13)]
    pool = ThreadPoolExecutor(6) if kind == "threads" else ProcessPoolExecutor(2, get_context(kind))
    stream = demo.sql_batches("FROM range(100_000)")
    rows = next(stream).num_rows
    with pool:
        answers = list(pool.map(shot_numbers, selections))
    assert [sorted(shots) for shots in answers] == [list(range(1, n + 1)) for n in range(1, 13)]
    assert rows + sum(batch.num_rows for batch in stream) == 100_000


@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_node_ends_with_python_even_in_the_midst_of_a_query(demo_folder, ending):
    program = f"""
import os, threading, time, spoolhouse as sh
index = sh.open({str(demo_folder)!r})
print(sh._pipe._running()._node.pid, flush=True)
threading.Thread(target=index.sql, args=[{ENDLESS!r}], daemon=True).start()
time.sleep(0.5)
{ending}
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    wait_until(lambda: has_ended(int(done.stdout)))


def test_node_follows_the_working_folder_and_the_environment(demo, tmp_path, monkeypatch):
    (tmp_path / "scanner.mjs").write_text(
        """console.log("This must not reach the pipe.");
        throw new Error(`${process.env.SITE} in ${process.cwd()}`);"""
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SITE", "norfox")
    with pytest.raises(sh.SpoolhouseError, match=f"norfox in {tmp_path}"):
        list(sh.scan("scanner.mjs", scanners=["./scanner.mjs"]))


def test_a_missing_or_old_node_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(_node.sysconfig, "get_path", lambda _: str(tmp_path))
    with pytest.raises(sh.UnavailableError, match=r"none on the PATH.*conda-forge nodejs"):
        _node.node_command("rpc/main.js")
    (tmp_path / "node").write_text("#!/bin/sh\necho v20.9.0\n")
    (tmp_path / "node").chmod(0o755)
    with pytest.raises(sh.UnavailableError, match=r"20\.19 or later, and .* is v20\.9\.0"):
        _node.node_command("rpc/main.js")


def test_node_starts_before_pandas_is_imported_but_not_on_import():
    program = """
import sys
launches = []
def note(event, arguments):
    if event == "subprocess.Popen" and "main.js" in str(arguments[1]):
        launches.append({"pandas", "pyarrow"} & sys.modules.keys())
sys.addaudithook(note)
import spoolhouse as sh
assert launches == []
sh.open
assert launches == [set()], launches
"""
    subprocess.run([sys.executable, "-c", program], check=True)
