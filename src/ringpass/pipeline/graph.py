"""The stages and edges that dvc.yaml declares, read without importing DVC."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ringpass.common.errors import RingpassError
from ringpass.pipeline.loading import read_yaml
from ringpass.pipeline.params import Params

PLAN = "plan"  # DVC's first stage; Snakemake does its work as it reads the Snakefile
EVALUATING = ("evaluate", "judge", "test")
SHARDED = ("images", "faces", "spectra")  # several jobs can share one of these
AUDITS = "results/audits"  # dvc.yaml cannot name the one that an evaluation needs


@dataclass(frozen=True)
class Stage:
    name: str  # `train@bihpf`
    output: str  # a folder, from the study's root
    inputs: tuple[str, ...]  # names of stages

    @property
    def kind(self) -> str:
        return self.name.partition("@")[0]

    @property
    def item(self) -> str:
        return self.name.partition("@")[2]


def read_graph(path: Path, params: Params) -> dict[str, Stage]:
    """Every stage but the plan, each after its inputs."""
    outputs, dependencies = {}, {}
    kinds = read_yaml(path)["stages"]
    if lacking := sorted({"audit", *EVALUATING} - kinds.keys()):
        raise RingpassError(
            f"dvc.yaml has no {lacking[0]} stage: copy dvc.yaml and workflow/ from a new study"
        )
    for kind, declared in kinds.items():
        if kind == PLAN:
            continue
        body = declared.get("do", declared)
        items = getattr(params, declared["foreach"][2:-1]) if "foreach" in declared else {"": None}
        for key, item in items.items():
            name = f"{kind}@{key}" if key else kind
            outputs[name] = _fill(next(iter(body["outs"][0])), key, item)
            dependencies[name] = [_fill(dependency, key, item) for dependency in body["deps"]]
            if item is not None and AUDITS in dependencies[name]:
                dataset = params.crop_of(item.data).dataset
                dependencies[name] = [
                    f"{d}/{dataset}" if d == AUDITS else d for d in dependencies[name]
                ]

    def writers(dependency: str) -> list[str]:
        return [name for name, out in outputs.items() if f"{out}/".startswith(f"{dependency}/")]

    return {
        name: Stage(name, output, tuple(w for path in dependencies[name] for w in writers(path)))
        for name, output in outputs.items()
    }


def upstream(graph: dict[str, Stage], name: str) -> set[str]:
    """A stage and all that it needs."""
    return {name}.union(*(upstream(graph, parent) for parent in graph[name].inputs))


def _fill(template: str, key: str, item: Any) -> str:
    """`${key}`, `${item.field}` and `${item.field[0]}`."""

    def value(match: re.Match[str]) -> str:
        field = getattr(item, match[1])
        return field[int(match[2])] if match[2] else field

    return re.sub(r"\$\{item\.(\w+)(?:\[(\d)\])?\}", value, template.replace("${key}", key))
