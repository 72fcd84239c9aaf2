"""Platt's scaling: from a network's logit to the chance of a fake, were both classes as common."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from ringpass.models.settings import Calibration
from ringpass.scoring.files import deciding_crops

_SLOPES = (0.01, 100)  # per standard deviation of the logits; above 0, so that the order stays


def calibrated(scores: pd.DataFrame, calibration: Calibration) -> pd.DataFrame:
    """The crops' scores, with `p_fake`."""
    return scores.assign(p_fake=expit(calibration.slope * scores["logit"] + calibration.intercept))


def fit_calibration(scores: pd.DataFrame) -> Calibration:
    """It acts on each crop, but is fitted so that the means over whole files come out right."""
    crops = deciding_crops(calibrated(scores, Calibration()))
    file, logits = pd.factorize(crops["path"])[0], crops["logit"].to_numpy()
    sizes = np.bincount(file)
    fake = np.bincount(file, crops["label"]) > 0
    in_class = np.where(fake, fake.sum(), (~fake).sum())
    # Targets short of 0 and 1, as in Platt's paper: a few files, all right, are no certainty.
    doubt = 1 / (in_class.min() + 2)
    targets = np.where(fake, 1 - doubt, doubt)
    centre, spread = logits.mean(), logits.std() or 1

    def log_loss(line: NDArray[np.float64]) -> float:
        chances = expit(line[0] * (logits - centre) / spread + line[1])
        p_fake = (np.bincount(file, chances) / sizes).clip(1e-15, 1 - 1e-15)
        losses = -targets * np.log(p_fake) - (1 - targets) * np.log1p(-p_fake)
        return float((losses / in_class).sum())

    slope, intercept = minimize(log_loss, [1, 0], bounds=[_SLOPES, (None, None)]).x
    return Calibration(slope=slope / spread, intercept=intercept - slope * centre / spread)
