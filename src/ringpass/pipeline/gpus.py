"""Giving each stage GPUs of its own, whichever tool, study or user started the others."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count

from ringpass.common.errors import RingpassError
from ringpass.common.progress import say
from ringpass.pipeline.graph import Stage
from ringpass.pipeline.params import Params

_VISIBLE = "CUDA_VISIBLE_DEVICES"


def gpus_wanted(params: Params, stage: Stage) -> int:
    """If the machine has any."""
    name, settings, wanted = stage.item, params.train, 0
    if stage.kind == "spectra":
        wanted = any(part.name == "features" for part in params.spectra[name].representation)
        wanted &= _VISIBLE in os.environ or "SLURM_JOB_ID" not in os.environ  # it asks for none
    elif stage.kind == "synthesize":
        wanted = "latent" in params.synthesis[name].method
    elif stage.kind in ("train", "evaluate", "ensemble", "judge", "test"):
        settings = params.first_member(
            params.tests[name].experiment if stage.kind == "test" else name
        )
        wanted = settings.processes if stage.kind == "train" else 1
    return int(wanted) if settings.device in ("auto", "cuda") else 0


def visible_gpus() -> dict[str, str]:
    """What CUDA_VISIBLE_DEVICES may call each one, by its UUID. Those with least memory in use come
    first. Found without torch, which reads that variable only once."""
    if sys.platform != "linux" or not (program := shutil.which("nvidia-smi")):
        return {}
    query = [program, "--query-gpu=index,uuid,memory.used", "--format=csv,noheader,nounits"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    rows = [] if answer.returncode else [line.split(", ") for line in answer.stdout.splitlines()]
    uuids = {index: uuid for index, uuid, _ in rows}
    used = {uuid: int(memory) for _, uuid, memory in rows if memory.isdigit()}
    names = os.environ.get(_VISIBLE, ",".join(uuids.values())).replace(" ", "").split(",")
    gpus = {uuids.get(name, name): name for name in names if name in uuids or "-" in name[1:]}
    return dict(sorted(gpus.items(), key=lambda gpu: used.get(gpu[0], 0))) if rows else {}


@contextmanager
def claim_gpus(wanted: int) -> Iterator[None]:
    """Wait until that many are free, and hide the others from this process and its children."""
    if not (gpus := visible_gpus()):
        yield
        return
    if wanted > len(gpus):
        raise RingpassError(f"processes: {wanted} need a GPU each, and there are {len(gpus)}")
    for attempt in count():
        with ExitStack() as claims:  # all or none, so that two who wait cannot block each other
            mine: list[str] = []
            for uuid, name in gpus.items():
                if len(mine) < wanted and _claim(uuid, claims):
                    mine.append(name)
            if len(mine) == wanted:
                claims.enter_context(_showing(mine))
                yield
                return
        if attempt == 0:
            say(f"waiting for {wanted} of {len(gpus)} GPUs, which other stages hold")
        time.sleep(1 + os.getpid() % 100 / 100)  # out of step with any other


def _claim(uuid: str, claims: ExitStack) -> bool:
    """An abstract socket's name is unique on the machine, needs no folder that all users can write
    to, and is given back when its process dies. Nothing listens on it."""
    try:
        claims.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0ringpass-{uuid}")
    except OSError:
        return False
    return True


@contextmanager
def _showing(names: list[str]) -> Iterator[None]:
    before = os.environ.get(_VISIBLE)
    os.environ[_VISIBLE] = ",".join(names)
    try:
        yield
    finally:
        del os.environ[_VISIBLE]
        os.environ.update({} if before is None else {_VISIBLE: before})
