"""Spreading file-by-file work over the cores."""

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
from ringpass.common.signals import STOP_SIGNALS, end_with_parent

Item = TypeVar("Item")
Result = TypeVar("Result")
_work: Callable[[Any], Any]  # in a forked worker


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like Executor.map, but only a few results ahead of the consumer, so memory stays flat."""
    return _in_order(ThreadPoolExecutor(threads), function, items, threads)


def forked_map(
    function: Callable[[Item], Result],
    items: list[Item],
    workers: int,
    batch: int = 1,
    name: Callable[[Item], object] = str,
) -> Iterator[Result]:
    """The same in processes, `batch` items at a time, for work that spends much of it in Python.

    Forked workers need no imports, and `function` need not pickle. Only Linux forks safely.
    """
    if workers < 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        yield from ordered_map(function, items, workers)
        return
    done = suspects_end = 0
    while done < len(items):
        # After a death, all that was under way is done again singly, to see if a file caused it.
        singly = done < suspects_end
        own, size = (items[done:suspects_end], 1) if singly else (items[done:], batch)
        tasks = [own[start : start + size] for start in range(0, len(own), size)]
        count, fork = 1 if singly else min(workers, len(tasks)), multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(count, fork, _enlist, (function,))
        try:
            for results in _in_order(pool, _do_work, tasks, 0 if singly else count):
                yield from results
                done += len(results)
        except BrokenProcessPool:
            if singly:
                raise RingpassError(
                    f"a worker died on {name(items[done])}, also when it had no other file: it "
                    "crashes the decoder, or needs more memory. Move or exclude it, and run again"
                ) from None
            suspects_end = done + (2 * count + 1) * batch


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
    end_with_parent()  # or it would go on holding the stage's lock
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    # The parent's thread pools did not survive the fork, and each worker has one core.
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    if cv2 := sys.modules.get("cv2"):
        cv2.setNumThreads(0)


def _do_work(items: list[Any]) -> list[Any]:
    return [_work(item) for item in items]
