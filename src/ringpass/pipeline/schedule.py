"""The study's graph in Snakemake's terms.

Snakemake decides by files and their times, which say nothing after DVC has run or pulled. So its
outputs are markers, made to agree with the stamps each time the Snakefile is read.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

from ringpass.common.errors import RingpassError
from ringpass.pipeline.gpus import gpus_wanted, visible_gpus
from ringpass.pipeline.graph import SHARDED, Stage
from ringpass.pipeline.outbox import catch_up
from ringpass.pipeline.plan import check_parts, tell_of_absent_data
from ringpass.pipeline.scratch import RUN_NAME, scratch_of
from ringpass.pipeline.study import Study

_MARKERS = "results/done"
_PARTS = "results/parts"
# A job on a cluster reads the Snakefile again, with its own target forced. This tells it the truth.
_FORCED = "RINGPASS_FORCED"


class Schedule:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        """`config` holds what `--config` and `--configfile` lay over params.yaml."""
        self.workflow, self.overrides = workflow, config
        try:
            self.study = Study(Path.cwd(), config)
            if workflow.is_main_process:
                check_parts(self.study)
                tell_of_absent_data(self.study)
                catch_up(self.study, server_only=True)  # the executor is not yet known
                self._update_markers()
        except RingpassError as error:
            sys.exit(f"error: {error}")

    def marker(self, stage: str) -> str:
        return f"{_MARKERS}/{stage}"

    def part_marker(self, stage: str, part: str) -> str:
        return f"{_PARTS}/{stage}/{part}"

    def inputs(self, kind: str = "", parts: list[str] | None = None) -> Callable[[Any], list[str]]:
        """`parts` are the jobs, such as `1-of-8`, that make the stage's shards before it runs."""

        def markers(wildcards: Any) -> list[str]:
            stage = self._stage(kind, wildcards)
            shared = parts if parts and parts[1:] and stage.kind in SHARDED else []
            own = [self.part_marker(stage.name, part) for part in shared]
            return [*map(self.marker, self.study.inputs(stage)), *own]

        return markers

    def gpus(self, kind: str) -> Callable[[Any], int]:
        """What a job asks of a cluster."""
        return lambda wildcards: gpus_wanted(self.study.params, self._stage(kind, wildcards))

    def threads(self, kind: str) -> Callable[[Any], int]:
        """All cores or, so that experiments run side by side, the share that goes with its GPUs."""

        def share(wildcards: Any) -> int:
            wanted, cores = self.gpus(kind)(wildcards), self.workflow.cores
            return max(1, cores * wanted // self._gpus) if 0 < wanted < self._gpus else cores

        return share

    def command(self, wildcards: Any, output: Any) -> list[str]:
        stage = wildcards.get("stage") or Path(output[0]).name
        command = [sys.executable, "-m", "ringpass", "stage", stage]
        if part := wildcards.get("part"):
            command += ["--part", part]
        if self.overrides:
            command += ["--overrides", json.dumps(self.overrides, default=str)]
        return [*command, "--force"] if self._is_forced(stage) else command

    def start(self) -> None:
        os.environ[_FORCED] = " ".join(filter(self._is_forced, self.study.graph))
        os.environ[RUN_NAME] = str(uuid4())

    def finish(self) -> None:
        catch_up(self.study, server_only=self.workflow.non_local_exec)

    @cached_property
    def _gpus(self) -> int:
        return len(visible_gpus())

    def _stage(self, kind: str, wildcards: Any) -> Stage:
        return self.study.graph["@".join([kind, *wildcards]) if kind else wildcards.stage]

    def _is_forced(self, stage: str) -> bool:
        if not self.workflow.is_main_process:
            return stage in os.environ.get(_FORCED, "").split()
        dag = self.workflow.dag_settings
        forced = {*dag.forcerun, *(dag.targets if dag.forcetargets else ())}
        return dag.forceall or not forced.isdisjoint({stage.partition("@")[0], self.marker(stage)})

    def _update_markers(self) -> None:
        Path(_MARKERS).mkdir(parents=True, exist_ok=True)
        current, now = self.study.settled(self.study.graph), time.time() - 1
        for name in self.study.graph:
            marker = Path(self.marker(name))
            if name in current:
                marker.touch()
                os.utime(marker, (now, now))
            else:
                marker.unlink(missing_ok=True)
        for folder in Path(_PARTS).glob("*/"):  # of a run that was killed, or is still going
            if (parts := list(folder.glob("*"))) and not self._is_begun(folder.name):
                for part in parts:
                    part.unlink(missing_ok=True)

    def _is_begun(self, name: str) -> bool:
        """With the settings and inputs that it has now."""
        key = self.study.key(self.study.graph[name]) if name in self.study.graph else None
        return key is not None and (scratch_of(self.study, name) / key).exists()
