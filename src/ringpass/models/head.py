"""What every loss is: the owner of the classifier that it trains."""

from abc import ABC, abstractmethod

from torch import Tensor, nn


class Head(nn.Module, ABC):
    """`head(embeddings, labels)` is the loss, and `head.logits(embeddings)` the prediction."""

    @abstractmethod
    def logits(self, embeddings: Tensor) -> Tensor:
        """(N, dim) to (N, 2), real then fake, with no training margin."""

    def learned_values(self) -> dict[str, float]:
        """Scalars worth a curve and a line in the model's card."""
        return {}
