"""What must hold of any dataset. Hypothesis draws the same examples on every run."""

from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import texture_folder

from ringpass.common.hashing import hash_value, seed_from
from ringpass.datasets import packing
from ringpass.datasets.cache import CacheInfo
from ringpass.datasets.crops import NO_FACE, Crops
from ringpass.datasets.manifest import build_manifest
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.splits import fold_splits
from ringpass.pipeline.new_study import create_study
from ringpass.pipeline.study import Study

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)
paths = st.builds(
    "{}/{}{}{}".format,
    st.sampled_from(["real", "fake"]),
    st.sampled_from(["", "anna/", "bo b/", "çé/", "4/"]),
    st.text("ab1_ é", min_size=1, max_size=3),
    st.sampled_from([".png", ".JPG", ".mp4", ".doc"]),
)
contents = st.integers(0, 60).map(hash_value)  # few enough that some files are copies
listings = st.dictionaries(paths, contents, min_size=5, max_size=60).map(
    lambda drawn: dict(sorted(({"real/0.png": hash_value("a")} | drawn).items()))
)


@seeded
@given(listings)
def test_every_file_is_in_the_manifest_under_its_label_or_left_out_with_a_reason(listing):
    manifest, left_out = build_manifest(listing, IndexSettings())
    assert sorted([*manifest["path"], *left_out["path"]]) == list(listing)
    assert all(left_out["reason"])
    assert (manifest["label"] == manifest["path"].str.startswith("fake/")).all()
    assert list(manifest["content"]) == [listing[path] for path in manifest["path"]]


@seeded
@given(listings, st.integers(0, 99), st.randoms())
def test_splits_part_no_group_or_copy_whatever_the_order_of_the_files(listing, seed, random):
    def dealt(files):
        return build_manifest(dict(files), IndexSettings(split_seed=seed))[0].set_index("path")

    manifest, shuffled = dealt(listing), dealt(random.sample(list(listing.items()), len(listing)))
    for together in ("group", "content"):
        assert (manifest.groupby(together)["split"].nunique() == 1).all()
    assert manifest["split"].to_dict() == shuffled["split"].to_dict()
    assert set(manifest["label"][manifest["split"] == "train"]) == set(manifest["label"])


@seeded
@given(listings, st.integers(2, 5), st.integers(0, 99))
def test_folds_test_each_file_once_and_part_no_group_or_copy(listing, folds, seed):
    manifest, _ = build_manifest(listing, IndexSettings())
    splits = fold_splits(manifest, folds, 0.2, seed)
    assert (sum(split == "test" for split in splits) == 1).all()
    for split in splits:
        for together in ("group", "content"):
            assert (split.groupby(manifest[together]).nunique() == 1).all()


def crops_of(content):
    rng = np.random.default_rng(seed_from(content))
    arrays = list(rng.integers(0, 256, (rng.integers(0, 4), 2, 2, 3), np.uint8))
    rows = [{"frame": n, "track": 0, "main": True} for n in range(len(arrays))]
    return Crops(arrays, rows) if arrays else Crops(status=NO_FACE)


@seeded
@given(listings, listings, st.integers(1, 9), st.integers(1, 3))
def test_a_store_holds_what_was_put_in_and_its_bytes_owe_nothing_to_its_past(old, new, span, parts):
    crop = {"name": "images", "frames": 1}
    info, made = CacheInfo(recipe="", dtype="uint8", shape=(2, 2, 3), crop=crop), []

    def pack(folder, listing, **options):
        files = build_manifest(listing, IndexSettings())[0]
        made.clear()
        return packing.pack(
            folder, files, info, lambda todo, _: made.extend(todo) or map(crops_of, todo), **options
        )

    with TemporaryDirectory() as root, patch.object(packing, "SHARD_BYTES", 12 * span):
        fresh, before = pack(Path(root, "fresh"), new), pack(Path(root, "before"), old)
        folders, redone = tuple(Path(root, str(n)) for n in range(parts)), []
        for number, folder in enumerate(folders, 1):
            pack(folder, new, previous=before.folder, share=packing.Share(number, parts))
            redone += made
        grown = pack(Path(root, "grown"), new, share=packing.Share(others=folders))

        assert made == []
        assert sorted(redone) == sorted(set(fresh.files["content"]) - set(before.files["content"]))
        ours, theirs = (
            {p.name: p.read_bytes() for p in c.folder.iterdir()} for c in (grown, fresh)
        )
        assert ours == theirs
        for content in fresh.files["content"]:
            np.testing.assert_array_equal(grown[content].arrays, crops_of(content).arrays)


# A setting, values that it does not have, and the stages whose own recipe it is part of.
CHANGES = [
    ("datasets.source.split_seed", st.integers(1, 99), {"index@source"}),
    ("images.pixels.size", st.integers(96, 255), {"images@pixels"}),
    ("synthesis.mixed.fit_steps", st.integers(1, 99), {"synthesize@mixed"}),
    (
        "spectra.filtered.representation.cutoff",
        st.integers(0, 39),
        {"spectra@filtered", "train@bihpf"},
    ),
    ("experiments.bihpf.learning_rate", st.floats(0.01, 1), {"train@bihpf"}),
    ("train.seed", st.integers(1, 99), {"train@bihpf", "train@robust"}),
    ("evaluation.matched_files", st.integers(2, 99), {"evaluate@bihpf", "evaluate@robust"}),
    ("train.weight_decay", st.just(0.0), set()),  # its default, spelled out
]


@pytest.fixture(scope="module")
def roots(tmp_path_factory):
    """One study in two places."""
    folders = [tmp_path_factory.mktemp(name) for name in ("here", "there")]
    for folder in folders:
        create_study(folder, "images", texture_folder(folder / "data", 2))
    return folders


@seeded
@given(st.lists(st.sampled_from(CHANGES), unique_by=lambda change: change[0]), st.data())
def test_a_stages_key_follows_its_own_settings_and_nothing_else(roots, changes, data):
    overrides = {}
    for key, values, _ in changes:
        *sections, name = key.split(".")
        level = overrides
        for section in sections:
            level = level.setdefault(section, {})
        level[name] = data.draw(values)
    plain, changed = Study(roots[0]), Study(roots[1], overrides)
    moved = {name for name, own in plain.graph.items() if plain.recipe(own) != changed.recipe(own)}
    assert moved - {"report"} == {name for *_, stages in changes for name in stages}
