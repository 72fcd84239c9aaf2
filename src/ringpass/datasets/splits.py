"""Splits that keep each group whole, and each class and domain in proportion."""

from collections import defaultdict

import pandas as pd

from ringpass.common.hashing import hash_value
from ringpass.datasets.families import join
from ringpass.datasets.labels import SPLITS


def merge_families(table: pd.DataFrame) -> pd.Series:
    """The `group` column, with groups that share a family joined within each given split."""
    first = table.groupby([table["split"].fillna(""), "family"])["group"].transform("first")
    return join(table["group"], pd.DataFrame({"a": table["group"], "b": first}))


def join_across_splits(table: pd.DataFrame) -> pd.Series:
    """The `group` column to deal afresh: `train/anna` and `test/anna` are one, as is a family."""
    return merge_families(table.assign(split="", group=without_split(table["group"])))


def without_split(groups: pd.Series) -> pd.Series:
    return groups.str.replace(f"^({'|'.join(SPLITS)})/", "", regex=True)


def complete_splits(table: pd.DataFrame, shares: dict[str, float], seed: int) -> pd.Series:
    """The `split` column, with any split that it lacks taken from `train`."""
    split = table["split"].fillna("train").astype(object)
    missing = {name: share for name, share in shares.items() if not (split == name).any()}
    validated = table["family"].isin(table["family"][split == "val"])
    # What a given `val` repeats stays in `train`, or it would leak into the test split.
    train = (split == "train") & ~table["group"].isin(table["group"][validated])
    split[train] = _deal(table[train], missing, seed)
    return split.astype(str)


def fold_splits(table: pd.DataFrame, folds: int, val_share: float, seed: int) -> list[pd.Series]:
    """One `split` column per fold. Each group is tested once; given splits are set aside."""
    table = table.assign(group=join_across_splits(table))
    order = [group for stratum in _strata(table, seed) for group in stratum]
    fold_of = table["group"].map({group: rank % folds for rank, group in enumerate(order)})
    splits = []
    for fold in range(folds):
        split = pd.Series("test", index=table.index, dtype=object)
        rest = fold_of != fold
        split[rest] = _deal(table[rest], {"val": val_share}, seed + fold + 1)
        splits.append(split.astype(str))
    return splits


def _deal(table: pd.DataFrame, shares: dict[str, float], seed: int) -> pd.Series:
    """Give each split its share of every stratum's groups, and `train` the rest."""
    split_of: dict[str, str] = {}
    for groups in _strata(table, seed):
        least = 1 if len(groups) > len(shares) else 0
        for name, count in [(n, max(least, round(s * len(groups)))) for n, s in shares.items()]:
            count = min(count, len(groups) - 1)
            split_of |= dict.fromkeys(groups[:count], name)
            groups = groups[count:]
    return table["group"].map(lambda group: split_of.get(group, "train")).astype(object)


def _strata(table: pd.DataFrame, seed: int) -> list[list[str]]:
    """Groups that hold the same classes and domains, shuffled by hash: adding one moves few."""
    holds = defaultdict(set)
    for group, label, domain in table[["group", "label", "domain"]].itertuples(index=False):
        holds[group].add((label, domain))
    exact = defaultdict(list)
    for group, kinds in holds.items():
        exact[tuple(sorted(kinds))].append(group)
    strata: dict[tuple[tuple[int, str], ...], list[str]] = defaultdict(list)
    for pairs, groups in exact.items():
        # Too few to reach every split: pool them with others of the same classes.
        pooled = tuple(sorted({(label, "") for label, _ in pairs}))
        strata[pairs if len(groups) >= len(SPLITS) else pooled] += groups
    return [
        sorted(strata[key], key=lambda group: hash_value(seed, group)) for key in sorted(strata)
    ]
