"""Set-up for a process that does one heavy job."""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def claim_threads(threads: int) -> None:
    """One count under either tool, since the order of a sum, and so the weights, depend on it.

    It must come before torch is imported.
    """
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(threads)
    spin_briefly()


def spin_briefly() -> None:
    """By default torch's idle threads spin for so long that a second busy process slows both many
    times. This too must come before the import."""
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and faults it in again at the next step."""
    if platform.libc_ver()[0] == "glibc":
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 2**30)


@contextmanager
def importing() -> Iterator[None]:
    """Large libraries make millions of objects that last, and the collector would keep walking
    them: while they load, at each full collection after that, and at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
