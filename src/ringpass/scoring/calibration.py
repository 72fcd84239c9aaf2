"""Platt's scaling: from a network's logit to the chance of a fake, were both classes as common."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from ringpass.models.settings import Calibration
from ringpass.scoring.files import deciding_crops

# The prior's deviation, for the logarithm of the slope per standard deviation of the logits.
# Without it, one odd file among a few can flatten all scores.
_SLOPE_DOUBT = 0.5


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
        chances = expit(np.exp(line[0]) * (logits - centre) / spread + line[1])
        p_fake = (np.bincount(file, chances) / sizes).clip(1e-15, 1 - 1e-15)
        losses = -targets * np.log(p_fake) - (1 - targets) * np.log1p(-p_fake)
        return float(in_class.min() * (losses / in_class).sum() + (line[0] / _SLOPE_DOUBT) ** 2 / 2)

    log_slope, intercept = minimize(log_loss, [0, 0], bounds=[(-5, 5), (None, None)]).x
    slope = np.exp(log_slope) / spread
    return Calibration(slope=slope, intercept=intercept - slope * centre)
