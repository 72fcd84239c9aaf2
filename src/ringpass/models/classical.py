"""Classifiers that scikit-learn fits at once. They are kept as tensors, so nothing is pickled."""

from abc import abstractmethod
from itertools import accumulate, pairwise, product
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn import functional

from ringpass.models.head import Head
from ringpass.models.settings import Combine

Array = NDArray[Any]
_LEAST_GAP = 4  # between an expert's classes, in deviations of its reals, for its full weight


class Sample(NamedTuple):
    embeddings: Array
    labels: Array
    kinds: Array  # how each fake was made
    widths: list[int]  # of each branch's share of an embedding


class FittedHead(Head):
    """Takes the embeddings as they are: the network before it is not trained."""

    def __init__(self, max_crops: int, *buffers: str) -> None:
        super().__init__()
        self.max_crops = max_crops
        for name in buffers:
            self.register_buffer(name, torch.empty(0, dtype=torch.float64))

    @abstractmethod
    def solve(self, sample: Sample) -> dict[str, Any]:
        """The value of each buffer."""

    @abstractmethod
    def decide(self, embeddings: Tensor) -> Tensor:
        """(N, dim) to (N,), above 0 for a fake."""

    def fit(
        self,
        embeddings: Array,
        labels: Array,
        kinds: Array | None = None,
        widths: list[int] | None = None,
    ) -> None:
        kinds = labels if kinds is None else kinds
        sample = Sample(embeddings, labels, kinds, widths or [embeddings.shape[1]])
        for name, value in self.solve(sample).items():
            setattr(self, name, torch.tensor(value, dtype=torch.float64))

    def logits(self, embeddings: Tensor) -> Tensor:
        decisions = self.decide(embeddings.cpu().double())
        return functional.pad(decisions[:, None], (1, 0)).to(embeddings)

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(self.logits(embeddings), labels)

    def _apply(self, *_: Any, **__: Any) -> "FittedHead":
        """Stay on the CPU: a kernel's terms cancel too finely for float32, and MPS has no more."""
        return self

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        """The number of support vectors is known only from the file."""
        for name, buffer in self.named_buffers():
            buffer.resize_(state.get(prefix + name, buffer).shape)
        super()._load_from_state_dict(state, prefix, *rest)


class Svm(FittedHead):
    vectors: Tensor
    weights: Tensor
    bias: Tensor
    scale: Tensor

    def __init__(
        self,
        dim: int,
        kernel: Literal["rbf", "poly", "linear"] = "rbf",
        c: PositiveFloat = 1,
        gamma: PositiveFloat | None = None,
        max_crops: PositiveInt = 40_000,  # the time of a fit grows with their square
    ) -> None:
        super().__init__(max_crops, "vectors", "weights", "bias", "scale")
        self.kernel, self.c, self.gamma = kernel, c, gamma

    def solve(self, sample: Sample) -> dict[str, Any]:
        from sklearn.svm import SVC

        embeddings = sample.embeddings.astype(np.float64)
        gamma = self.gamma or 1 / (embeddings.shape[1] * embeddings.var() or 1)  # its own default
        svm = SVC(C=self.c, kernel=self.kernel, gamma=gamma, class_weight="balanced")
        svm.fit(embeddings, sample.labels)
        return {
            "vectors": svm.support_vectors_,
            "weights": svm.dual_coef_[0],
            "bias": svm.intercept_,
            "scale": [gamma],
        }

    def decide(self, embeddings: Tensor) -> Tensor:
        if self.kernel == "rbf":
            likeness = torch.exp(-self.scale * torch.cdist(embeddings, self.vectors) ** 2)
        elif self.kernel == "poly":
            likeness = (self.scale * embeddings @ self.vectors.T) ** 3
        else:
            likeness = embeddings @ self.vectors.T
        return likeness @ self.weights + self.bias


class Logistic(FittedHead):
    weights: Tensor
    bias: Tensor

    def __init__(self, dim: int, c: PositiveFloat = 1, max_crops: PositiveInt = 200_000) -> None:
        super().__init__(max_crops, "weights", "bias")
        self.c = c

    def solve(self, sample: Sample) -> dict[str, Any]:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(
            C=self.c, solver="liblinear", max_iter=1000, class_weight="balanced", random_state=0
        ).fit(sample.embeddings, sample.labels)
        return {"weights": model.coef_[0], "bias": model.intercept_}

    def decide(self, embeddings: Tensor) -> Tensor:
        return embeddings @ self.weights + self.bias


class Experts(FittedHead):
    """A logistic regression for each branch and each kind of fake, against the reals.

    One for all would add up their directions. On unfamiliar content, the noise along one would then
    drown the signal along another.
    """

    weights: Tensor
    bias: Tensor

    def __init__(
        self,
        dim: int,
        c: PositiveFloat = 0.01,
        combine: Combine = "max",
        max_crops: PositiveInt = 25_000,
    ) -> None:
        super().__init__(max_crops, "weights", "bias")
        self.c, self.combine = c, combine

    def solve(self, sample: Sample) -> dict[str, Any]:
        from sklearn.linear_model import LogisticRegression

        embeddings, labels, kinds, widths = sample
        branches = [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]
        weights, biases, gaps = [], [], []
        for kind, branch in product(np.unique(kinds[labels == 1]), branches):
            own = (labels == 0) | (kinds == kind)
            model = LogisticRegression(C=self.c, max_iter=300, class_weight="balanced")
            model.fit(embeddings[own, branch], labels[own])
            decisions = model.decision_function(embeddings[:, branch])[own]
            reals, fakes = (decisions[labels[own] == label] for label in (0, 1))
            # On one scale: the reals average -1, and the fakes 1 if they are told apart well.
            gap, spread = fakes.mean() - reals.mean(), reals.std()
            scale = 2 / (max(gap, _LEAST_GAP * spread) or 1)
            weights.append(np.zeros(sum(widths)))
            weights[-1][branch] = scale * model.coef_[0]
            biases.append(scale * (model.intercept_[0] - reals.mean()) - 1)
            gaps.append(gap / (spread or 1))
        useful = np.array(gaps) >= min(1, max(gaps))  # the others would add nothing but noise
        return {"weights": np.array(weights)[useful], "bias": np.array(biases)[useful]}

    def decide(self, embeddings: Tensor) -> Tensor:
        return vote(embeddings @ self.weights.T + self.bias, self.combine)


def vote(logits: Tensor, combine: Combine) -> Tensor:
    """`max` suits voters that know different fakes, and `mean` those that know the same."""
    return logits.amax(1) if combine == "max" else logits.mean(1)
