"""One step of training: the optimiser, its schedule, mixed precision and compilation."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from ringpass.common.hashing import seed_from
from ringpass.models.compression_map import CompressionMap
from ringpass.models.detector import Detector
from ringpass.spectra.representations import to_images
from ringpass.training import ranks
from ringpass.training.checkpoint import TrainingState
from ringpass.training.settings import TrainSettings

COMPILE_STEPS = 10_000  # compiling takes about a minute, which a shorter run does not win back


class Objective(nn.Module):
    """The loss of a batch. Processes that share one each take the loss of all of it, since means
    of classes and the mining of triplets do not split into sums."""

    def __init__(self, detector: Detector, precision: torch.dtype) -> None:
        super().__init__()
        self.detector, self.precision = detector, precision
        self.norms = ranks.share_batch_norms(detector, detector.device)

    def forward(self, inputs: list[Tensor], labels: Tensor) -> Tensor:
        mixed = self.precision != torch.float32
        with torch.autocast(labels.device.type, self.precision, enabled=mixed), self.norms:
            embeddings = self.detector.embed(inputs)
        return self.detector.head(ranks.gather(embeddings.float()), ranks.gather(labels))


def make_optimizer(detector: Detector, settings: TrainSettings) -> torch.optim.Optimizer:
    parameters = detector.classifier_parameters()
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0},  # the radius too
    ]
    if detector.compression:
        groups.append({"params": [detector.compression.weight], "weight_decay": 0})
    if settings.optimizer == "sgd":
        return torch.optim.SGD(groups, momentum=0.9)
    return torch.optim.AdamW(groups, fused=True)


def learning_rate_at(step: int, total: int, settings: TrainSettings) -> float:
    warmup = int(settings.warmup_share * total)
    if step < warmup:
        return settings.learning_rate * (step + 1) / warmup
    if settings.schedule == "constant":
        return settings.learning_rate
    if settings.schedule == "step":
        return settings.learning_rate / (2 if 3 * step >= 2 * total else 1)
    return settings.learning_rate * (1 + math.cos(math.pi * (step - warmup) / (total - warmup))) / 2


def make_step(
    state: TrainingState, settings: TrainSettings, total: int, precision: torch.dtype
) -> Callable[[Tensor, Tensor], None]:
    """A function that trains on a batch of reals, then fakes. On a GPU it waits for no result."""
    detector, optimizer, scaler = state.detector, state.optimizer, state.scaler
    device, parameters = detector.device, detector.classifier_parameters()
    on_cuda = device.type == "cuda"

    compute_loss = Objective(detector, precision)
    loss_of: Callable[[list[Tensor], Tensor], Tensor] = compute_loss
    if ranks.count() > 1:
        # A static graph may have unused layers, as a fusion's backbones do.
        loss_of = DistributedDataParallel(compute_loss, static_graph=True)
    elif {"auto": on_cuda and total >= COMPILE_STEPS, "always": True}.get(settings.compile):
        # At the papers' batch sizes a GPU mostly waits for Python; a CUDA graph ends that.
        torch.backends.cudnn.benchmark = True
        loss_of = torch.compile(compute_loss, mode="reduce-overhead", dynamic=False)

    def descend(loss: Tensor, moved: list[Tensor]) -> Tensor:
        scaler.scale(loss).backward(inputs=moved)
        if settings.clip_norm:
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(moved, settings.clip_norm)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        return loss.detach()

    def descend_with_map(compression: CompressionMap, images: Tensor, labels: Tensor) -> Tensor:
        """The classifier learns plain and compressed images (Eq. 5); then the map learns to pass
        compressed fakes off as reals (Eq. 6)."""
        both = torch.cat([images, compression(images).detach()])
        loss = descend(2 * loss_of(detector.inputs(both), labels.repeat(2)), parameters)
        # On fakes alone, batch statistics would take away what they have in common: the artifacts.
        detector.eval()
        fakes = slice(len(labels) // 2, None)
        disguised = detector.inputs(compression(images[fakes]))
        descend(compute_loss(disguised, torch.zeros_like(labels[fakes])), [compression.weight])
        return loss

    def step(batch: Tensor, labels: Tensor) -> None:
        if not detector.training:
            detector.train()
        # So that dropout repeats after a resume. torch.manual_seed would also walk the stack.
        seed = seed_from(settings.seed, state.step) + ranks.rank()
        torch.default_generator.manual_seed(seed)
        if on_cuda:
            torch.cuda.manual_seed(seed)
        rate = learning_rate_at(state.step, total, settings)
        for group in optimizer.param_groups:
            group["lr"] = rate
        batch, labels = (tensor.to(device, non_blocking=on_cuda) for tensor in (batch, labels))
        if detector.compression:
            loss = descend_with_map(detector.compression, to_images(batch), labels)
        else:
            loss = descend(loss_of(detector.inputs(batch), labels), parameters)
        state.epoch_loss = state.epoch_loss + loss
        state.step += 1

    return step
