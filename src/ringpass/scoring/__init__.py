"""A model's scores, and the metrics and thresholds computed from them."""
