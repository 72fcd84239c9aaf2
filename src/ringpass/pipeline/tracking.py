"""Mirroring trained models into MLflow, one run each. The files remain the record."""

import logging
import os
import re
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from ringpass.common.errors import RingpassError
from ringpass.common.files import read_json
from ringpass.common.process import importing
from ringpass.common.progress import say
from ringpass.models.card import CARD, find_bundles
from ringpass.pipeline.graph import Stage
from ringpass.pipeline.study import Study
from ringpass.scoring.metrics import FIGURES

_PROCESS_TAG, _KEY_TAG = "ringpass.process", "ringpass.training_key"
_SHOWN = ("experiment", "data", "domains", "fold", "folds", "upstream")  # of the provenance


class Tracker:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.server = os.environ.get("MLFLOW_TRACKING_URI")
        self.failure: Exception | None = None

    @contextmanager
    def training(self, description: Mapping[str, Any]) -> Iterator[Any]:
        """Yield a function that takes the history so far. `description` is part of a card."""
        run_id, status = None, "FAILED"
        with self._sparing_the_stage():
            run_id = self._run(description)
            self._client.set_tag(run_id, _PROCESS_TAG, f"{socket.gethostname()} {os.getpid()}")
            self._client.update_run(run_id, status="RUNNING")

        def log_history(history: list[dict[str, float]]) -> None:
            with self._sparing_the_stage():
                if run_id:
                    self._log_history(run_id, history)

        try:
            yield log_history
            status = "FINISHED"
        except KeyboardInterrupt:
            status = "KILLED"
            raise
        finally:
            with self._sparing_the_stage():
                if run_id:
                    self._client.set_terminated(run_id, status)

    def mirror(self, stage: Stage, evaluation: Path) -> None:
        """Bring the runs of an evaluated experiment in line with its files."""
        whole = read_json(evaluation / "metrics.json")
        further = stage.item if stage.kind == "test" else None
        with self._sparing_the_stage():
            for bundle, card in find_bundles(self.study.output(stage.inputs[0])).items():
                result = whole.get("seeds", {}).get(str(card.training["seed"]), whole)
                own = result.get("folds", [result["test"]])[card.provenance["fold"] - 1]
                prefix = f"{further}." if further else ""
                values = {"best_epoch": card.epoch, **_metric_names(own, f"{prefix}test")}
                if "folds" in result:
                    values |= _metric_names(result["test"], f"{prefix}all_folds")
                    prefix += "all_folds."
                for change, levels in result.get("changes", {}).items():
                    values |= _metric_names(levels, prefix + _plain(change))
                run_id = self._run(card.model_dump())
                self._log_history(run_id, card.history)
                self._log(run_id, [(name, value, 0) for name, value in values.items()])
                self._client.log_artifact(run_id, str(bundle / CARD))
                for path in [evaluation / "metrics.json", *evaluation.glob("*.png")]:
                    self._client.log_artifact(run_id, str(path), further)
                if self._client.get_run(run_id).info.status != "FINISHED":
                    self._client.set_terminated(run_id)

    @contextmanager
    def _sparing_the_stage(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever ails a store or a server must cost no result
            if self.failure is None:
                say(f"MLflow cannot be written to ({error}); `ringpass track` will catch it up")
            self.failure = error

    @cached_property
    def _client(self) -> Any:
        os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        with importing():
            from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.WARNING)
        with self._lock():
            return MlflowClient(self.server or f"sqlite:///{self.study.home / 'mlflow.db'}")

    def _lock(self) -> FileLock:
        """Processes that create the SQLite file, or the experiment, at the same time collide."""
        return FileLock(self.study.notes / "mlflow.lock")

    @cached_property
    def _experiment(self) -> str:
        client, home = self._client, self.study.home
        name = os.environ.get("MLFLOW_EXPERIMENT_NAME", home.name)
        with self._lock():
            if experiment := client.get_experiment_by_name(name):
                if experiment.lifecycle_stage == "deleted":  # it would still hold the name
                    client.restore_experiment(experiment.experiment_id)
                return experiment.experiment_id
            artifacts = None if self.server else (home / "mlruns").as_uri()
            return client.create_experiment(name, artifacts)

    def _run(self, card: Mapping[str, Any]) -> str:
        """Found by its training key, so that a resumed or repeated run adds none."""
        self.mark_killed_runs()
        origin = card["provenance"]
        same_key = f"tags.`{_KEY_TAG}` = '{origin['training_key']}'"
        if found := self._client.search_runs([self._experiment], same_key, max_results=1):
            return found[0].info.run_id

        from mlflow.entities import Param

        tags = {
            _KEY_TAG: origin["training_key"],
            "ringpass.data_hash": origin["data_hash"],
            "mlflow.source.git.commit": origin["git_commit"],
            "mlflow.source.name": "ringpass",
            "dvc.experiment": os.environ.get("DVC_EXP_NAME"),
        }
        fold = f"fold {origin['fold']}" if origin["folds"] > 1 else None
        seed = f"seed {card['training']['seed']}" if card["training"]["seed"] else None
        name = " ".join(filter(None, [origin["experiment"], seed, fold, tags["dvc.experiment"]]))
        tags = {tag: value for tag, value in tags.items() if value}
        run_id = self._client.create_run(self._experiment, tags=tags, run_name=name).info.run_id
        shown = {key: origin[key] for key in _SHOWN}
        settings = _flatten({**card["detector"], **card["training"], "crop": card["crop"], **shown})
        self._client.log_batch(run_id, params=[Param(k, str(v)) for k, v in settings.items()])
        return run_id

    def mark_killed_runs(self) -> None:
        """A killed process cannot say so; the next one on its machine does."""
        for run in self._client.search_runs([self._experiment], "attributes.status = 'RUNNING'"):
            host, _, pid = run.data.tags.get(_PROCESS_TAG, "").rpartition(" ")
            if host == socket.gethostname() and not psutil.pid_exists(int(pid)):
                self._client.set_terminated(run.info.run_id, "KILLED")

    def _log_history(self, run_id: str, history: list[dict[str, float]]) -> None:
        logged = {point.step for point in self._client.get_metric_history(run_id, "val_auc")}
        rows = [row for row in history if row["step"] not in logged]
        names = sorted(history[0].keys() - {"step", "epoch"}, key=lambda k: (k != "val_auc", k))
        # MLflow's comparison opens on the first metric, so val_auc leads.
        self._log(run_id, [(name, row[name], int(row["step"])) for row in rows for name in names])

    def _log(self, run_id: str, points: list[tuple[str, float, int]]) -> None:
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        self._client.log_batch(
            run_id, [Metric(name, value, now, step) for name, value, step in points]
        )


def track_study(study: Study) -> int:
    """Mirror every evaluated experiment, and say how many there are."""
    tracker = Tracker(study)
    stages = [study.graph[name] for name in study.evaluations.values()]
    finished = list(filter(study.is_current, stages))
    for stage in finished:
        tracker.mirror(stage, study.output(stage.name))
        if tracker.failure:
            raise RingpassError("MLflow is not up to date, for the reason above")
    tracker.mark_killed_runs()
    return sum(stage.kind != "test" for stage in finished)


def _metric_names(levels: Mapping[str, Any], prefix: str) -> dict[str, float]:
    """`test_video_auc`, and `test_video_auc/<domain or subset>`."""
    named = {}
    for level, figures in levels.items():
        scopes = {"": figures["all"]}
        for scope, metrics in (*figures["domains"].items(), *figures["subsets"].items()):
            scopes["/" + _plain(scope)] = metrics
        for scope, metrics in scopes.items():
            for name in FIGURES:
                if metrics[name] is not None:
                    named[f"{prefix}_{level}_{name}{scope}"] = metrics[name]
    return named


def _plain(name: str) -> str:
    return re.sub(r"[^\w -]", "_", name)[:200]  # MLflow refuses + @ % =


def _flatten(value: Any, prefix: str = "") -> dict[str, Any]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = value[0] if len(value) == 1 else dict(enumerate(value))
    if not isinstance(value, dict):
        return {prefix.removesuffix("."): value}
    return {
        k: v for key, inner in value.items() for k, v in _flatten(inner, f"{prefix}{key}.").items()
    }
