"""From a cache to a model bundle, or to one for each seed and fold."""

import subprocess
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from ringpass.common.errors import RingpassError
from ringpass.common.files import link_or_copy
from ringpass.common.hashing import hash_value
from ringpass.common.progress import say
from ringpass.common.settings import pick, suggest
from ringpass.datasets.cache import Cache
from ringpass.datasets.domains import against_reals, in_domain
from ringpass.datasets.labels import CLASS_NAMES, UNUSED
from ringpass.datasets.splits import fold_splits
from ringpass.datasets.tables import write_table
from ringpass.models.bundle import save_bundle
from ringpass.models.card import CARD, WEIGHTS, Card, find_bundles
from ringpass.models.detector import resolve_detector
from ringpass.models.settings import Calibration, DetectorSettings
from ringpass.pipeline.job import Job
from ringpass.pipeline.tracking import Tracker
from ringpass.scoring.metrics import FIGURES
from ringpass.training.loop import train
from ringpass.training.settings import TrainSettings


def run(job: Job) -> None:
    cache, given = Cache(job.inputs[0]), job.settings
    splits = [cache.files["split"]]
    if given["folds"] > 1:
        splits = fold_splits(cache.files, given["folds"], given["val_share"], given["split_seed"])
    chosen = _in_domains(cache.files, given["domains"])
    folds = [
        cache.files[["path", "content"]].assign(
            split=split.where(chosen | (split == "test"), UNUSED)
        )
        for split in splits
    ]
    data_hashes = []
    for files in folds:
        rows = cache.rows_by_split(files)
        _check_split(rows, given["domains"])
        data_hashes.append(_data_hash(cache, rows))

    previous = find_bundles(job.previous) if job.previous else {}
    trained = {card.provenance["training_key"]: bundle for bundle, card in previous.items()}
    for seed, (fold, files) in product(given["seed"], enumerate(folds, 1)):
        bundle = job.out if seed == given["seed"][0] else job.out / f"seed-{seed}"
        bundle = bundle if fold == 1 else bundle / f"fold-{fold}"
        if (bundle / CARD).exists():  # finished before the run was killed
            continue
        origin = _provenance(job, seed, fold, data_hashes[fold - 1])
        write_table(files, bundle / "splits.parquet")
        if same := trained.get(origin["training_key"]):
            say(f"seed {seed}, fold {fold} is trained already")
            for name in (WEIGHTS, CARD):
                link_or_copy(same / name, bundle / name)
        else:
            _train_one(
                job, cache, files, pick(TrainSettings, given | {"seed": seed}), origin, bundle
            )


def _train_one(
    job: Job,
    cache: Cache,
    files: pd.DataFrame,
    settings: TrainSettings,
    origin: dict[str, Any],
    bundle: Path,
) -> None:
    architecture = resolve_detector(pick(DetectorSettings, job.settings))
    description: dict[str, Any] = {
        "crop": cache.info.crop.model_dump(),
        "detector": architecture.model_dump(),
        "training": settings.model_dump(),
        "provenance": origin,
    }
    rows, checkpoint = (
        cache.rows_by_split(files),
        job.work / f"{origin['training_key']}.safetensors",
    )
    with Tracker(job.study).training(description) as log_history:
        trained = train(
            cache, rows["train"], rows["val"], architecture, settings, checkpoint, log_history
        )
        description["provenance"] |= trained.hardware
        card = Card(
            **description,
            calibration=pick(Calibration, trained.kept),
            threshold=trained.kept["threshold"],
            validation={name: trained.kept[f"val_{name}"] for name in FIGURES},
            data={split: _count_files(rows[split]) for split in ("train", "val")},
            epoch=trained.epoch,
            learned=trained.detector.head.learned_values(),
            history=trained.history,
        )
        save_bundle(bundle, trained.detector, card)
    checkpoint.unlink(missing_ok=True)


def _count_files(rows: pd.DataFrame) -> dict[str, dict[str, int]]:
    return {
        domain: {name: int((own["label"] == n).sum()) for n, name in enumerate(CLASS_NAMES)}
        for domain, own in rows.drop_duplicates("path").groupby("domain")
    }


def _in_domains(files: pd.DataFrame, domains: list[str]) -> pd.Series:
    """Those domains' files, with the reals that their fakes are set against."""
    chosen = pd.Series(not domains, files.index)
    for name in domains:
        own = in_domain(files, name)
        if not own.any():
            known = suggest(name, sorted(files["domain"].unique()))
            raise RingpassError(f"domains: the data has no {name!r}; {known}")
        chosen[against_reals(files, own).index] = True
    return chosen


def _check_split(rows: dict[str, pd.DataFrame], domains: list[str]) -> None:
    for domain in domains:
        if not in_domain(rows["train"], domain).any():
            raise RingpassError(f"domains: the data has no training crops of {domain!r}")
    for split in ("train", "val"):
        for label, name in enumerate(CLASS_NAMES):
            if not (rows[split]["label"] == label).any():
                raise RingpassError(
                    f"the {split} split has no {name} crops. Each class needs usable files in "
                    "three groups or more; if its subfolders are generators rather than sources, "
                    "give the dataset `layout: class-then-domain`, and if its files only look "
                    "like near copies, `near_copies: false`"
                )
    if rows["test"].empty:
        raise RingpassError("the test split has no crops: add files, or use fewer folds")


def _data_hash(cache: Cache, rows: dict[str, pd.DataFrame]) -> str:
    """Of the training and validation crops alone, so that new test files retrain nothing."""
    columns = ["path", "content", "label", "frame"]
    used = [rows[split][columns].to_dict("list") for split in ("train", "val")]
    return hash_value(cache.info.recipe, used)


def _provenance(job: Job, seed: int, fold: int, data_hash: str) -> dict[str, Any]:
    git = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    commit = subprocess.run(git, cwd=job.study.root, capture_output=True, text=True, check=False)
    return {
        "experiment": job.stage.item,
        "fold": fold,
        "folds": job.settings["folds"],
        # Of this seed alone, so that adding another does not train it again.
        "training_key": hash_value(
            job.stage.name, job.settings | {"seed": seed}, job.code, data_hash, fold
        ),
        "git_commit": commit.stdout.strip() or None,
        "data": job.settings["data"],
        "dataset": job.study.graph[job.study.nearest(job.stage.name, "index")].item,
        "domains": job.settings["domains"],
        "data_hash": data_hash,
        "upstream": job.upstream_settings("index", "synthesize"),
    }
