"""The concentric ring loss: an angular margin between the classes, and a radius for each."""

import math
from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from ringpass.models.head import Head, class_means


class ConcentricRingLoss(Head):
    """L = L_ang + euclidean_weight * L_euc. Reals (0) are drawn to `radius`, fakes (1) `margin`
    further out."""

    def __init__(
        self,
        dim: int,
        beta: Annotated[float, Field(ge=0, lt=math.pi)] = 0.5,
        margin: NonNegativeFloat = 10,
        euclidean_weight: NonNegativeFloat = 1,
        initial_radius: NonNegativeFloat = 2,
    ) -> None:
        super().__init__()
        self.beta, self.margin, self.euclidean_weight = beta, margin, euclidean_weight
        self.weight = nn.Parameter(torch.randn(2, dim) / math.sqrt(dim))
        self.radius = nn.Parameter(torch.tensor(float(initial_radius)))

    def logits(self, embeddings: Tensor) -> Tensor:
        """n cos(theta_j), where n = |x| and theta_j is the angle from x to class j's weight."""
        with torch.autocast(embeddings.device.type, enabled=False):
            embeddings = _at_least_float32(embeddings)
            return embeddings @ functional.normalize(self.weight.to(embeddings.dtype), dim=1).T

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        embeddings, labels = _at_least_float32(embeddings), labels.long()
        norms = torch.linalg.vector_norm(embeddings, dim=1)
        is_label = functional.one_hot(labels, 2).bool()
        logits = self.logits(embeddings)
        logits = torch.where(is_label, self._with_margin(logits, norms[:, None]), logits)
        angular = functional.cross_entropy(logits, labels)

        euclidean = euclidean_loss(norms, labels, self.radius, self.margin)
        return angular + self.euclidean_weight * euclidean

    def learned_values(self) -> dict[str, float]:
        return radii(self.radius, self.margin) if self.euclidean_weight else {}

    def _with_margin(self, n_cos: Tensor, norms: Tensor) -> Tensor:
        """n cos(theta + beta), by the sum rule: acos has no finite gradient at cos = +-1."""
        n_sin = (norms**2 - n_cos**2).clamp(min=1e-12).sqrt()
        turned = n_cos * math.cos(self.beta) - n_sin * math.sin(self.beta)
        # Past theta + beta = pi the cosine would rise again; go on falling from where it stood.
        falling = n_cos - norms * (1 - math.cos(self.beta))
        return torch.where(n_cos >= -norms * math.cos(self.beta), turned, falling)


def euclidean_loss(norms: Tensor, labels: Tensor, radius: Tensor, margin: float) -> Tensor:
    # The paper prints (n - r1 + M)^2 for fakes; its text and figure put them at r1 + M.
    return class_means((norms - radius - margin * labels)[:, None] ** 2, labels).sum()


def radii(radius: Tensor, margin: float) -> dict[str, float]:
    return {"radius": radius.item(), "outer_radius": radius.item() + margin}


def _at_least_float32(values: Tensor) -> Tensor:
    return values.to(torch.promote_types(values.dtype, torch.float32))
