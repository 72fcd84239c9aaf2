"""Which test files a model has, in effect, already seen."""

import pandas as pd

from ringpass.datasets.families import join, near_copies


def in_families_of(files: pd.DataFrame, learned: pd.Series) -> pd.Series:
    """Within one dataset. `learned` has the contents of the training and validation files."""
    return files["family"].isin(files["family"][files["content"].isin(learned)])


def look_like(files: pd.DataFrame, learned: pd.Series, fingerprints: pd.DataFrame) -> pd.Series:
    """Across two datasets, whose families were found apart."""
    contents = pd.concat([files["content"], learned], ignore_index=True)
    roots = join(contents, near_copies(fingerprints[fingerprints["content"].isin(contents)]))
    return roots[: len(files)].isin(roots[len(files) :]).set_axis(files.index)
