"""All that a run needs to go on from where it was killed, in one file.

The file is a safetensors file followed by its checksum. The one before it is kept to fall back on.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors.torch import load, save
from torch import Tensor

from ringpass.common.files import replacing
from ringpass.common.hashing import checksum
from ringpass.common.progress import say
from ringpass.models.detector import Detector

_CHECKSUM_BYTES = 8


def read_checkpoint(path: Path) -> dict[str, Tensor] | None:
    """The last one that is whole, if any."""
    for candidate in filter(Path.exists, (path, _before(path))):
        stored = candidate.read_bytes()
        data, trailer = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
        if trailer == checksum(data).to_bytes(_CHECKSUM_BYTES):
            return load(data)
        say(f"the checkpoint {candidate} is damaged, so training goes on from further back")
    return None


def remove_checkpoint(path: Path) -> None:
    for own in (path, _before(path)):
        own.unlink(missing_ok=True)


def _before(path: Path) -> Path:
    return path.with_suffix(".before")


@dataclass
class TrainingState:
    detector: Detector
    optimizer: torch.optim.Optimizer
    scaler: torch.GradScaler
    step: int = 0
    epoch_loss: Tensor = field(default_factory=lambda: torch.zeros(()))  # summed over its steps
    history: list[dict[str, float]] = field(default_factory=list)
    best_epoch: int = 0
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        groups = {
            "weights": self.detector.weights(),
            "best": self.best_weights,
            "loop": {"epoch_loss": self.epoch_loss},
            **self.optimizer.state_dict()["state"],  # by the parameter's number
        }
        tensors = {
            f"{group}/{name}": value.cpu().contiguous()
            for group, values in groups.items()
            for name, value in values.items()
        }
        rest = {
            "step": self.step,
            "best_epoch": self.best_epoch,
            "history": self.history,
            "scaler": self.scaler.state_dict(),
        }
        tensors["loop/rest"] = torch.tensor(list(json.dumps(rest).encode()), dtype=torch.uint8)
        data = save(tensors)
        with replacing(path) as partial:
            with partial.open("wb") as file:
                file.writelines([data, checksum(data).to_bytes(_CHECKSUM_BYTES)])
            if path.exists():
                path.replace(_before(path))

    def restore(self, tensors: dict[str, Tensor]) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            group, _, name = key.partition("/")
            groups[group][name] = value.clone()
        rest = json.loads(groups["loop"]["rest"].numpy().tobytes())
        self.step, self.best_epoch, self.history = rest["step"], rest["best_epoch"], rest["history"]
        if rest["scaler"]:
            self.scaler.load_state_dict(rest["scaler"])
        self.detector.load_state_dict(groups.pop("weights"))
        self.best_weights = groups.pop("best", {})
        self.epoch_loss = groups.pop("loop")["epoch_loss"]

        # A fused optimiser walks memory in order, so each moment must be laid out as its parameter.
        parameters = [p for group in self.optimizer.param_groups for p in group["params"]]
        moments = {
            int(number): {
                name: value
                if name == "step"
                else torch.empty_like(parameters[int(number)]).copy_(value)
                for name, value in values.items()
            }
            for number, values in groups.items()
        }
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
