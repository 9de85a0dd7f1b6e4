"""Takes the windows that are due from Node, has them made, and hands back the results."""

import contextlib
import os
import pickle
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from .._calls import Steps, progress_bar, warn
from .._pipe import release
from .._records import Record, python_value
from .._samples.pieces import Piece
from .._samples.plan import pieces_of
from .._samples.stored import Access
from .._values import Duration
from ..errors import ConflictError, InvalidInputError, UnavailableError, UnknownOutcomeError
from .options import DeriveOptions, for_node
from .results import Window
from .source import hash_of, name_of
from .worker import Maker, Task, failure

_MOST_AT_ONCE = 256
_SECONDS_BETWEEN_CALLS = 0.5


@dataclass(frozen=True)
class DeriveReport:
    """Counts of windows. In a dry run, of what would be done."""

    made: int
    """The function ran, and its results are in the index."""
    current: int
    """They needed nothing."""
    removed: int
    """They have lost all their data, or are no longer windows of the recipe."""
    failed: int
    """Now or before."""
    waiting: int
    """For more data, or for an input product to be redone."""
    skipped: int
    """They were found to have less than `min_fraction` of their samples."""


class _Pass:
    """Calls to Node carry as many windows as are made in about half a second."""

    def __init__(self, steps: Steps, access: Access, progress: Callable[..., None]) -> None:
        self._steps, self._access, self._progress = steps, access, progress
        self._results: list[Record] = []
        self._sent_at = time.monotonic()
        self._done = self._expected = 0

    def tasks(self) -> Iterator[Task]:
        most = 1
        while True:
            asked_at = time.monotonic()
            by_id: dict[str, tuple[Window, list[Piece]]] = {}
            for piece in pieces_of(self._steps.then("tasks", most).replies(), self._access):
                task = piece.about["task"]
                start, end = (python_value("time", task[key]) for key in ("start", "end"))
                window = Window(
                    task["id"], start, end, task["attrs"], task["stem"], task["isPadded"]
                )
                by_id.setdefault(window.id, (window, []))[1].append(piece)
                self._expected = task["expected"]
            if not by_id:
                return
            self._progress(self._done, self._expected)
            yield from (Task(*task) for task in by_id.values())
            is_quick = time.monotonic() - asked_at < _SECONDS_BETWEEN_CALLS
            most = min(2 * most, _MOST_AT_ONCE) if is_quick else max(most // 2, 1)

    def record(self, result: Record) -> None:
        self._results.append(result)
        self._done += 1
        self._progress(self._done, max(self._done, self._expected))
        if time.monotonic() - self._sent_at >= _SECONDS_BETWEEN_CALLS:
            self._send()

    def _send(self) -> None:
        results, self._results = self._results, []
        self._steps.then("record", results).value()
        self._sent_at = time.monotonic()

    def finish(self) -> None:
        try:
            if self._results:
                self._send()
        finally:
            warning = self._steps.then("finish").value()
        if warning:
            warn(warning)


def executor_of(client: Any, maker: Maker) -> tuple[Executor, Callable[[], int]]:
    """With a function that gives how many windows it can work on at once."""
    if hasattr(client, "get_executor"):
        # A cluster may grow while it works.
        return client.get_executor(pure=False), lambda: sum(client.nthreads().values())
    if not isinstance(client, Executor):
        raise InvalidInputError("The client is a concurrent.futures.Executor, or a Dask client.")
    if isinstance(client, ProcessPoolExecutor):
        try:
            pickle.dumps(maker)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise InvalidInputError(
                f"The function cannot be sent to another process ({error}). "
                "Define it at the top level of a module, or use a Dask client."
            ) from None
    return client, lambda: getattr(client, "_max_workers", None) or os.cpu_count() or 1


def _make_in(executor: Executor, workers: Callable[[], int], maker: Maker, work: _Pass) -> None:
    running: dict[Future[Record], Window] = {}

    def collect() -> None:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            window = running.pop(future)
            # The function's errors come as results. This one is the worker's, as when it dies.
            error = future.exception()
            work.record(failure(window, error, is_transient=True) if error else future.result())

    room, counted_at = 0, 0.0
    try:
        for task in work.tasks():
            if not room or time.monotonic() - counted_at > 1:
                # Each worker has its next window at hand.
                room, counted_at = 2 * max(workers(), 1), time.monotonic()
            running[executor.submit(maker, task)] = task.window
            while len(running) >= room:
                collect()
        while running:
            collect()
    finally:
        for future in running:
            future.cancel()


@contextlib.contextmanager
def _opened(selection: Steps, name: str, facts: Record, how: Record) -> Iterator[tuple[Steps, Any]]:
    handle = uuid.uuid4().hex
    try:
        opening = Steps().then("openDerivation", handle, selection.as_argument(), name, facts, how)
        yield Steps().then("derivation", handle), opening.value()
    finally:
        release(handle)


def derive(
    selection: Steps,
    access: Access,
    load: Callable[[Piece, Any], Any],
    name: str,
    function: Callable[..., Any],
    every: Duration,
    how: DeriveOptions,
) -> DeriveReport:
    """`load` gives a piece, with a fill, as the array or the patch that the function takes."""
    for_library = for_node(function, every, how)
    maker = Maker(function, dict(how.get("parameters") or {}), load, how.get("fill"))
    pool = None if how.get("client") is None else executor_of(how["client"], maker)
    facts = {"name": name_of(function), "codeHash": hash_of(function)}
    with _opened(selection, name, facts, for_library) as (steps, pause_ms):

        def one_pass() -> None:
            with progress_bar(name, "windows", how.get("progress")) as report:
                work = _Pass(steps, access, report)
                try:
                    if pool:
                        _make_in(*pool, maker, work)
                    else:
                        for task in work.tasks():
                            work.record(maker(task))
                finally:
                    work.finish()

        if pause_ms is None:
            one_pass()
        else:
            _watch(one_pass, pause_ms / 1000)
        return DeriveReport(**steps.then("report").value())


def _watch(one_pass: Callable[[], None], pause: float) -> None:
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            try:
                one_pass()
            except (UnavailableError, ConflictError, UnknownOutcomeError) as error:
                warn(str(error))
            time.sleep(pause)
