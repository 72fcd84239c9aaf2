"""Spreading file-by-file work over the cores."""

import multiprocessing
import os
import signal
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from ringpass.common.errors import RingpassError
from ringpass.common.signals import STOP_SIGNALS, end_with_parent

Item = TypeVar("Item")
Result = TypeVar("Result")


class _WorkerDiedError(Exception):
    pass


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like Executor.map, but only a few results ahead of the consumer, so memory stays flat."""
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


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
        # After a death, that batch is done again singly, to see if a file caused it.
        singly = done < suspects_end
        own, size = (items[done:suspects_end], 1) if singly else (items[done:], batch)
        tasks = [own[start : start + size] for start in range(0, len(own), size)]
        try:
            for results in _in_workers(function, tasks, 1 if singly else min(workers, len(tasks))):
                yield from results
                done += len(results)
        except _WorkerDiedError:
            if singly:
                raise RingpassError(
                    f"a worker died on {name(items[done])}, also when it had no other file: it "
                    "crashes the decoder, or needs more memory. Move or exclude it, and run again"
                ) from None
            suspects_end = done + batch


def _in_workers(
    function: Callable[[Item], Result], tasks: list[list[Item]], count: int
) -> Iterator[list[Result]]:
    """Each has its own pipe. ProcessPoolExecutor's share one, and it waits for ever for the rest of
    a result whose sender has died."""
    fork = multiprocessing.get_context("fork")
    idle: SimpleQueue[Connection] = SimpleQueue()

    def ask(task: list[Item]) -> list[Result]:
        pipe = idle.get()
        try:
            pipe.send(task)
            answer = pipe.recv()
        except (EOFError, OSError):
            raise _WorkerDiedError from None
        finally:
            idle.put(pipe)
        if isinstance(answer, Exception):
            raise answer
        return answer

    with ExitStack() as ending:
        for _ in range(count):
            ours, theirs = fork.Pipe()
            worker = fork.Process(target=_serve, args=(function, theirs), daemon=True)
            with theirs:
                worker.start()
            idle.put(ending.enter_context(ours))
            ending.callback(worker.join)
            ending.callback(worker.kill)
        yield from ordered_map(ask, tasks, count)


def _serve(function: Callable[[Any], Any], pipe: Connection) -> None:
    end_with_parent()  # or it would go on holding the stage's lock
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    # The parent's thread pools did not survive the fork, and each worker has one core.
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    if cv2 := sys.modules.get("cv2"):
        cv2.setNumThreads(0)
    while True:
        task = pipe.recv()
        try:
            pipe.send([function(item) for item in task])
        except Exception as error:
            error.add_note(traceback.format_exc())
            pipe.send(error)
