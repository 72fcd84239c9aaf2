"""The one training loop. It is given training and validation rows, and never sees a test row."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from ringpass.common.errors import RingpassError
from ringpass.common.parallel import ordered_map
from ringpass.common.progress import progress, say
from ringpass.datasets.cache import Cache
from ringpass.models.detector import Detector
from ringpass.models.hardware import pick_device, pick_precision
from ringpass.models.settings import DetectorSettings
from ringpass.scoring.metrics import compute_metrics, file_scores, fit_threshold
from ringpass.scoring.scores import BATCH_SIZE, score_rows
from ringpass.training.batches import BalancedBatches
from ringpass.training.checkpoint import TrainingState
from ringpass.training.settings import TrainSettings
from ringpass.training.step import make_optimizer, make_step

History = list[dict[str, float]]
CHECKPOINT_SECONDS = 120  # within an epoch; each epoch's end is saved too
STATISTICS_ROWS = 4096


@dataclass(frozen=True)
class Trained:
    detector: Detector  # with the weights of the epoch that validation chose
    epoch: int
    threshold: float
    history: History
    hardware: dict[str, str | int]


def train(
    cache: Cache,
    train_rows: pd.DataFrame,
    val_rows: pd.DataFrame,
    architecture: DetectorSettings,
    settings: TrainSettings,
    checkpoint: Path,
    on_epoch: Callable[[History], None] = lambda history: None,
) -> Trained:
    """Train from the start, or from `checkpoint` if it exists."""
    device = pick_device(settings.device)
    state, precision = _start(cache, train_rows, architecture, settings, device, checkpoint)
    steps_per_epoch = settings.steps_per_epoch or math.ceil(len(train_rows) / settings.batch_size)
    total = settings.epochs * steps_per_epoch
    hardware: dict[str, str | int] = {
        "device": device.type,
        "precision": str(precision).removeprefix("torch."),
        "threads": torch.get_num_threads(),
    }
    say(f"{len(train_rows)} crops, {total} steps on {device.type} in {hardware['precision']}")

    step = make_step(state, settings, total, precision)
    draw = BalancedBatches(cache, train_rows, settings, pinned=device.type == "cuda")
    loaders = 1 if device.type == "cpu" else min(4, torch.get_num_threads())
    batches = ordered_map(draw, range(state.step, total), loaders)
    saved_at = time.monotonic()
    for batch, labels in progress(
        batches, "training", initial=state.step, total=total, unit="step"
    ):
        step(batch, labels)
        epoch_ended = state.step % steps_per_epoch == 0
        if epoch_ended:
            _end_epoch(state, cache, val_rows, steps_per_epoch)
        if epoch_ended or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            state.save(checkpoint)
            saved_at = time.monotonic()
        if epoch_ended:
            on_epoch(state.history)

    state.detector.load_state_dict(state.best_weights)
    threshold = state.history[state.best_epoch - 1]["threshold"]
    return Trained(state.detector, state.best_epoch, threshold, state.history, hardware)


def _start(
    cache: Cache,
    rows: pd.DataFrame,
    architecture: DetectorSettings,
    settings: TrainSettings,
    device: torch.device,
    checkpoint: Path,
) -> tuple[TrainingState, torch.dtype]:
    resuming = checkpoint.exists()
    torch.manual_seed(settings.seed)
    size = cache.info.crop.options["size"]
    detector = Detector(architecture, size, settings.pretrained and not resuming).place(device)
    smallest_input = min(branch.side for branch in detector.branches)
    precision = pick_precision(device, smallest_input, settings.precision)
    scaler = torch.GradScaler(device.type, enabled=precision == torch.float16)
    state = TrainingState(detector, make_optimizer(detector, settings), scaler)
    if resuming:
        state.restore(checkpoint)
        say(f"resuming from step {state.step}")
        return state, precision
    sample = rows.sample(min(len(rows), STATISTICS_ROWS), random_state=0)
    for branch in detector.branches:
        branch.fit_statistics(
            torch.from_numpy(cache.read(sample[i : i + BATCH_SIZE])).to(device)
            for i in range(0, len(sample), BATCH_SIZE)
        )
    return state, precision


def _end_epoch(state: TrainingState, cache: Cache, val_rows: pd.DataFrame, steps: int) -> None:
    epoch, loss = state.step // steps, state.epoch_loss.item() / steps
    if not math.isfinite(loss):
        raise RingpassError(
            f"the loss became {loss} in epoch {epoch}: lower learning_rate, or train in float32"
        )
    # By file: a threshold fitted to frames can lie where no mean of frames does.
    scores = file_scores(score_rows(state.detector, cache, val_rows)[["path", "label", "p_fake"]])
    labels, p_fake = scores["label"], scores["p_fake"]
    threshold = fit_threshold(labels, p_fake)
    metrics = compute_metrics(labels, p_fake, threshold)
    p_right = p_fake.where(labels == 1, 1 - p_fake).clip(lower=1e-15)
    row = {
        "epoch": epoch,
        "step": state.step,
        "train_loss": loss,
        "val_log_loss": float(-np.log(p_right).mean()),
        "val_auc": metrics["auc"],
        "val_balanced_accuracy": metrics["balanced_accuracy"],
        "threshold": threshold,
        **state.detector.head.learned_values(),
    }
    state.history.append({name: value for name, value in row.items() if value is not None})
    state.epoch_loss = torch.zeros(())
    if is_worth_keeping([row["val_auc"] for row in state.history], labels.value_counts().min()):
        state.best_epoch, state.best_weights = epoch, state.detector.weights()
    say(f"epoch {epoch}: loss {loss:.3f}, validation AUC {metrics['auc']:.3f}")


def is_worth_keeping(aucs: list[float], files_per_class: int) -> bool:
    """Whether the last epoch is within one standard error of the best.

    On a small validation set the plain maximum often falls by chance on a half-trained epoch.
    The variance of an AUC is at most a (1 - a) / n, where n counts the smaller class.
    """
    return aucs[-1] + math.sqrt(aucs[-1] * (1 - aucs[-1]) / files_per_class) >= max(aucs)
