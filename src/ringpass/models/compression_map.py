"""The artifact compression map (Jeong et al., section 3): a learned gain for each frequency."""

import torch
from torch import Tensor, nn

from ringpass.spectra.bihpf import centred_plane


class CompressionMap(nn.Module):
    """It holds half the plane, since only a symmetric map leaves an image real."""

    def __init__(self, size: int, temperature: float, initial: float) -> None:
        super().__init__()
        self.size, self.temperature = size, temperature
        start = torch.full((size, size // 2 + 1), float(initial))
        self.weight = nn.Parameter(torch.stack([start, -start]))

    def gains(self) -> Tensor:
        """Eq. 3: near 1 at first, and falling toward 0 at the artifacts."""
        return (self.temperature * self.weight).softmax(0)[0]

    def forward(self, images: Tensor) -> Tensor:
        """Eq. 4, on (N, 3, size, size) in [0, 1]."""
        return torch.fft.irfft2(torch.fft.rfft2(images) * self.gains(), images.shape[-2:])

    def centred(self) -> Tensor:
        return centred_plane(self.gains().detach(), self.size)
