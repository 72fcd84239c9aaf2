"""All that a run needs to go on from where it was killed, in one safetensors file."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from ringpass.common.files import replacing
from ringpass.models.detector import Detector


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
        with replacing(path) as partial:
            save_file(tensors, partial, {"state": json.dumps(rest)})

    def restore(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        with safe_open(path, "pt") as file:
            rest = json.loads(file.metadata()["state"])
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, _, name = key.partition("/")
                groups[group][name] = file.get_tensor(key).clone()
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
