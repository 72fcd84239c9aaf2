"""The losses. Register a Head here and params.yaml can name it."""

from torch import Tensor, nn
from torch.nn import functional

from ringpass.common.registry import Registry
from ringpass.models.head import Head
from ringpass.models.ring_loss import ConcentricRingLoss

LOSSES: Registry[Head] = Registry("loss")
LOSSES.register("ring")(ConcentricRingLoss)


@LOSSES.register("softmax")
class SoftmaxLoss(Head):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.linear = nn.Linear(dim, 2)

    def logits(self, embeddings: Tensor) -> Tensor:
        return self.linear(embeddings)

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(self.logits(embeddings), labels)
