"""Running one stage: skip it if it is up to date, else build it aside and move it into place."""

import shutil
import subprocess
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ringpass.common.errors import RingpassError
from ringpass.common.files import link_or_copy
from ringpass.common.process import claim_threads, importing, keep_freed_memory
from ringpass.common.progress import say
from ringpass.common.settings import suggest
from ringpass.pipeline.graph import Stage, upstream
from ringpass.pipeline.stamps import read_stamp, write_stamp
from ringpass.pipeline.study import Study


@dataclass(frozen=True)
class Job:
    """What a stage's `run` is given."""

    study: Study
    stage: Stage
    key: str
    out: Path  # becomes the output folder; holds what a killed run with this key had written
    work: Path  # like `out`, but thrown away at the end
    previous: Path | None  # the last whole output, to reuse what still holds
    threads: int

    @property
    def settings(self) -> dict[str, Any]:
        return self.study.settings(self.stage)

    @property
    def recipe(self) -> str:
        return self.study.recipe(self.stage)

    @property
    def code(self) -> str:
        return self.study.code(self.stage)

    @property
    def inputs(self) -> list[Path]:
        """In the order of the stage's `deps`."""
        return [self.study.output(name) for name in self.study.inputs(self.stage)]

    def provenance(self, fold: int, folds: int, data_hash: str) -> dict[str, Any]:
        """Of a model that this job makes."""
        git, graph = ["git", "rev-parse", "--verify", "--quiet", "HEAD"], self.study.graph
        commit = subprocess.run(
            git, cwd=self.study.root, capture_output=True, text=True, check=False
        )
        stages = [graph[name] for name in sorted(upstream(graph, self.stage.name))]
        return {
            "experiment": self.stage.item,
            "fold": fold,
            "folds": folds,
            "git_commit": commit.stdout.strip() or None,
            "data": self.settings["data"],
            "dataset": graph[self.study.nearest(self.stage.name, "index")].item,
            "domains": [],
            "data_hash": data_hash,
            "upstream": {
                s.kind: self.study.settings(s) for s in stages if s.kind in ("index", "synthesize")
            },
        }


def run_stage(study: Study, name: str, threads: int, force: bool = False) -> None:
    if name not in study.graph:
        raise RingpassError(f"there is no stage {name!r}; {suggest(name, study.graph)}")
    stage, output = study.graph[name], study.output(name)
    if name in study.skipped:
        output.mkdir(parents=True, exist_ok=True)  # DVC wants every output to exist
        say(f"{name} is skipped: {study.skipped[name]}")
        return
    # Beside the outputs, so that moving one into place is a rename.
    scratch = study.root / "results" / ".scratch" / name
    with _wait_for_lock(scratch.with_name(f"{name}.lock"), name):
        if not force and study.is_current(stage):
            say(f"{name} is up to date (to redo it: ringpass stage {name} --force)")
            return
        if (key := study.key(stage)) is None:
            missing = next(n for n in study.inputs(stage) if read_stamp(study.output(n)) is None)
            raise RingpassError(
                f"{name} needs {missing}: run `dvc repro` or `snakemake --cores all`"
            )
        if force:
            shutil.rmtree(scratch, ignore_errors=True)
        whole = (folder for folder in (output, study.home / stage.output) if read_stamp(folder))
        previous = None if force else next(whole, None)
        job = Job(
            study, stage, key, scratch / key / "out", scratch / key / "work", previous, threads
        )
        try:
            _build(job)
        except RingpassError as error:
            raise RingpassError(f"{name}: {error}") from None

        output.parent.mkdir(parents=True, exist_ok=True)
        if output.exists():
            output.rename(job.work / "replaced")
        job.out.rename(output)
        shutil.rmtree(scratch)


def _build(job: Job) -> None:
    shutil.rmtree(job.work / "replaced", ignore_errors=True)
    for folder in (job.out, job.work):
        folder.mkdir(parents=True, exist_ok=True)
    for partial in job.out.parent.rglob(".*.partial"):
        partial.unlink()
    stamp = read_stamp(job.previous) if job.previous else None
    if job.previous and stamp and stamp.key == job.key:
        say(f"{job.stage.name} is taken from {job.previous}")  # by a queued experiment's copy
        shutil.copytree(job.previous, job.out, copy_function=link_or_copy, dirs_exist_ok=True)
        return
    say(f"running {job.stage.name}")
    claim_threads(job.threads)
    keep_freed_memory()
    with importing():
        module = import_module(f"ringpass.pipeline.stages.{job.stage.kind}")
    module.run(job)
    write_stamp(job.out, job.key, job.previous)


def _wait_for_lock(path: Path, name: str) -> FileLock:
    """The operating system releases it when its holder dies, however that happens."""
    lock = FileLock(path)
    try:
        with lock.acquire(blocking=False):
            pass
    except Timeout:
        say(f"waiting for another process that is running {name}")
    return lock
