"""The one training loop. It is given training and validation rows, and never sees a test row."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import torch

from ringpass.common.errors import RingpassError
from ringpass.common.parallel import ordered_map
from ringpass.common.progress import progress, say
from ringpass.common.signals import Stopped, uninterrupted
from ringpass.datasets.cache import Cache
from ringpass.models.classical import FittedHead
from ringpass.models.detector import Detector
from ringpass.models.hardware import pick_device, pick_precision
from ringpass.models.settings import DetectorSettings
from ringpass.scoring.scores import read_batches
from ringpass.training import ranks
from ringpass.training.batches import BalancedBatches
from ringpass.training.checkpoint import TrainingState, read_checkpoint
from ringpass.training.fitting import fit_head
from ringpass.training.settings import TrainSettings
from ringpass.training.step import make_optimizer, make_step
from ringpass.training.validation import is_worth_keeping, validate

History = list[dict[str, float]]
CHECKPOINT_SECONDS = 120  # within an epoch; each epoch's end is saved too
STATISTICS_ROWS = 4096


@dataclass(frozen=True)
class Trained:
    detector: Detector  # with the weights of the epoch that validation chose
    epoch: int
    history: History
    hardware: dict[str, str | int]

    @property
    def kept(self) -> dict[str, float]:
        """That epoch's row."""
        return self.history[self.epoch - 1]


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
    saved = read_checkpoint(checkpoint)
    resuming = saved is not None
    torch.manual_seed(settings.seed)
    size = cache.info.crop.options["size"]
    detector = Detector(architecture, size, settings.pretrained and not resuming)
    for branch in () if resuming else detector.branches:
        branch.representation.load_pretrained()
    detector.place(device)
    if not resuming and architecture.standardize != "none":
        sample = train_rows.sample(min(len(train_rows), STATISTICS_ROWS), random_state=0)
        detector.fit_statistics(read_batches(cache, sample, device))
    hardware: dict[str, str | int] = {
        "device": device.type,
        "precision": "float32",
        "threads": torch.get_num_threads(),
    }
    if isinstance(detector.head, FittedHead):
        loss = fit_head(detector, detector.head, cache, train_rows, settings).item()
        row = {"epoch": 1, "step": 1, "train_loss": loss}
        row |= validate(detector, cache, val_rows, settings.calibrate)
        say(f"validation AUC {row['val_auc']:.3f}")
        on_epoch([row])
        return Trained(detector, 1, [row], hardware)

    precision = pick_precision(device, detector.input_side, settings.precision)
    hardware["precision"] = str(precision).removeprefix("torch.")
    scaler = torch.GradScaler(device.type, enabled=precision == torch.float16)
    state = TrainingState(detector, make_optimizer(detector, settings), scaler)
    if saved is not None:
        state.restore(saved)
        saved.clear()
    if len(state.history) < settings.epochs:
        _descend(state, cache, train_rows, val_rows, settings, precision, checkpoint, on_epoch)
    detector.load_state_dict(state.best_weights)
    return Trained(detector, state.best_epoch, state.history, hardware)


def _descend(
    state: TrainingState,
    cache: Cache,
    train_rows: pd.DataFrame,
    val_rows: pd.DataFrame,
    settings: TrainSettings,
    precision: torch.dtype,
    checkpoint: Path,
    on_epoch: Callable[[History], None],
) -> None:
    device = state.detector.device
    steps_per_epoch = settings.steps_per_epoch or math.ceil(len(train_rows) / settings.batch_size)
    total = settings.epochs * steps_per_epoch
    dtype = str(precision).removeprefix("torch.")
    if state.step:
        _tell(f"resuming from step {state.step}")
    where = device.type if ranks.count() == 1 else f"{ranks.count()} {device.type} processes"
    _tell(f"{len(train_rows)} crops, {total} steps on {where} in {dtype}")

    step = make_step(state, settings, total, precision)
    draw = BalancedBatches(cache, train_rows, settings, pinned=device.type == "cuda")
    loaders = 1 if device.type == "cpu" else min(4, torch.get_num_threads())
    batches = ordered_map(draw, range(state.step, total), loaders)
    shown = {"initial": state.step, "total": total, "unit": "step", "disable": ranks.rank() > 0}
    saved_at, in_steps = time.monotonic(), 0.0

    def settle() -> None:
        """All that is due between two steps. A run that was stopped in validation begins here."""
        nonlocal saved_at
        epoch_ended = state.step // steps_per_epoch > len(state.history)
        if epoch_ended:
            _end_epoch(state, cache, val_rows, steps_per_epoch, settings.calibrate)
        if epoch_ended or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            with uninterrupted():
                _save(state, checkpoint)
            saved_at = time.monotonic()
        if epoch_ended:
            on_epoch(state.history)

    try:
        settle()
        for batch, labels in progress(batches, "training", **shown):
            started = time.monotonic()
            with uninterrupted():
                step(batch, labels)
            in_steps += time.monotonic() - started
            settle()
    except Stopped:
        _save(state, checkpoint)
        _tell(f"saved a checkpoint at step {state.step}")
        raise
    _tell(f"the steps took {in_steps:.1f} s")


def _tell(message: str) -> None:
    if ranks.rank() == 0:
        say(message)


def _save(state: TrainingState, checkpoint: Path) -> None:
    _require_finite_loss(state)
    if ranks.rank() == 0:
        state.save(checkpoint)


def _require_finite_loss(state: TrainingState) -> None:
    if not math.isfinite(loss := state.epoch_loss.item()):
        raise RingpassError(
            f"the loss became {loss} by step {state.step}: lower learning_rate, or train in float32"
        )


def _end_epoch(
    state: TrainingState, cache: Cache, val_rows: pd.DataFrame, steps: int, calibrate: bool
) -> None:
    _require_finite_loss(state)
    epoch, loss = state.step // steps, state.epoch_loss.item() / steps
    row = {"epoch": epoch, "step": state.step, "train_loss": loss}
    row |= validate(state.detector, cache, val_rows, calibrate)
    with uninterrupted():
        state.history.append(row)
        state.epoch_loss = torch.zeros(())
        aucs = [row["val_auc"] for row in state.history]
        if is_worth_keeping(aucs, val_rows.groupby("label")["path"].nunique().min()):
            state.best_epoch, state.best_weights = epoch, state.detector.weights()
    _tell(f"epoch {epoch}: loss {loss:.3f}, validation AUC {aucs[-1]:.3f}")
