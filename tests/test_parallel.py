import os
import signal
import subprocess
import sys
import time
from multiprocessing.connection import Connection

import psutil
import pytest
from samples import crop_cache, texture_folder

from ringpass import RingpassError
from ringpass.common.parallel import forked_map


def test_workers_write_the_bytes_that_one_process_does(tmp_path):
    data = texture_folder(tmp_path / "data")
    alone, shared = (crop_cache(data, tmp_path / str(n), workers=n).folder for n in (1, 3))
    assert {p.name: p.read_bytes() for p in alone.iterdir()} == {
        p.name: p.read_bytes() for p in shared.iterdir()
    }


def test_a_file_that_kills_its_worker_is_named():
    def work(number):
        return os.kill(os.getpid(), signal.SIGKILL) if number == 21 else number

    with pytest.raises(RingpassError, match=r"a worker died on clip 21, also when"):
        list(forked_map(work, list(range(40)), 2, 4, "clip {}".format))


def test_a_worker_that_dies_once_costs_no_result(tmp_path):
    def work(number):
        if number == 21 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return -number

    assert list(forked_map(work, list(range(60)), 2, 4)) == [-n for n in range(60)]
    assert (tmp_path / "died").exists()


def test_a_worker_that_dies_halfway_through_its_answer_is_not_waited_for():
    def work(number):
        if number == 3:
            Connection._send = lambda pipe, data: (os.write(pipe.fileno(), data[:9]), os._exit(1))
        return "an answer of some length"

    with pytest.raises(RingpassError, match="a worker died on 3,"):
        list(forked_map(work, list(range(8)), 2))


def test_an_error_in_a_worker_is_raised_as_it_was():
    with pytest.raises(ZeroDivisionError):
        list(forked_map(lambda number: 1 / number, [2, 1, 0], 2))


def test_no_worker_outlives_a_killed_parent():
    script = (
        "import os, time; from ringpass.common.parallel import forked_map;"
        "list(forked_map(lambda _: (os.write(1, b'x'), time.sleep(60)), [1, 2], 2))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.read(2)
        assert len(psutil.Process(parent.pid).children()) == 2
        parent.kill()
        start = time.monotonic()
        parent.stdout.read()  # ends when the last process that holds the pipe does
        assert time.monotonic() - start < 50


def test_workers_can_encode_after_their_parent_has():
    script = """
import numpy
from ringpass.common.parallel import forked_map
from ringpass.media.h264 import h264
def work(side):
    return len(list(h264(numpy.zeros((2, side, side, 3), "u1"), 30)))
print(work(64), *forked_map(work, [96, 128], 2))
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60) == b"2 2 2\n"
