"""The network: a representation and a backbone for each branch, then fusion and a head."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ringpass.common.errors import RingpassError
from ringpass.models.backbones import create_backbone, feature_map, freeze_all_but_norms
from ringpass.models.classical import FittedHead
from ringpass.models.compression_map import CompressionMap
from ringpass.models.head import Head
from ringpass.models.losses import LOSSES
from ringpass.models.settings import DetectorSettings
from ringpass.spectra.representations import REPRESENTATIONS, split_stored


class Branch(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(
        self, number: int, settings: DetectorSettings, size: int, pretrained: bool
    ) -> None:
        super().__init__()
        self.representation = REPRESENTATIONS.build(settings.representation[number], size)
        example = self.representation.example()
        self.stored_shape = example.shape[1:]
        _, channels, height, width = self.representation.decode(example).shape
        shape = (
            (channels, height, width) if settings.standardize == "position" else (channels, 1, 1)
        )
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("deviation", torch.ones(shape))
        self.side = height
        self.backbone = create_backbone(
            settings.per_branch("backbone")[number], (channels, height, width), pretrained
        )
        if settings.per_branch("tune")[number] == "norms":
            freeze_all_but_norms(self.backbone)

    def represent(self, batch: Tensor) -> Tensor:
        """From uint8 pixels, the float16 values that a spectra cache holds of them, or float32
        images (N, 3, H, W), which keep their gradient."""
        with torch.autocast(batch.device.type, enabled=False):
            if batch.dtype == torch.uint8:
                batch = self.representation.encode(batch)
            elif batch.dtype == torch.float32:
                batch = self.representation.transform(batch)
            return self.representation.decode(batch)

    def inputs(self, batch: Tensor) -> Tensor:
        standardized = (self.represent(batch) - self.mean) / self.deviation
        return standardized.contiguous(memory_format=torch.channels_last)

    def moments(self, batch: Tensor) -> Tensor:
        """Of the values that share a mean: their number, their sum and the sum of their squares."""
        values = self.represent(batch)
        sums = [torch.full_like(values[0], len(values)), values.sum(0), values.square().sum(0)]
        return torch.stack(sums).cpu().double().sum_to_size(3, *self.mean.shape)

    def standardize_by(self, moments: Tensor) -> None:
        mean, mean_square = moments[1:] / moments[0]
        deviation = (mean_square - mean**2).clamp(min=0).sqrt()
        self.mean.copy_(mean)
        # What never varies, such as the frequencies that a filter removes, stays 0.
        self.deviation.copy_(torch.where(deviation > 1e-6 * deviation.max(), deviation, 1))


class Scorer(nn.Module, ABC):
    """Maps a batch to embeddings; `head` turns those into a loss or logits."""

    head: Head

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.compression: CompressionMap | None = None

    @property
    @abstractmethod
    def device(self) -> torch.device: ...

    @property
    @abstractmethod
    def input_side(self) -> int:
        """The height of the smallest input that a backbone sees."""

    def place(self, device: torch.device) -> Self:
        return self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def weights(self) -> dict[str, Tensor]:
        """A copy of the state, in the form that safetensors stores."""
        return {
            name: value.to("cpu", copy=True).contiguous()
            for name, value in self.state_dict().items()
        }


class Detector(Scorer):
    def __init__(self, settings: DetectorSettings, size: int, pretrained: bool) -> None:
        super().__init__(size)
        numbers = range(len(settings.representation))
        self.branches = [Branch(number, settings, size, pretrained) for number in numbers]
        for number, branch in enumerate(self.branches):
            self.add_module(f"branch{number}", branch)
        backbones = [branch.backbone for branch in self.branches]
        self.widths = [getattr(own, "head_hidden_size", own.num_features) for own in backbones]
        self.dim = sum(self.widths)
        self.fusion = None
        if len(self.branches) > 1 and not is_fitted(settings):
            self.dim = settings.embedding_dim
            width = sum(backbone.num_features for backbone in backbones)
            pointwise = nn.Conv2d(width, self.dim, 1, bias=False)
            self.fusion = nn.Sequential(pointwise, nn.BatchNorm2d(self.dim), nn.ReLU())
        self.head = LOSSES.build(settings.loss, self.dim)
        if wanted := settings.compression_map:
            self.compression = CompressionMap(size, wanted.temperature, wanted.initial)

    def forward(self, batch: Tensor) -> Tensor:
        return self.embed(self.inputs(batch))

    def inputs(self, batch: Tensor) -> list[Tensor]:
        return [branch.inputs(own) for branch, own in self._deal(batch)]

    def fit_statistics(self, batches: Iterable[Tensor]) -> None:
        totals = [torch.zeros((), dtype=torch.float64) for _ in self.branches]
        for batch in batches:
            for number, (branch, own) in enumerate(self._deal(batch)):
                totals[number] = totals[number] + branch.moments(own)
        for branch, total in zip(self.branches, totals, strict=True):
            branch.standardize_by(total)

    def _deal(self, batch: Tensor) -> Iterable[tuple[Branch, Tensor]]:
        """Each branch gets the pixels, or its own part of a spectra cache's rows."""
        if batch.dtype != torch.float16:
            return [(branch, batch) for branch in self.branches]
        shapes = [branch.stored_shape for branch in self.branches]
        return zip(self.branches, split_stored(batch, shapes), strict=True)

    def embed(self, inputs: list[Tensor]) -> Tensor:
        """The learned part alone, which has no complex numbers and so can be compiled."""
        if self.fusion is None:
            return torch.cat([b.backbone(x) for b, x in zip(self.branches, inputs, strict=True)], 1)
        maps = [feature_map(b.backbone, x) for b, x in zip(self.branches, inputs, strict=True)]
        # The wavelet branch's map is half the size; repeating its cells loses nothing of the other.
        size = [max(features.shape[axis] for features in maps) for axis in (2, 3)]
        joined = torch.cat([functional.interpolate(features.float(), size) for features in maps], 1)
        with torch.autocast(joined.device.type, enabled=False):  # the ring loss reads its norm
            return self.fusion(joined).mean((2, 3))

    def classifier_parameters(self) -> list[Tensor]:
        """All that are trained but the compression map's, which works against them."""
        named = self.named_parameters()
        return [p for name, p in named if p.requires_grad and not name.startswith("compression.")]

    @property
    def device(self) -> torch.device:
        return self.branches[0].mean.device

    @property
    def input_side(self) -> int:
        return min(branch.side for branch in self.branches)


def resolve_detector(settings: DetectorSettings) -> DetectorSettings:
    """The settings with every default spelled out, so later defaults cannot move."""
    parts = [REPRESENTATIONS.resolve(part) for part in settings.representation]
    return settings.model_copy(
        update={"representation": parts, "loss": LOSSES.resolve(settings.loss)}
    )


def check_combination(settings: DetectorSettings, where: str) -> None:
    try:
        settings.per_branch("backbone"), settings.per_branch("tune")
    except RingpassError as error:
        raise RingpassError(f"{where}.{error}") from None
    if is_fitted(settings) and settings.compression_map:
        raise RingpassError(
            f"{where}.loss: {settings.loss.name} trains no network, so it takes no compression_map"
        )


def is_fitted(settings: DetectorSettings) -> bool:
    head = LOSSES.factories.get(settings.loss.name)
    return isinstance(head, type) and issubclass(head, FittedHead)
