"""A family is the files that show one thing: copies, near copies, a real and its fakes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ringpass.datasets.survey import Survey
from ringpass.media.fingerprint import LENGTH, fingerprint

FINGERPRINTS = "fingerprints"
NEAR = 0.25  # between unit fingerprints. Unrelated ones are about 1.4 apart, aligned faces 0.5.
_BLOCK, _ORDERS, _BITS = 512, 24, 32


def take_fingerprints(survey: Survey, files: pd.DataFrame) -> pd.DataFrame:
    return survey(FINGERPRINTS, files, lambda path: {"fingerprint": fingerprint(path)})


def find_families(files: pd.DataFrame, fingerprints: pd.DataFrame | None) -> pd.Series:
    """For each file, the least `content` in its family. `source` is the path of a fake's real."""
    source = files["source"].map(files.drop_duplicates("path").set_index("path")["content"])
    links = [pd.DataFrame({"a": files["content"], "b": source}).dropna()]
    if fingerprints is not None:
        links.append(near_copies(fingerprints))
    return join(files["content"], pd.concat(links))


def join(names: pd.Series, links: pd.DataFrame) -> pd.Series:
    """For each name, the least name that a chain of links, from `a` to `b`, leads to."""
    codes, known = pd.factorize(pd.concat([names, links["a"], links["b"]]), sort=True)
    own, a, b = np.split(codes, [len(names), len(names) + len(links)])
    edges = coo_array((np.ones(len(links), bool), (a, b)), shape=(len(known),) * 2)
    return pd.Series(known[_roots(edges)[own]], index=names.index)


def near_copies(fingerprints: pd.DataFrame) -> pd.DataFrame:
    """Enough links between contents to connect all that look alike."""
    table = fingerprints.reindex(columns=["content", "fingerprint"]).dropna()
    vectors = np.frombuffer(b"".join(table["fingerprint"]), np.int8).reshape(-1, LENGTH)
    root = np.arange(len(table))
    for order in _orders(vectors):
        nearest = np.arange(len(table))
        for start in range(0, len(order), _BLOCK):
            block = order[start : start + _BLOCK]
            own = vectors[block].astype(np.float32)
            own /= np.linalg.norm(own, axis=1, keepdims=True)
            alike = own @ own.T >= 1 - NEAR**2 / 2
            if np.count_nonzero(alike) > len(block):
                nearest[block] = block[_roots(coo_array(alike))]
        edges = coo_array((np.ones(len(root), bool), (root, root[nearest])), shape=(len(root),) * 2)
        root = _roots(edges)[root]
    contents = table["content"].to_numpy()
    return pd.DataFrame({"a": contents, "b": contents[root]}, dtype=str)


def _orders(vectors: NDArray[np.int8]) -> Iterator[NDArray[np.intp]]:
    """Sorted by their side of random planes, near vectors mostly fall in one block. Comparing
    within blocks, in many such orders, takes linear time where all pairs would take quadratic."""
    rng = np.random.default_rng(0)
    for _ in range(_ORDERS if len(vectors) > _BLOCK else min(1, len(vectors))):
        planes = rng.standard_normal((LENGTH, _BITS), np.float32)
        parts = np.array_split(vectors, 1 + len(vectors) // 2**14)
        sides = np.concatenate([np.packbits(part @ planes > 0, axis=1) for part in parts])
        yield np.argsort(sides.view(">u4")[:, 0], kind="stable")


def _roots(edges: Any) -> NDArray[np.intp]:
    """The first node of each node's component."""
    component = connected_components(edges, directed=False)[1]
    return np.unique(component, return_index=True)[1][component]
