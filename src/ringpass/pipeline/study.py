"""A study folder: its parameters, its graph, and whether each stage is up to date."""

import os
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ringpass.common.errors import RingpassError
from ringpass.common.hashing import hash_file, hash_value
from ringpass.datasets.access import how_to_get
from ringpass.datasets.list_files import is_table
from ringpass.datasets.listing import Listing, list_folder
from ringpass.media.kinds import is_media, walk
from ringpass.pipeline.code import code_digest
from ringpass.pipeline.graph import EVALUATING, Stage, read_graph, upstream
from ringpass.pipeline.loading import load_params
from ringpass.pipeline.params import Dataset
from ringpass.pipeline.stage_settings import stage_settings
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
        self.evaluations = {s.item: s.name for s in self.graph.values() if s.kind in EVALUATING}

    @cached_property
    def absent(self) -> dict[str, str]:
        """The datasets whose folder is not there yet, each with what to do about it."""
        return {
            name: message
            for name, dataset in self.params.datasets.items()
            if dataset.path and (message := absence(name, dataset, self._folder(dataset.path)))
        }

    @property
    def dispensed(self) -> list[str]:
        """The absent datasets that a run does without. One that shares the folder of a required
        one is still planned for, since no run gets far until that folder is there."""
        absent = {name: self.params.datasets[name] for name in self.absent}
        awaited = {dataset.path for dataset in absent.values() if not dataset.optional}
        return [name for name, dataset in absent.items() if dataset.path not in awaited]

    @cached_property
    def skipped(self) -> dict[str, str]:
        """The stages that a run leaves alone, each with the reason."""
        only, exhibits = self.params.report.only, self.params.exhibits
        asked = {name for exhibit in only or () for name in exhibits[exhibit].evaluations}
        reasons, needed = dict.fromkeys(self.graph, "no experiment uses it"), {"report"}
        lacking = {f"download@{name}": self.absent[name] for name in self.dispensed}
        for name, stage in self.evaluations.items():
            stages = upstream(self.graph, stage)
            if blocked := sorted(stages & lacking.keys()):
                reasons |= dict.fromkeys(stages, lacking[blocked[0]])
            elif only is not None and name not in asked:
                reasons |= dict.fromkeys(stages, "report.only leaves it out")
            else:
                needed |= stages
        return {name: reason for name, reason in reasons.items() if name not in needed}

    @property
    def needed(self) -> set[str]:
        return self.graph.keys() - self.skipped.keys()

    def inputs(self, stage: Stage) -> list[str]:
        """Of a skipped stage, the report takes only what an earlier run left up to date."""
        if stage.kind != "report":
            return list(stage.inputs)
        settled = self.settled(name for name in stage.inputs if name in self.skipped)
        return [name for name in stage.inputs if name not in self.skipped or name in settled]

    def settled(self, names: Iterable[str]) -> set[str]:
        """Those of these stages that are up to date, as is all that they need."""

        @cache
        def is_settled(name: str) -> bool:
            stage = self.graph[name]
            return self.is_current(stage) and all(map(is_settled, self.inputs(stage)))

        return set(filter(is_settled, names))

    def output(self, stage: str) -> Path:
        return self.root / self.graph[stage].output

    def nearest(self, stage: str, *kinds: str) -> str:
        """That stage or, following first inputs, the nearest before it of one of these kinds."""
        own = self.graph[stage]
        return stage if own.kind in kinds else self.nearest(own.inputs[0], *kinds)

    def settings(self, stage: Stage) -> dict[str, Any]:
        """With what params.yaml cannot say: an autoencoder's weights, and the report's inputs."""
        settings = stage_settings(self.params, stage)
        if "latent" in settings.get("method", ()):
            files = sorted((self.home / settings["autoencoder"]).glob("*.*"))
            settings["autoencoder_files"] = [hash_file(path) for path in files if path.is_file()]
        if stage.kind == "report":
            present, entries = self.inputs(stage), self.params.evaluations
            settings["evaluations"] = [
                (name, entries[name].data, "" if own in present else self.skipped[own])
                for name, own in self.evaluations.items()
            ]
        return settings

    def code(self, stage: Stage) -> str:
        return code_digest(f"ringpass.pipeline.stages.{stage.kind}")

    def recipe(self, stage: Stage) -> str:
        """A hash of the stage's settings and code and, for a folder of the user's, its files."""
        is_folder = stage.kind == "download" and self.params.datasets[stage.item].path
        files = self.listing(stage.item) if is_folder and stage.item not in self.absent else None
        return hash_value(self.settings(stage), self.code(stage), files)

    def key(self, stage: Stage) -> str | None:
        """A hash of all that decides the stage's output, or None while an input is missing."""
        stamps = [read_stamp(self.output(name)) for name in self.inputs(stage)]
        if None in stamps:
            return None
        return hash_value(stage.name, self.recipe(stage), [s.content for s in stamps if s])

    def is_current(self, stage: Stage) -> bool:
        stamp = read_stamp(self.output(stage.name))
        return stamp is not None and stamp.key == self.key(stage)

    def source_folder(self, dataset: str) -> Path:
        """Where the paths of a dataset's manifest start."""
        path = self.params.datasets[dataset].path
        if path is None:
            return self.output(f"download@{dataset}") / "files"
        if dataset in self.absent:
            raise RingpassError(f"params.yaml: {self.absent[dataset]}")
        folder, results = self._folder(path), self._folder("results")
        if self.home.is_relative_to(folder) or results.is_relative_to(folder):
            raise RingpassError(
                f"params.yaml: datasets.{dataset}.path: holds the study itself; keep the study "
                "outside the data"
            )
        fetched = [
            results / "sources" / n for n, own in self.params.datasets.items() if not own.path
        ]
        if folder.is_relative_to(results) and not any(map(folder.is_relative_to, fetched)):
            raise RingpassError(
                f"params.yaml: datasets.{dataset}.path: lies in results/, where stages replace "
                "whatever they find; move it out"
            )
        return folder

    def _folder(self, path: str) -> Path:
        return (self.home / Path(path).expanduser()).resolve()

    def listing(self, dataset: str) -> Listing:
        if dataset not in self._listings:
            self._listings[dataset] = list_folder(
                self.source_folder(dataset), self.notes / "hashes", self.params.datasets[dataset]
            )
        return self._listings[dataset]


def absence(name: str, dataset: Dataset, folder: Path) -> str | None:
    """The message names the path as it was written, since it may reach the report."""
    key = f"datasets.{name}"
    remedy = how_to_get(dataset.layout, key) or "point it at your data"
    if not folder.is_dir():
        return f"{key}.path: {dataset.path} is not a folder; {remedy}"
    if dataset.optional and not any(
        dataset.takes(path) if is_media(path) else is_table(path) and not dataset.include
        for path in walk(folder)
    ):
        return f"{key}.path: {dataset.path} holds none of its files; {remedy}"
    return None
