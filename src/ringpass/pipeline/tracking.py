"""Mirroring trained models into MLflow, one run each. The files remain the record."""

import logging
import os
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from filelock import FileLock

from ringpass.common.errors import RingpassError
from ringpass.common.files import read_json, replacing
from ringpass.common.process import importing
from ringpass.common.progress import say
from ringpass.common.signals import Stopped
from ringpass.models.card import CARD, find_bundles
from ringpass.pipeline import outbox
from ringpass.pipeline.graph import Stage
from ringpass.pipeline.run_values import flatten, run_figures
from ringpass.pipeline.served import save_mlflow_model
from ringpass.pipeline.study import Study

_PROCESS_TAG, _KEY_TAG = "ringpass.process", "ringpass.training_key"
_WEIGHTS_TAG = "ringpass.weights_hash"  # of the model that is logged
_DEFAULTS = {
    "DISABLE_TELEMETRY": "true",
    "HTTP_REQUEST_MAX_RETRIES": "1",
    "HTTP_REQUEST_TIMEOUT": "20",
    "SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}
_SHOWN = ("experiment", "data", "domains", "fold", "folds", "upstream")  # of the provenance


class Tracker:
    def __init__(self, study: Study, even_in_a_job: bool = False) -> None:
        self.study = study
        self.server = os.environ.get("MLFLOW_TRACKING_URI")
        self.closed = not (even_in_a_job or outbox.is_open())

    @contextmanager
    def training(self, description: Mapping[str, Any]) -> Iterator[Any]:
        """Yield a function that takes the history so far. `description` is part of a card."""
        run_id, status = self._attempt(self._begin, description), "FAILED"
        try:
            yield partial(self._attempt, self._log_history, run_id)
            status = "FINISHED"
        except (KeyboardInterrupt, Stopped):
            status = "KILLED"
            raise
        finally:
            self._attempt(lambda: self._client.set_terminated(run_id, status))

    def mirror(self, stage: Stage, evaluation: Path) -> None:
        """Bring the runs of an evaluated experiment in line with its files, now or later."""
        with self._outbox_lock():
            outbox.put(self.study, stage, evaluation)
        self.deliver()

    def deliver(self) -> None:
        with self._outbox_lock():
            for entry in outbox.waiting(self.study):
                self._attempt(self._deliver_or_pass, entry)

    def _attempt(self, action: Callable[..., Any], *arguments: Any) -> Any:
        """After one failure no more is tried, since each try may wait for a timeout."""
        try:
            return None if self.closed else action(*arguments)
        except Exception as error:  # whatever ails a store or a server must cost no result
            cause = _cause(error)
            say(f"MLflow cannot be written to ({cause}); the next run or `ringpass track` will")
            self.closed = True
            return None

    def _begin(self, description: Mapping[str, Any]) -> str:
        run_id = self._run(description, os.environ.get("DVC_EXP_NAME"))
        self._client.set_tag(run_id, _PROCESS_TAG, f"{socket.gethostname()} {os.getpid()}")
        self._client.update_run(run_id, status="RUNNING")
        return run_id

    def _deliver_or_pass(self, entry: Path) -> None:
        experiment = self._experiment
        try:
            self._deliver(entry)
        except Exception as error:  # one entry must not hold up the rest
            self._client.get_experiment(experiment)  # fails too, if the store is to blame
            say(f"MLflow did not take {entry} ({_cause(error)}); it waits until you delete it")

    def _deliver(self, entry: Path) -> None:
        evaluation, note = entry / outbox.EVALUATION, read_json(entry / outbox.NOTE)
        whole = read_json(evaluation / "metrics.json")
        for bundle, card in find_bundles(entry / outbox.MODELS).items():
            run_id = self._run(card.model_dump(), note["dvc_name"])
            self._log_history(run_id, card.history)
            figures = run_figures(whole, card, note["test"])
            self._log(run_id, [(name, value, 0) for name, value in figures.items()])
            self._client.log_artifact(run_id, str(bundle / CARD))
            for path in sorted(evaluation.iterdir()):
                self._client.log_artifact(run_id, str(path), note["test"])
            run = self._client.get_run(run_id)
            if run.data.tags.get(_WEIGHTS_TAG) != card.weights_hash:
                self._log_model(run_id, bundle, entry)
                self._client.set_tag(run_id, _WEIGHTS_TAG, card.weights_hash)
            if run.info.status != "FINISHED":
                self._client.set_terminated(run_id)
        outbox.remove(entry)

    def _log_model(self, run_id: str, bundle: Path, entry: Path) -> None:
        from mlflow.entities import LoggedModelOutput

        model_id = self._client.create_logged_model(self._experiment, "model", run_id).model_id
        with TemporaryDirectory(dir=entry) as scratch:
            self._client.log_model_artifacts(
                model_id, str(save_mlflow_model(bundle, Path(scratch)))
            )
        self._client.finalize_logged_model(model_id, "READY")
        self._client.log_outputs(run_id, [LoggedModelOutput(model_id, 0)])

    @cached_property
    def _client(self) -> Any:
        for name, value in _DEFAULTS.items():
            os.environ.setdefault(f"MLFLOW_{name}", value)
        with importing():
            from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.WARNING)
        store = self.study.home / "mlflow.db"
        with self._lock():
            if not self.server and not store.exists():
                with replacing(store) as new:  # killed halfway, its tables would never open
                    MlflowClient(f"sqlite:///{new}").search_experiments()
            return MlflowClient(self.server or f"sqlite:///{store}")

    def _outbox_lock(self) -> FileLock:
        return FileLock(outbox.outbox_of(self.study) / "lock")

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

    def _run(self, card: Mapping[str, Any], dvc_name: str | None) -> str:
        """Found by its training key, so that a resumed or repeated run adds none."""
        self.mark_killed_runs()
        origin = card["provenance"]
        same_key = f"tags.`{_KEY_TAG}` = '{origin['training_key']}'"
        found = self._client.search_runs([self._experiment], same_key, max_results=1)
        run = found[0] if found else self._new_run(card, dvc_name)
        if not run.data.params:
            from mlflow.entities import Param

            shown = {key: origin[key] for key in _SHOWN}
            settings = {**card["detector"], **card["training"], "crop": card["crop"], **shown}
            params = [Param(key, str(value)) for key, value in flatten(settings).items()]
            self._client.log_batch(run.info.run_id, params=params)
        return run.info.run_id

    def _new_run(self, card: Mapping[str, Any], dvc_name: str | None) -> Any:
        origin = card["provenance"]
        tags = {
            _KEY_TAG: origin["training_key"],
            "ringpass.data_hash": origin["data_hash"],
            "mlflow.source.git.commit": origin["git_commit"],
            "mlflow.source.name": "ringpass",
            "dvc.experiment": dvc_name,
        }
        fold = f"fold {origin['fold']}" if origin["folds"] > 1 else None
        seed = f"seed {card['training']['seed']}" if card["training"]["seed"] else None
        name = " ".join(filter(None, [origin["experiment"], seed, fold, tags["dvc.experiment"]]))
        tags = {tag: value for tag, value in tags.items() if value}
        return self._client.create_run(self._experiment, tags=tags, run_name=name)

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


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[:300]


def track_study(study: Study) -> int:
    """Mirror every evaluated experiment, and say how many there are."""
    tracker = Tracker(study, even_in_a_job=True)
    stages = [study.graph[name] for name in study.evaluations.values()]
    finished = list(filter(study.is_current, stages))
    tracker.deliver()
    for stage in finished:
        tracker.mirror(stage, study.output(stage.name))
    if tracker.closed or not outbox.is_empty(study):
        raise RingpassError("MLflow is not up to date, for the reason above")
    tracker.mark_killed_runs()
    return sum(stage.kind != "test" for stage in finished)
