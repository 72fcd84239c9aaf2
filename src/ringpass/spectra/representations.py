"""What a network's branch sees. Register a class here and params.yaml can name it."""

from abc import ABC, abstractmethod
from functools import partial
from typing import Annotated, Literal

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat
from torch import Tensor, nn

from ringpass.common.errors import RingpassError
from ringpass.common.registry import Registry
from ringpass.spectra import bihpf
from ringpass.spectra.azimuthal import azimuthal_mean
from ringpass.spectra.chunks import cache_sized
from ringpass.spectra.dct import dct2
from ringpass.spectra.features import FrozenNetwork, Pooling
from ringpass.spectra.peaks import lattice_peaks
from ringpass.spectra.wavelets import haar

Color = Literal["gray", "ycbcr", "rgb"]
Scale = Literal["linear", "log"]
_HALF_MAX = torch.finfo(torch.float16).max
_LUMA = (0.299, 0.587, 0.114)  # BT.601
_COLOR_MIXES = {
    "gray": [_LUMA],
    "ycbcr": [_LUMA, (-0.168736, -0.331264, 0.5), (0.5, -0.418688, -0.081312)],
    "rgb": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
}


def to_images(pixels: Tensor) -> Tensor:
    """uint8 (N, H, W, 3) to float32 (N, 3, H, W) in [0, 1]."""
    return pixels.permute(0, 3, 1, 2).float() / 255


def color_planes(images: Tensor, color: Color) -> Tensor:
    planes = images.new_tensor(_COLOR_MIXES[color]) @ images.flatten(2)
    return planes.unflatten(2, images.shape[2:])


class Representation(ABC):
    """Two steps, with what a spectra cache stores between them, so both paths give equal inputs."""

    def __init__(self, size: int) -> None:
        self.size = size

    def encode(self, pixels: Tensor) -> Tensor:
        """uint8 (N, size, size, 3) to float16 (N, C, ...)."""
        parts = cache_sized(pixels, self.size**2)
        return torch.cat([self.transform(to_images(pixels[part])).half() for part in parts])

    @abstractmethod
    def transform(self, images: Tensor) -> Tensor:
        """(N, 3, size, size) in [0, 1] to values that float16 can hold."""

    def decode(self, stored: Tensor) -> Tensor:
        """What `encode` gave, to the network's float32 input (N, C, H, W)."""
        return stored.float()

    def load_pretrained(self) -> None:  # noqa: B027 (most have no weights)
        """Only for a new cache or model: a bundle holds its own weights."""

    def use(self, device: torch.device | None) -> None:  # noqa: B027
        """Encode on this device, if that is worth the transfer."""

    def example(self) -> Tensor:
        """One black image, encoded: it shows the shapes."""
        return self.encode(torch.zeros(1, self.size, self.size, 3, dtype=torch.uint8))


REPRESENTATIONS: Registry[Representation] = Registry("representation")


def join_stored(parts: list[Tensor]) -> Tensor:
    """What a cache holds of a batch. Several representations lie end to end in one row."""
    return torch.cat([part.cpu().flatten(1) for part in parts], 1) if parts[1:] else parts[0].cpu()


def split_stored(batch: Tensor, shapes: list[torch.Size]) -> list[Tensor]:
    parts = batch.flatten(1).split([shape.numel() for shape in shapes], 1)
    return [part.unflatten(1, shape) for part, shape in zip(parts, shapes, strict=True)]


@REPRESENTATIONS.register("rgb")
class Rgb(Representation):
    def transform(self, images: Tensor) -> Tensor:
        return images


@REPRESENTATIONS.register("gray")
class Gray(Representation):
    def transform(self, images: Tensor) -> Tensor:
        return color_planes(images, "gray")


@REPRESENTATIONS.register("haar")
class Haar(Representation):
    def transform(self, images: Tensor) -> Tensor:
        return haar(images)


def _check_cutoff(size: int, cutoff: float, frequency_filter: str) -> None:
    if frequency_filter == "highpass" and cutoff >= size / 2:
        raise RingpassError(
            f"cutoff {cutoff:g} leaves next to nothing of a {size} px spectrum; the paper's "
            f"filters at this size are cutoff {40 * size / 256:g} and sigma {2.56 / size:.3g}"
        )


@REPRESENTATIONS.register("bihpf")
class Bihpf(Representation):
    def __init__(
        self,
        size: int,
        sigma: PositiveFloat = 0.01,
        cutoff: NonNegativeFloat = 40,
        pixel_filter: bihpf.PixelFilter = "spectrum",
        frequency_filter: bihpf.FrequencyFilter = "highpass",
        scale: Scale = "linear",
        color: Color = "gray",
    ) -> None:
        super().__init__(size)
        _check_cutoff(size, cutoff, frequency_filter)
        self.filters = (sigma, cutoff, pixel_filter, frequency_filter)
        self.scale, self.color = scale, color
        # By Parseval no value passes size^2 * gain, so none is stored above 2^15.
        gain = 1 if pixel_filter == "none" else bihpf.window_peak(size, sigma)
        self.unit = size**2 * gain / 2**15

    def transform(self, images: Tensor) -> Tensor:
        return bihpf.filter_half_plane(color_planes(images, self.color), *self.filters) / self.unit

    def decode(self, stored: Tensor) -> Tensor:
        values = stored.float() * self.unit
        if self.scale == "log":
            values = values.sign() * values.abs().log1p()
        return bihpf.centred_plane(values, self.size)


@REPRESENTATIONS.register("fft")
class Fft(Bihpf):
    """The magnitudes, unfiltered."""

    def __init__(self, size: int, scale: Scale = "log", color: Color = "gray") -> None:
        super().__init__(
            size, pixel_filter="none", frequency_filter="none", scale=scale, color=color
        )


@REPRESENTATIONS.register("dct")
class Dct(Representation):
    """Frank et al., 2020. They standardise it by `position`."""

    def __init__(self, size: int, color: Color = "gray") -> None:
        super().__init__(size)
        self.color = color

    def transform(self, images: Tensor) -> Tensor:
        return (dct2(255 * color_planes(images, self.color)).abs() + 1e-12).log()


@REPRESENTATIONS.register("azimuthal")
class Azimuthal(Representation):
    """Durall et al., 2019, as one row (N, 1, 1, rings). BiHPF's filters can come first."""

    def __init__(
        self,
        size: int,
        sigma: PositiveFloat = 0.01,
        cutoff: NonNegativeFloat = 40,
        pixel_filter: bihpf.PixelFilter = "none",
        frequency_filter: bihpf.FrequencyFilter = "none",
    ) -> None:
        super().__init__(size)
        _check_cutoff(size, cutoff, frequency_filter)
        self.spectrum = Bihpf(size, sigma, cutoff, pixel_filter, "none")
        self.band = (size, size, cutoff, frequency_filter)

    def transform(self, images: Tensor) -> Tensor:
        magnitudes = self.spectrum.decode(self.spectrum.transform(255 * images)).abs()
        logs = (magnitudes + 1e-8).log()
        passed = bihpf.centred_plane(bihpf.passband(*self.band, logs.dtype, logs.device), self.size)
        # The divisor is the first ring, whether or not the filter removes it.
        whole, profile = azimuthal_mean(torch.stack([logs, logs * passed]))
        # In a nearly flat image the first ring's mean logarithm can pass through 0.
        return (profile / whole[..., :1]).nan_to_num().clamp(-1000, 1000)[:, :, None]


@REPRESENTATIONS.register("peaks")
class Peaks(Representation):
    def transform(self, images: Tensor) -> Tensor:
        return lattice_peaks(255 * color_planes(images, "ycbcr"))[..., None, None]


@REPRESENTATIONS.register("features")
class Features(Representation, nn.Module):
    """Those of a frozen network, as (N, D, 1, 1). As a module, it is saved with its detector."""

    def __init__(
        self,
        size: int,
        backbone: str = "vit_small_patch14_dinov2.lvd142m",
        side: Annotated[int, Field(ge=32)] = 224,
        pooling: Pooling = "layers",
        pretrained: bool = True,
    ) -> None:
        nn.Module.__init__(self)
        super().__init__(size)
        self.create, self.pretrained = partial(FrozenNetwork, backbone, side, pooling), pretrained
        self.frozen = self.create(False)

    def load_pretrained(self) -> None:
        if self.pretrained:
            self.frozen = self.create(True)

    def use(self, device: torch.device | None) -> None:
        self.to(device or "cpu")

    def encode(self, pixels: Tensor) -> Tensor:
        return super().encode(pixels.to(self.frozen.mean.device))

    def transform(self, images: Tensor) -> Tensor:
        return self.frozen(images)[..., None, None].clamp(-_HALF_MAX, _HALF_MAX)
