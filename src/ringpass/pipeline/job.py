"""Running one stage: skip it if it is up to date, else build it aside and move it into place."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any
from uuid import uuid4

from ringpass.common.errors import DamagedError, RingpassError
from ringpass.common.files import link_or_copy
from ringpass.common.process import claim_threads, importing, keep_freed_memory
from ringpass.common.progress import say
from ringpass.common.settings import suggest
from ringpass.pipeline.damage import discard, find_damage, refuse
from ringpass.pipeline.gpus import claim_gpus, gpus_wanted
from ringpass.pipeline.graph import SHARDED, Stage, upstream
from ringpass.pipeline.scratch import RUN_NAME, holding, scratch_of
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
    part: tuple[int, int] = (1, 1)  # this job's number, and how many share the stage's shards

    @property
    def others(self) -> tuple[Path, ...]:
        """What this stage's parts have made, and unfinished runs with other keys."""
        folders = self.out.parents[1].glob("*/out*/")
        return tuple(sorted(folder for folder in folders if folder != self.out))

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


def run_stage(
    study: Study, name: str, threads: int, force: bool = False, part: tuple[int, int] | None = None
) -> None:
    """With `part`, make only that share of its shards, for a later whole run to take up."""
    if name not in study.graph:
        raise RingpassError(f"there is no stage {name!r}; {suggest(name, study.graph)}")
    stage, output, scratch = study.graph[name], study.output(name), scratch_of(study, name)
    if part and stage.kind not in SHARDED:
        raise RingpassError(f"--part is for the stages {', '.join(SHARDED)}")
    if name in study.skipped:
        output.mkdir(parents=True, exist_ok=True)  # DVC wants every output to exist
        say(f"{name} is skipped: {study.skipped[name]}")
        return
    label = "{}-of-{}".format(*part) if part else ""
    with holding(scratch, part=label):
        if not force and study.is_current(stage):
            say(f"{name} is up to date (to redo it: ringpass stage {name} --force)")
            return
        if (key := study.key(stage)) is None:
            missing = next(n for n in study.inputs(stage) if read_stamp(study.output(n)) is None)
            raise RingpassError(
                f"{name} needs {missing}: run `dvc repro` or `snakemake --cores all`"
            )
        out, work = (scratch / key / f"{kind}{label}" for kind in ("out", "work"))
        if force:  # but for what this run's parts have just made
            other_keys = [] if part else [p for p in scratch.glob("*/") if p.name != key]
            _start_afresh(work, out, *other_keys)
        previous = None if force else _previous(study, stage)
        job = Job(study, stage, key, out, work, previous, threads, part or (1, 1))
        try:
            _build(job)
        except RingpassError as error:
            raise RingpassError(f"{name}: {error}") from None
        if part:
            return

        write_stamp(job.out, job.key, job.previous)
        output.parent.mkdir(parents=True, exist_ok=True)
        if output.exists():
            output.rename(job.work / "replaced")
        job.out.rename(output)
        shutil.rmtree(scratch)


def _start_afresh(work: Path, *others: Path) -> None:
    """Once in a run: a forced job that is pre-empted or tried again keeps what it has done."""
    begun = work / f"forced-{os.environ.get(RUN_NAME) or uuid4()}"
    if not begun.exists():
        for folder in (work, *others):
            shutil.rmtree(folder, ignore_errors=True)
        begun.mkdir(parents=True)


def _previous(study: Study, stage: Stage) -> Path | None:
    """A cache that lacks some shards still has the others to give."""
    for folder in (study.output(stage.name), study.home / stage.output):
        discard(study, find_damage(folder))
        if read_stamp(folder, spare_shards=True):
            return folder
    return None


def _build(job: Job) -> None:
    shutil.rmtree(job.work / "replaced", ignore_errors=True)
    for folder in (job.out, job.work):
        folder.mkdir(parents=True, exist_ok=True)
        for partial in folder.rglob(".*.partial"):
            partial.unlink()
    stamp = read_stamp(job.previous) if job.previous else None
    if job.previous and stamp and stamp.key == job.key:
        say(f"{job.stage.name} is taken from {job.previous}")  # by a queued experiment's copy
        shutil.copytree(job.previous, job.out, copy_function=link_or_copy, dirs_exist_ok=True)
        return
    if damaged := [path for folder in job.inputs for path in find_damage(folder)]:
        raise refuse(job.study, damaged)
    try:
        _run(job)
    except Exception as error:
        _require_same_inputs(job)
        if isinstance(error, DamagedError):
            raise refuse(job.study, [error.path]) from None
        raise
    _require_same_inputs(job)


def _run(job: Job) -> None:
    with claim_gpus(gpus_wanted(job.study.params, job.stage)):
        say(f"running {job.stage.name}")
        claim_threads(job.threads)
        keep_freed_memory()
        with importing():
            module = import_module(f"ringpass.pipeline.stages.{job.stage.kind}")
        module.run(job)


def _require_same_inputs(job: Job) -> None:
    """Otherwise what it has made may mix two versions of them, and must not be resumed."""
    if job.study.key(job.stage) not in (job.key, None):
        for folder in (job.out, job.work):
            shutil.rmtree(folder)
        raise RingpassError(
            "another run, with other settings or data, replaced its inputs meanwhile: run again"
        )
