"""Spreading file-by-file work over the cores."""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from ringpass.common.errors import RingpassError

Item = TypeVar("Item")
Result = TypeVar("Result")
_PR_SET_PDEATHSIG = 1
_work: Callable[[Any], Any]  # in a forked worker


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like Executor.map, but only a few results ahead of the consumer, so memory stays flat."""
    return _in_order(ThreadPoolExecutor(threads), function, items, threads)


def forked_map(
    function: Callable[[Item], Result], items: list[Item], workers: int
) -> Iterator[Result]:
    """The same in processes, for work that spends much of its time in Python.

    Forked workers need no imports, and `function` need not pickle. Only Linux forks safely.
    """
    workers = min(workers, len(items))
    if workers < 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        yield from ordered_map(function, items, max(1, workers))
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _enlist, (function,))
    try:
        yield from _in_order(pool, _do_work, items, workers)
    except BrokenProcessPool:
        raise RingpassError(
            "a worker process was killed, perhaps for lack of memory: run again, with fewer cores"
        ) from None


def _in_order(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _enlist(function: Callable[[Any], Any]) -> None:
    global _work
    _work = function
    # A worker that outlived a killed parent would hold the stage's lock.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The parent's thread pools did not survive the fork, and each worker has one core.
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    if cv2 := sys.modules.get("cv2"):
        cv2.setNumThreads(0)


def _do_work(item: Any) -> Any:
    return _work(item)
