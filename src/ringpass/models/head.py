"""What every loss is: the owner of the classifier that it trains."""

from abc import ABC, abstractmethod

from torch import Tensor, nn
from torch.nn import functional


class Head(nn.Module, ABC):
    """`head(embeddings, labels)` is the loss, and `head.logits(embeddings)` the prediction."""

    @abstractmethod
    def logits(self, embeddings: Tensor) -> Tensor:
        """(N, dim) to (N, 2), real then fake, with no training margin."""

    def learned_values(self) -> dict[str, float]:
        """Scalars worth a curve and a line in the model's card."""
        return {}


def class_means(values: Tensor, labels: Tensor) -> Tensor:
    """(N, D) to (2, D). A class that the batch lacks gives 0."""
    is_label = functional.one_hot(labels, 2).bool()[:, :, None]
    return (values[:, None] * is_label).sum(0) / is_label.sum(0).clamp(min=1)
