"""The study's graph in Snakemake's terms.

Snakemake decides by files and their times, which say nothing after DVC has run or pulled. So its
outputs are markers, made to agree with the stamps each time the Snakefile is read.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ringpass.common.errors import RingpassError
from ringpass.pipeline.plan import check_parts, tell_of_absent_data
from ringpass.pipeline.study import Study

_MARKERS = "results/done"


class Schedule:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        """`config` holds what `--config` and `--configfile` lay over params.yaml."""
        self.workflow, self.overrides = workflow, config
        try:
            self.study = Study(Path.cwd(), config)
            if workflow.is_main_process:
                check_parts(self.study)
                tell_of_absent_data(self.study)
                self._update_markers()
        except RingpassError as error:
            sys.exit(f"error: {error}")

    def marker(self, stage: str) -> str:
        return f"{_MARKERS}/{stage}"

    def inputs(self, kind: str) -> Callable[[Any], list[str]]:
        def markers(wildcards: Any) -> list[str]:
            stage = self.study.graph["@".join([kind, *wildcards])]
            return [self.marker(name) for name in self.study.inputs(stage)]

        return markers

    def command(self, wildcards: Any, output: Any) -> list[str]:
        stage = Path(output[0]).name
        command = [sys.executable, "-m", "ringpass", "stage", stage]
        if self.overrides:
            command += ["--overrides", json.dumps(self.overrides, default=str)]
        return [*command, "--force"] if self._is_forced(stage) else command

    def _is_forced(self, stage: str) -> bool:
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
