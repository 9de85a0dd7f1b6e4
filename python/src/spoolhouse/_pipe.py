"""The Node process, and the messages on its pipes. src/rpc/README.md has the protocol."""

import atexit
import contextlib
import itertools
import json
import os
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Mapping
from io import FileIO
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, cast

from ._node import node_command
from ._wire import decode
from .errors import BY_CODE, SpoolhouseError, UnavailableError

Message = dict[str, Any]
Listeners = Mapping[str, Callable[..., None]]

_LENGTHS = struct.Struct("<II")
_SECONDS_TO_STOP = 5
_PIPE_BYTES = 1 << 20


def _working_folder() -> str:
    """If it has been deleted, the root, since calls with no relative path still work."""
    try:
        return str(Path.cwd())
    except FileNotFoundError:
        return os.sep


class _Process:
    """Its threads own the pipes, so that Ctrl-C can never cut a message in half."""

    def __init__(self) -> None:
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        command = node_command("rpc/main.js")
        self._environment = dict(os.environ)
        # In a session of its own, Node does not get the terminal's Ctrl-C.
        self._node = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            cwd=_working_folder(),
            env=self._environment,
            bufsize=0,
            start_new_session=True,
            # Windows has no sessions. There, this gives Node a hidden console of its own.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._requests = cast(FileIO, self._node.stdin)
        self._replies = cast(FileIO, self._node.stdout)
        if sys.platform == "linux":
            import fcntl

            # Large results flow faster through a large pipe, if the user's quota allows one.
            with contextlib.suppress(OSError):
                fcntl.fcntl(self._replies, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self.has_ended = False
        self.inboxes: dict[int, SimpleQueue[Message]] = {}
        self._environment_lock = threading.Lock()
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        for work in (self._write, self._read):
            threading.Thread(target=work, name="spoolhouse", daemon=True).start()

    def send(self, message: Message) -> None:
        """Takes no lock, so a finaliser may call it."""
        self._outbox.put(json.dumps(message, allow_nan=False).encode() + b"\n")

    def start_call(self, id: int, steps: Any) -> None:
        """Users set credentials and change folder long after Node has started."""
        with self._environment_lock:
            before, now = self._environment, dict(os.environ)
            changes = {name: now.get(name) for name, _ in before.items() ^ now.items()}
            self.send({"id": id, "steps": steps, "cwd": _working_folder(), "env": changes})
            self._environment = now

    def _write(self) -> None:
        with contextlib.suppress(OSError), self._requests:
            while line := self._outbox.get():
                rest = memoryview(line)
                while rest:
                    rest = rest[self._requests.write(rest) :]

    def _fill(self, buffer: Any) -> Any:
        rest = memoryview(buffer)
        while rest:
            count = self._replies.readinto(rest)
            if not count:
                raise EOFError
            rest = rest[count:]
        return buffer

    def _take_arrow(self, size: int) -> Any:
        # It is not imported at the top, so that Node can start while it loads.
        import pyarrow as pa

        return self._fill(pa.allocate_buffer(size))

    def _next_message(self) -> Message:
        text_size, arrow_size = _LENGTHS.unpack(self._fill(bytearray(_LENGTHS.size)))
        message: Message = decode(bytes(self._fill(bytearray(text_size))))
        if "about" in message:
            message["item"] = message["about"], self._take_arrow(arrow_size)
        elif arrow_size:
            message["item"] = self._take_arrow(arrow_size)
        return message

    def _read(self) -> None:
        try:
            with contextlib.suppress(EOFError), self._replies:
                while True:
                    message = self._next_message()
                    if inbox := self.inboxes.get(message["id"]):
                        inbox.put(message)
        finally:
            self.has_ended = True
            self.stop()
            for inbox in list(self.inboxes.values()):
                inbox.put({"died": True})

    def stop(self) -> None:
        # Node ends when its input does, so it cannot outlive us even if we are killed.
        self._outbox.put(None)
        try:
            self._node.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._node.kill()
            self._node.wait()

    def __del__(self) -> None:
        self._stderr.close()

    def death(self) -> UnavailableError:
        self._stderr.seek(0)
        last_words = self._stderr.read()[-2000:].decode(errors="replace")
        return UnavailableError(
            f"Spoolhouse's Node process ended with status {self._node.poll()}. The next call "
            f"starts another. A write either landed whole or not at all.\n{last_words}".strip()
        )

    def disown(self) -> None:
        """After a fork, the pipes and the process are the parent's."""
        self.has_ended = True
        self._node.returncode = 0
        self._requests.close()
        self._replies.close()


_process: _Process | None = None
_starting = threading.Lock()
_ids = itertools.count()


def _running() -> _Process:
    global _process
    with _starting:
        if _process is None or _process.has_ended:
            _process = _Process()
        return _process


def start_early() -> None:
    """If Node cannot start, the first call will say so."""
    with contextlib.suppress(UnavailableError, OSError):
        _running()


def _forget_parents() -> None:
    global _process, _starting
    if _process is not None:
        _process.disown()
    _process, _starting = None, threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_parents)


@atexit.register
def _stop() -> None:
    if _process is not None:
        _process.has_ended = True
        _process.stop()


def release(handle: str) -> None:
    """Closes an index in Node, without waiting."""
    if _process is not None:
        _process.send({"release": handle})


def _wait_for_end(inbox: SimpleQueue[Message]) -> None:
    with contextlib.suppress(Empty):
        while not inbox.get(timeout=_SECONDS_TO_STOP).keys() & {"done", "error", "died"}:
            pass


def exchange(
    steps: Any, listeners: Listeners, *, is_retry: bool = False
) -> Generator[Any, None, None]:
    """Makes a call, and yields the items of its answer. Closing this cancels the call."""
    process, id = _running(), next(_ids)
    inbox = process.inboxes[id] = SimpleQueue()
    has_started = False
    try:
        process.start_call(id, steps)
        while not (process.has_ended and inbox.empty()):
            message = inbox.get()
            if "started" in message:
                has_started = True
            elif message.get("event") == "item":
                yield from message["arguments"]
            elif "event" in message:
                listeners[message["event"]](*message["arguments"])
            elif "item" in message:
                process.send({"id": id, "taken": True})
                yield message["item"]
            elif "done" in message:
                return
            elif "error" in message:
                raise BY_CODE.get(message["code"], SpoolhouseError)(message["error"])
    except KeyboardInterrupt:
        process.send({"id": id, "cancel": True})
        _wait_for_end(inbox)
        raise
    finally:
        process.send({"id": id, "cancel": True})
        del process.inboxes[id]
    if has_started or is_retry:
        raise process.death()
    # It died before it saw the call, which is therefore safe to repeat.
    yield from exchange(steps, listeners, is_retry=True)
