"""The figures, by the names that params.yaml and metrics.json give them."""

from typing import Literal

Metric = Literal[
    "auc",
    "ap",
    "hard_ap",
    "accuracy",
    "balanced_accuracy",
    "real_accuracy",
    "fake_accuracy",
    "eer",
    "tpr_at_1pct_fpr",
    "tpr_at_5pct_fpr",
    "calibration_error",
]
