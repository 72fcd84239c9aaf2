"""What a frozen, pretrained network makes of an image."""

from typing import Literal, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ringpass.common.errors import RingpassError

Pooling = Literal["output", "layers", "middle"]


class FrozenNetwork(nn.Module):
    """(N, 3, H, W) in [0, 1] to (N, D)."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, backbone: str, side: int, pooling: Pooling, pretrained: bool) -> None:
        from ringpass.spectra.timm_models import create_timm_model  # timm takes seconds to import

        super().__init__()
        self.side, self.pooling = side, pooling
        with torch.random.fork_rng(devices=[]):  # so that even random weights suit their cache
            torch.default_generator.manual_seed(0)
            self.network = create_timm_model(backbone, 3, side, pretrained)
        if pooling != "output" and not hasattr(self.network, "forward_intermediates"):
            raise RingpassError(f"{backbone} does not show its layers: use `pooling: output`")
        for name, key in (("mean", "mean"), ("deviation", "std")):
            self.register_buffer(
                name, torch.tensor(self.network.pretrained_cfg[key])[:, None, None]
            )
        self.requires_grad_(False).eval()

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def forward(self, images: Tensor) -> Tensor:
        images = (self._fit(images) - self.mean) / self.deviation
        if self.pooling == "output":
            return self.network(images)
        maps = self.network.forward_intermediates(images, norm=True, intermediates_only=True)
        # Early layers see texture and late ones content.
        areas = [area for layer in maps for area in self._areas(layer)]
        return torch.cat([v for a in areas for v in torch.std_mean(a, (2, 3), correction=0)], 1)

    def _areas(self, layer: Tensor) -> list[Tensor]:
        """In a face crop, the middle is the face, and the rest is no evidence about it."""
        side = layer.shape[-1]
        middle = layer[..., side // 4 : side - side // 4, side // 4 : side - side // 4]
        return [middle] if self.pooling == "middle" else [layer, middle]

    def _fit(self, images: Tensor) -> Tensor:
        """A larger crop is cut, not shrunk, which would wipe out the finest traces."""
        if (start := (images.shape[-1] - self.side) // 2) < 0:
            return functional.interpolate(images, self.side, mode="bicubic")
        return images[..., start : start + self.side, start : start + self.side]
