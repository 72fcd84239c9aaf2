"""Finished detectors that see the same crops, judged as one."""

import torch
from torch import Tensor
from torch.nn import functional

from ringpass.models.classical import vote
from ringpass.models.detector import Detector, Scorer, resolve_detector
from ringpass.models.head import Head
from ringpass.models.settings import Combine, DetectorSettings, EnsembleSettings


class Vote(Head):
    def __init__(self, combine: Combine) -> None:
        super().__init__()
        self.combine = combine

    def logits(self, embeddings: Tensor) -> Tensor:
        return functional.pad(vote(embeddings, self.combine)[:, None], (1, 0))


class Ensemble(Scorer):
    """A crop's embedding is its members' calibrated logits."""

    def __init__(self, settings: EnsembleSettings, size: int) -> None:
        super().__init__(size)
        self.calibrations = [member.calibration for member in settings.members]
        self.members = [build_scorer(member.detector, size) for member in settings.members]
        for number, member in enumerate(self.members):
            self.add_module(f"member{number}", member)
        self.head = Vote(settings.combine)

    def forward(self, batch: Tensor) -> Tensor:
        logits = []
        for member, line in zip(self.members, self.calibrations, strict=True):
            real, fake = member.head.logits(member(batch).float()).float().T
            logits.append(line.slope * (fake - real) + line.intercept)
        return torch.stack(logits, 1)

    @property
    def device(self) -> torch.device:
        return self.members[0].device

    @property
    def input_side(self) -> int:
        return min(member.input_side for member in self.members)


def build_scorer(settings: DetectorSettings | EnsembleSettings, size: int) -> Scorer:
    """With weights that are yet to be loaded."""
    if isinstance(settings, EnsembleSettings):
        return Ensemble(settings, size)
    return Detector(resolve_detector(settings), size, pretrained=False)
