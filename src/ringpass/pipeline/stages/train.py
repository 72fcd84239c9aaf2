"""From a cache to a model bundle, or to one for each fold."""

import subprocess
from typing import Any

import pandas as pd

from ringpass.common.errors import RingpassError
from ringpass.common.hashing import hash_value
from ringpass.common.settings import pick
from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import CLASS_NAMES
from ringpass.datasets.splits import fold_splits
from ringpass.datasets.tables import write_table
from ringpass.models.bundle import save_bundle
from ringpass.models.card import CARD, Card, fold_bundle
from ringpass.models.detector import resolve_detector
from ringpass.models.settings import DetectorSettings
from ringpass.pipeline.job import Job
from ringpass.pipeline.tracking import Tracker
from ringpass.training.loop import train
from ringpass.training.settings import TrainSettings


def run(job: Job) -> None:
    cache, tracker, given = Cache(job.inputs[0]), Tracker(job.study), job.settings
    architecture = resolve_detector(pick(DetectorSettings, given))
    settings = pick(TrainSettings, given)
    splits = [cache.files["split"]]
    if given["folds"] > 1:
        splits = fold_splits(cache.files, given["folds"], given["val_share"], given["split_seed"])
    folds = [cache.files[["path"]].assign(split=split) for split in splits]
    for files in folds:
        _check_split(cache.rows_by_split(files))

    for fold, files in enumerate(folds):
        bundle = fold_bundle(job.out, fold)
        if (bundle / CARD).exists():  # finished before the run was killed
            continue
        description: dict[str, Any] = {
            "crop": cache.info.crop.model_dump(),
            "detector": architecture.model_dump(),
            "training": settings.model_dump(),
            "provenance": _provenance(job, fold, len(folds)),
        }
        rows, checkpoint = cache.rows_by_split(files), job.work / f"fold-{fold + 1}.safetensors"
        with tracker.training(description) as log_history:
            trained = train(
                cache, rows["train"], rows["val"], architecture, settings, checkpoint, log_history
            )
            description["provenance"] |= trained.hardware
            card = Card(
                **description,
                threshold=trained.threshold,
                epoch=trained.epoch,
                learned=trained.detector.head.learned_values(),
                history=trained.history,
            )
            write_table(files, bundle / "splits.parquet")
            save_bundle(bundle, trained.detector, card)


def _check_split(rows: dict[str, pd.DataFrame]) -> None:
    for split in ("train", "val"):
        for label, name in enumerate(CLASS_NAMES):
            if not (rows[split]["label"] == label).any():
                raise RingpassError(
                    f"the {split} split has no {name} crops. Each class needs usable files in "
                    "three groups or more; if its subfolders are generators rather than sources, "
                    "give the dataset `layout: class-then-domain`"
                )
    if rows["test"].empty:
        raise RingpassError("the test split has no crops: add files, or use fewer folds")


def _provenance(job: Job, fold: int, folds: int) -> dict[str, Any]:
    git = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    commit = subprocess.run(git, cwd=job.study.root, capture_output=True, text=True, check=False)
    return {
        "experiment": job.stage.item,
        "fold": fold + 1,
        "folds": folds,
        "training_key": hash_value(job.key, fold),
        "git_commit": commit.stdout.strip() or None,
        "data": job.settings["data"],
        "data_hash": job.input_hash,
        "upstream": job.upstream_settings("index", "synthesize"),
    }
