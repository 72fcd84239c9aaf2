"""From a cache to a model bundle, or to one for each seed and fold."""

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
from ringpass.datasets.domains import against_reals, in_domain, without_made_fakes
from ringpass.datasets.labels import CLASS_NAMES, REAL, UNUSED, is_synthetic, real_of
from ringpass.datasets.splits import fold_splits
from ringpass.datasets.tables import write_table
from ringpass.models.bundle import save_bundle
from ringpass.models.card import CARD, WEIGHTS, Card, find_bundles
from ringpass.models.detector import is_fitted, resolve_detector
from ringpass.models.settings import DetectorSettings
from ringpass.pipeline.job import Job
from ringpass.pipeline.tracking import Tracker
from ringpass.training.checkpoint import remove_checkpoint
from ringpass.training.distributed import train_together
from ringpass.training.loop import train
from ringpass.training.settings import TrainSettings
from ringpass.training.validation import card_fields, require_both_classes


def run(job: Job) -> None:
    cache, given = Cache(job.inputs[0]), job.settings
    splits = [cache.files["split"]]
    if given["folds"] > 1:
        # Synthetic fakes follow their reals, so that all experiments on a dataset share its folds.
        natural = cache.files[~cache.files["path"].map(is_synthetic)].set_index("path")
        dealt = fold_splits(natural, given["folds"], given["val_share"], given["split_seed"])
        splits = [cache.files["path"].map(real_of).map(split) for split in dealt]
    chosen = _in_domains(cache.files, given["domains"])
    folds = [
        cache.files[["path", "content"]].assign(
            split=split.where(chosen | (split == "test"), UNUSED)
        )
        for split in splits
    ]
    data_hashes = []
    for files in folds:
        rows = _rows(cache, files)
        _check_split(rows, given["domains"])
        data_hashes.append(_data_hash(cache, rows))

    previous = find_bundles(job.previous) if job.previous else {}
    trained = {card.provenance["training_key"]: bundle for bundle, card in previous.items()}
    for seed, (fold, files) in product(given["seed"], enumerate(folds, 1)):
        bundle = job.out if seed == given["seed"][0] else job.out / f"seed-{seed}"
        bundle = bundle if fold == 1 else bundle / f"fold-{fold}"
        if all((bundle / name).exists() for name in (WEIGHTS, CARD)):
            continue  # finished before the run was killed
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
    rows, checkpoint = _rows(cache, files), job.work / f"{origin['training_key']}.checkpoint"
    fit = train_together if settings.processes > 1 and not is_fitted(architecture) else train
    with Tracker(job.study).training(description) as log_history:
        trained = fit(
            cache, rows["train"], rows["val"], architecture, settings, checkpoint, log_history
        )
        description["provenance"] |= trained.hardware
        card = Card(
            **description,
            **card_fields(trained.kept),
            data={split: _count_files(rows[split]) for split in ("train", "val")},
            learned=trained.detector.head.learned_values(),
            history=trained.history,
        )
        save_bundle(bundle, trained.detector, card)
    remove_checkpoint(checkpoint)


def _rows(cache: Cache, files: pd.DataFrame) -> dict[str, pd.DataFrame]:
    rows = cache.rows_by_split(files)
    return rows | {"val": without_made_fakes(rows["val"])}


def _count_files(rows: pd.DataFrame) -> dict[str, dict[str, int]]:
    return {
        domain: {name: int((own["label"] == n).sum()) for n, name in enumerate(CLASS_NAMES)}
        for domain, own in rows.drop_duplicates("path").groupby("domain")
    }


def _in_domains(files: pd.DataFrame, domains: list[str]) -> pd.Series:
    """Those domains' files, with the reals that their fakes are set against.

    A method's made fakes are those of the chosen reals. If only methods are named, all reals count.
    """
    made = files["path"].map(is_synthetic)
    chosen, methods = pd.Series(not domains, files.index), pd.Series(False, files.index)
    for name in domains:
        own = in_domain(files, name)
        if not own.any():
            known = suggest(name, sorted(files["domain"].unique()))
            raise RingpassError(f"domains: the data has no {name!r}; {known}")
        methods |= own & made
        chosen[against_reals(files[~made], own[~made]).index] = True
    if not chosen.any():
        chosen = files["label"] == REAL
    return chosen | (methods & files["path"].map(real_of).isin(files["path"][chosen]))


def _check_split(rows: dict[str, pd.DataFrame], domains: list[str]) -> None:
    for domain in domains:
        if not in_domain(rows["train"], domain).any():
            raise RingpassError(f"domains: the data has no training crops of {domain!r}")
    for split in ("train", "val"):
        require_both_classes(rows[split], split)
    if rows["test"].empty:
        raise RingpassError("the test split has no crops: add files, or use fewer folds")


def _data_hash(cache: Cache, rows: dict[str, pd.DataFrame]) -> str:
    """Of the training and validation crops alone, so that new test files retrain nothing."""
    columns = ["path", "content", "label", "frame"]
    used = [rows[split][columns].to_dict("list") for split in ("train", "val")]
    return hash_value(cache.info.recipe, used)


def _provenance(job: Job, seed: int, fold: int, data_hash: str) -> dict[str, Any]:
    # Of this seed alone, so that adding another does not train it again.
    key = hash_value(job.stage.name, job.settings | {"seed": seed}, job.code, data_hash, fold)
    origin = job.provenance(fold, job.settings["folds"], data_hash)
    return origin | {"training_key": key, "domains": job.settings["domains"]}
