"""One step of training: the optimiser, its schedule, mixed precision and compilation."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ringpass.common.hashing import seed_from
from ringpass.models.detector import Detector
from ringpass.training.checkpoint import TrainingState
from ringpass.training.settings import TrainSettings

COMPILE_STEPS = 10_000  # compiling takes about a minute, which a shorter run does not win back


def make_optimizer(detector: Detector, settings: TrainSettings) -> torch.optim.Optimizer:
    parameters = list(detector.parameters())
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0},  # the radius too
    ]
    if settings.optimizer == "sgd":
        return torch.optim.SGD(groups, momentum=0.9)
    return torch.optim.AdamW(groups, fused=True)


def learning_rate_at(step: int, total: int, settings: TrainSettings) -> float:
    warmup = int(settings.warmup_share * total)
    if step < warmup:
        return settings.learning_rate * (step + 1) / warmup
    if settings.schedule == "constant":
        return settings.learning_rate
    return settings.learning_rate * (1 + math.cos(math.pi * (step - warmup) / (total - warmup))) / 2


def make_step(
    state: TrainingState, settings: TrainSettings, total: int, precision: torch.dtype
) -> Callable[[Tensor, Tensor], None]:
    """A function that trains on one batch and its labels. On a GPU it never waits for a result."""
    detector, optimizer, scaler = state.detector, state.optimizer, state.scaler
    device, parameters = detector.device, list(detector.parameters())
    on_cuda = device.type == "cuda"

    def compute_loss(inputs: list[Tensor], labels: Tensor) -> Tensor:
        with torch.autocast(device.type, precision, enabled=precision != torch.float32):
            embeddings = detector.embed(inputs)
        return detector.head(embeddings.float(), labels)

    loss_of: Callable[[list[Tensor], Tensor], Tensor] = compute_loss
    if {"auto": on_cuda and total >= COMPILE_STEPS, "always": True}.get(settings.compile):
        # At the papers' batch sizes a GPU mostly waits for Python; a CUDA graph ends that.
        torch.backends.cudnn.benchmark = True
        loss_of = torch.compile(compute_loss, mode="reduce-overhead", dynamic=False)

    def step(batch: Tensor, labels: Tensor) -> None:
        if not detector.training:
            detector.train()
        # So that dropout repeats after a resume. torch.manual_seed would also walk the stack.
        seed = seed_from(settings.seed, state.step)
        torch.default_generator.manual_seed(seed)
        if on_cuda:
            torch.cuda.manual_seed(seed)
        rate = learning_rate_at(state.step, total, settings)
        for group in optimizer.param_groups:
            group["lr"] = rate
        optimizer.zero_grad()
        batch, labels = (tensor.to(device, non_blocking=on_cuda) for tensor in (batch, labels))
        loss = loss_of(detector.inputs(batch), labels)
        scaler.scale(loss).backward()
        if settings.clip_norm:
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(parameters, settings.clip_norm)
        scaler.step(optimizer)
        scaler.update()
        state.epoch_loss = state.epoch_loss + loss.detach()
        state.step += 1

    return step
