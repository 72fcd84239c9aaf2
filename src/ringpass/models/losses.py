"""The losses. Register a Head here and params.yaml can name it."""

import math

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from ringpass.common.registry import Registry
from ringpass.models.classical import Experts, Logistic, Svm
from ringpass.models.head import Head, class_means
from ringpass.models.ring_loss import ConcentricRingLoss, euclidean_loss, radii

LOSSES: Registry[Head] = Registry("loss")
LOSSES.register("ring")(ConcentricRingLoss)
LOSSES.register("svm")(Svm)
LOSSES.register("logistic")(Logistic)
LOSSES.register("experts")(Experts)


@LOSSES.register("softmax")
class SoftmaxLoss(Head):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.linear = nn.Linear(dim, 2)

    def logits(self, embeddings: Tensor) -> Tensor:
        return self.linear(embeddings)

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        softmax = functional.cross_entropy(self.logits(embeddings), labels)
        return softmax + self.penalty(embeddings, labels)

    def penalty(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        """What a metric loss adds to the cross-entropy."""
        return embeddings.new_zeros(())


@LOSSES.register("euclidean")
class EuclideanLoss(SoftmaxLoss):
    """The ring loss's two radii, without its angular margin."""

    def __init__(
        self,
        dim: int,
        margin: NonNegativeFloat = 10,
        weight: NonNegativeFloat = 1,
        initial_radius: NonNegativeFloat = 2,
    ) -> None:
        super().__init__(dim)
        self.margin, self.weight = margin, weight
        self.radius = nn.Parameter(torch.tensor(float(initial_radius)))

    def penalty(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        return self.weight * euclidean_loss(
            embeddings.norm(dim=1), labels, self.radius, self.margin
        )

    def learned_values(self) -> dict[str, float]:
        return radii(self.radius, self.margin)


@LOSSES.register("triplet")
class TripletLoss(SoftmaxLoss):
    """Schroff et al., 2015: squared distances between unit embeddings, with semi-hard negatives."""

    def __init__(
        self, dim: int, margin: NonNegativeFloat = 1, weight: NonNegativeFloat = 1
    ) -> None:
        super().__init__(dim)
        self.margin, self.weight = margin, weight

    def penalty(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        unit = functional.normalize(embeddings, dim=1)
        distances = 2 - 2 * unit @ unit.T
        same = labels[:, None] == labels
        # For each anchor and positive, the nearest negative beyond it or else the farthest of all.
        beyond = ~same[:, None] & (distances[:, None] > distances[:, :, None])  # anchor, pos., neg.
        nearest = torch.where(beyond, distances[:, None], math.inf).amin(2)
        farthest = torch.where(same, 0, distances).amax(1, keepdim=True)
        negatives = torch.where(beyond.any(2), nearest, farthest)
        itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
        pairs = same & ~itself & ~same.all()
        hinges = functional.relu(distances - negatives + self.margin)
        return self.weight * (hinges * pairs).sum() / pairs.sum().clamp(min=1)


@LOSSES.register("center")
class CenterLoss(SoftmaxLoss):
    """Wen et al., 2016: half the squared distance to a running mean of the class."""

    centers: Tensor

    def __init__(self, dim: int, weight: NonNegativeFloat = 0.003) -> None:
        super().__init__(dim)
        self.weight = weight
        self.register_buffer("centers", torch.zeros(2, dim))

    def penalty(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        offsets = embeddings - self.centers[labels]
        if self.training:
            self.centers.add_(class_means(offsets.detach(), labels), alpha=0.5)
        return self.weight * offsets.square().sum(1).mean() / 2


@LOSSES.register("single_center")
class SingleCenterLoss(SoftmaxLoss):
    """Li et al., 2021: reals near one centre, and fakes `margin * sqrt(dim)` further from it."""

    def __init__(
        self, dim: int, margin: NonNegativeFloat = 0.3, weight: NonNegativeFloat = 0.5
    ) -> None:
        super().__init__(dim)
        self.gap, self.weight = margin * math.sqrt(dim), weight
        self.center = nn.Parameter(torch.randn(dim))

    def penalty(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        distances = (embeddings - self.center).norm(dim=1, keepdim=True)
        real, fake = class_means(distances, labels)[:, 0]
        both = labels.min() != labels.max()
        return self.weight * (real + both * functional.relu(real - fake + self.gap))
