"""From the bundles of two experiments to one that judges by both, for each fold."""

from collections import Counter

from ringpass.common.hashing import hash_value
from ringpass.common.progress import say
from ringpass.datasets.cache import Cache
from ringpass.datasets.domains import without_made_fakes
from ringpass.datasets.tables import read_table, write_table
from ringpass.models.bundle import save_bundle
from ringpass.models.card import Card, find_bundles
from ringpass.models.hardware import pick_device
from ringpass.pipeline.job import Job
from ringpass.training.ensembling import join_bundles, joint_splits
from ringpass.training.validation import card_fields, require_both_classes, validate


def run(job: Job) -> None:
    *members, data = job.inputs
    cache, found = Cache(data), list(map(find_bundles, members))
    folds = next(iter(found[0].values())).provenance["folds"]
    # The first seed's bundles come first.
    for fold, pairs in enumerate(zip(*(list(f.items())[:folds] for f in found), strict=True), 1):
        bundles, cards = map(list, zip(*pairs, strict=True))
        device = pick_device(cards[0].training["device"])
        files = joint_splits(cache, [read_table(bundle / "splits.parquet") for bundle in bundles])
        rows = without_made_fakes(cache.rows_by_split(files)["val"])
        require_both_classes(rows, "val")
        ensemble, settings = join_bundles(bundles, job.settings["combine"], cache, rows, device)
        row = {"epoch": 1, "step": 1, **validate(ensemble, cache, rows, calibrate=True)}
        say(f"validation AUC {row['val_auc']:.3f}")
        card = Card(
            crop=cache.info.crop,
            detector=settings,
            **card_fields(row),
            learned={},
            data={split: _most_files(cards, split) for split in ("train", "val")},
            training={key: cards[0].training[key] for key in ("seed", "device")},
            history=[row],
            provenance=job.provenance(fold, folds, hash_value([c.weights_hash for c in cards]))
            | {"training_key": hash_value(job.key, fold), "members": job.settings["of"]},
        )
        bundle = job.out if fold == 1 else job.out / f"fold-{fold}"
        write_table(files, bundle / "splits.parquet")
        save_bundle(bundle, ensemble, card)


def _most_files(cards: list[Card], split: str) -> dict[str, dict[str, int]]:
    """Members share a domain's files, so their counts are not added."""
    counts: dict[str, Counter[str]] = {}
    for card in cards:
        for domain, classes in card.data[split].items():
            counts[domain] = counts.get(domain, Counter(classes)) | Counter(classes)
    return {name: {"real": own["real"], "fake": own["fake"]} for name, own in counts.items()}
