"""From the scores of crops to those of files. Whole pictures and their tiles are all track 0."""

import pandas as pd

LEAST_TRACK_SHARE = 0.1  # of the crops of the file's longest track
BRIEF_TRACK = 4  # crops; beside a longer one, a single crop is a glimpse whatever its share


def track_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """A row per `path` and `track`: its `crops`, their mean `p_fake`, and whether it `counts` and
    `decides`. The most suspicious decides, but a glimpse does not count: it is often no face, and
    a frame or two is too noisy to outvote a whole clip."""
    how = {"p_fake": ("p_fake", "mean"), "crops": ("p_fake", "size")}
    tracks = scores.groupby(["path", "track"], sort=False).agg(**how).reset_index()
    crops, longest = tracks["crops"], tracks.groupby("path")["crops"].transform("max")
    counts = (crops >= LEAST_TRACK_SHARE * longest) & ((crops > 1) | (longest <= BRIEF_TRACK))
    highest = tracks[counts].groupby("path")["p_fake"].idxmax()
    return tracks.assign(counts=counts, decides=tracks.index.isin(highest))


def deciding_crops(scores: pd.DataFrame) -> pd.DataFrame:
    tracks = track_scores(scores)
    return scores.merge(tracks.loc[tracks["decides"], ["path", "track"]])


def file_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """One row per file, with the mean over the crops of its deciding track."""
    means = {"p_fake": "mean", "logit": "mean", "norm": "mean"}
    how = {name: means.get(name, "first") for name in scores.columns.drop("path")}
    return deciding_crops(scores).groupby("path", sort=False).agg(how).reset_index()
