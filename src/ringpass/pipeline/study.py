"""A study folder: its parameters, its graph, and whether each stage is up to date."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ringpass.common.errors import RingpassError
from ringpass.common.hashing import hash_value
from ringpass.common.settings import pick
from ringpass.datasets.listing import Listing, list_folder
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.source_settings import SourceSettings
from ringpass.pipeline.code import code_digest
from ringpass.pipeline.graph import Stage, read_graph, upstream
from ringpass.pipeline.params import load_params
from ringpass.pipeline.stamps import read_stamp


def study_home(root: Path) -> Path:
    """The study itself, where `root` is the copy that DVC makes for a queued experiment."""
    home = Path(os.environ.get("DVC_ROOT", root)).resolve()
    return home if root.is_relative_to(home / ".dvc") else root


class Study:
    def __init__(self, root: Path, overrides: Mapping[str, Any] | None = None) -> None:
        self.root = root.resolve()
        self.home = study_home(self.root)
        self.notes = self.home / ".ringpass"  # what only saves time, and is safe to delete
        self.params = load_params(self.root / "params.yaml", overrides or {})
        self.graph = read_graph(self.root / "dvc.yaml", self.params)
        self._listings: dict[str, Listing] = {}

    @cached_property
    def needed(self) -> set[str]:
        """The stages that some experiment uses."""
        return upstream(self.graph, "report")

    def output(self, stage: str) -> Path:
        return self.root / self.graph[stage].output

    def settings(self, stage: Stage) -> dict[str, Any]:
        """All of params.yaml that shapes this stage's output, with defaults filled in."""
        params, name = self.params, stage.item
        match stage.kind:
            case "download":
                return pick(SourceSettings, dict(params.datasets[name])).model_dump()
            case "index":
                return pick(IndexSettings, dict(params.datasets[name])).model_dump()
            case "images" | "faces" | "synthesize" | "spectra":
                return params.caches[name].model_dump(exclude={"dataset", "data"})
            case "train":
                experiment = params.experiment(name)
                dataset = params.datasets[params.crop_of(experiment.data).dataset]
                splitting = {"val_share", "split_seed"} if experiment.folds > 1 else set()
                return experiment.model_dump() | dataset.model_dump(include=splitting)
            case "report":
                return params.report.model_dump() | {"experiments": list(params.experiments)}
        return {}

    def recipe(self, stage: Stage) -> str:
        """A hash of the stage's settings and code and, for a folder of the user's, its files."""
        is_folder = stage.kind == "download" and self.params.datasets[stage.item].path
        code = code_digest(f"ringpass.pipeline.stages.{stage.kind}")
        return hash_value(
            self.settings(stage), code, self.listing(stage.item) if is_folder else None
        )

    def key(self, stage: Stage) -> str | None:
        """A hash of all that decides the stage's output, or None while an input is missing."""
        stamps = [read_stamp(self.output(name)) for name in stage.inputs]
        if None in stamps:
            return None
        return hash_value(stage.name, self.recipe(stage), [s.content for s in stamps if s])

    def is_current(self, stage: Stage) -> bool:
        key, stamp = self.key(stage), read_stamp(self.output(stage.name))
        return stamp is not None and stamp.key == key

    def source_folder(self, dataset: str) -> Path:
        """Where the paths of a dataset's manifest start."""
        path = self.params.datasets[dataset].path
        if path is None:
            return self.output(f"download@{dataset}") / "files"
        folder = (self.home / Path(path).expanduser()).resolve()
        key = f"params.yaml: datasets.{dataset}.path"
        if not folder.is_dir():
            raise RingpassError(f"{key}: {folder} is not a folder; point it at your data")
        if self.home.is_relative_to(folder):
            raise RingpassError(f"{key}: holds the study itself; keep the study outside the data")
        return folder

    def listing(self, dataset: str) -> Listing:
        if dataset not in self._listings:
            self._listings[dataset] = list_folder(
                self.source_folder(dataset), self.notes / "hashes", self.params.datasets[dataset]
            )
        return self._listings[dataset]
