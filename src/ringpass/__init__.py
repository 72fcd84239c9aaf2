"""Train and judge deepfake detectors: BiHPF and the concentric ring loss."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ringpass.common.errors import RingpassError
from ringpass.common.process import spin_briefly

if TYPE_CHECKING:
    from ringpass.models.ring_loss import ConcentricRingLoss
    from ringpass.scoring.predict import load
    from ringpass.spectra.bihpf import bihpf

__all__ = ["ConcentricRingLoss", "RingpassError", "bihpf", "load"]

# Imported on first use, so that commands which need no torch start at once.
_MODULES = {
    "ConcentricRingLoss": "ringpass.models.ring_loss",
    "bihpf": "ringpass.spectra.bihpf",
    "load": "ringpass.scoring.predict",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ringpass' has no attribute {name!r}")
    spin_briefly()
    return getattr(import_module(_MODULES[name]), name)
