"""Training one model in several processes. torchrun starts this module as each of them."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import torch

from ringpass.common.errors import DamagedError, RingpassError
from ringpass.common.files import read_json, write_json
from ringpass.common.process import keep_freed_memory
from ringpass.common.signals import STOP_SIGNALS, Stopped, end_with_parent, stop_on_signals
from ringpass.datasets.cache import Cache
from ringpass.datasets.tables import read_table, write_table
from ringpass.models.hardware import pick_device
from ringpass.models.settings import DetectorSettings
from ringpass.training import loop, ranks
from ringpass.training.settings import TrainSettings


def train_together(
    cache: Cache,
    train_rows: pd.DataFrame,
    val_rows: pd.DataFrame,
    architecture: DetectorSettings,
    settings: TrainSettings,
    checkpoint: Path,
    on_epoch: Callable[[loop.History], None] = lambda history: None,
) -> loop.Trained:
    """Like `loop.train`, in `settings.processes` processes. They leave a finished checkpoint."""
    device, processes = pick_device(settings.device), settings.processes
    found = {"cuda": torch.cuda.device_count(), "mps": 1}.get(device.type, processes)
    if found < processes:
        raise RingpassError(f"processes: {processes} need a GPU each, and there are {found}")
    brief = checkpoint.with_suffix(".brief")
    task = {"cache": str(cache.folder), "checkpoint": str(checkpoint)}
    given = {"architecture": architecture.model_dump(), "settings": settings.model_dump()}
    write_json(brief / "task.json", task | given)
    for split, rows in (("train", train_rows), ("val", val_rows)):
        write_table(rows, brief / f"{split}.parquet")
    (brief / "error.json").unlink(missing_ok=True)

    if status := _torchrun(processes, brief):
        if not (brief / "error.json").exists():
            raise RingpassError(f"torchrun ended with status {status}, for the reason above")
        error = read_json(brief / "error.json")
        raise DamagedError(Path(error["path"])) if error["path"] else RingpassError(error["text"])
    trained = loop.train(cache, train_rows, val_rows, architecture, settings, checkpoint)
    on_epoch(trained.history)
    return trained


def _torchrun(processes: int, brief: Path) -> int:
    command = [sys.executable, "-m", "torch.distributed.run", "--standalone"]
    command += ["--local-addr=127.0.0.1", f"--nproc-per-node={processes}", f"--log-dir={brief}"]
    threads = str(max(1, torch.get_num_threads() // processes))
    environment = os.environ | {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
    if sys.platform == "linux":
        environment = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"} | environment
    # In a session of its own, it hears of a stop once, from here.
    with subprocess.Popen(
        [*command, "-m", __name__, brief],
        env=environment,
        start_new_session=True,
        preexec_fn=end_with_parent,
    ) as launcher:
        try:
            return launcher.wait()
        finally:
            launcher.terminate()  # it passes that on, and waits for the checkpoint


def _work(brief: Path) -> None:
    task = read_json(brief / "task.json")
    settings = TrainSettings(**task["settings"])
    if on_cuda := pick_device(settings.device).type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    torch.distributed.init_process_group("nccl" if on_cuda else "gloo")
    stops: list[int] = []
    if ranks.rank() == 0:
        stop_on_signals()
    else:  # go on, so that the first can finish its step and save it
        for number in STOP_SIGNALS:
            signal.signal(number, lambda number, _: stops.append(number))
    try:
        loop.train(
            Cache(Path(task["cache"])),
            read_table(brief / "train.parquet"),
            read_table(brief / "val.parquet"),
            DetectorSettings(**task["architecture"]),
            settings,
            Path(task["checkpoint"]),
        )
    except RingpassError as error:
        write_json(
            brief / "error.json", {"text": str(error), "path": str(getattr(error, "path", ""))}
        )
        sys.exit(1)
    except OSError as error:  # on a full disk, there is no room for error.json
        sys.exit(f"error: {error}")
    except RuntimeError:
        if not stops:
            raise
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    end_with_parent()
    keep_freed_memory()
    try:
        _work(Path(sys.argv[1]))
    except Stopped as stop:
        sys.exit(128 + stop.number)
