"""Networks, losses, the model bundle, device and precision."""
