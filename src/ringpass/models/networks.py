"""Networks that timm lacks. Register a class here and `backbone` can name it."""

import math
from abc import ABC, abstractmethod

from torch import Tensor, nn

from ringpass.common.errors import RingpassError
from ringpass.common.registry import Registry

Shape = tuple[int, int, int]  # channels, height and width of one input


class Network(nn.Module, ABC):
    """The part of timm's interface that a detector uses. A constructor takes the input's Shape."""

    num_features: int

    @abstractmethod
    def forward_features(self, inputs: Tensor) -> Tensor:
        """(N, C, H, W) to a map (N, num_features, h, w)."""

    def forward(self, inputs: Tensor) -> Tensor:
        return self.forward_features(inputs).mean((2, 3))

    def load_pretrained(self) -> None:
        if list(self.parameters()):
            raise RingpassError("this backbone has no pretrained weights: set `pretrained: false`")


NETWORKS: Registry[Network] = Registry("backbone")


@NETWORKS.register("none")
class Flatten(Network):
    """The representation's own values are the embedding."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.num_features = math.prod(shape)

    def forward_features(self, inputs: Tensor) -> Tensor:
        return inputs.reshape(len(inputs), -1, 1, 1)
