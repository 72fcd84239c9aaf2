"""A process's place among those that train one model. Alone, it is the first of one."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import pandas as pd
import torch
from torch import Tensor, distributed, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode


def rank() -> int:
    return distributed.get_rank() if count() > 1 else 0


def count() -> int:
    joined = distributed.is_available() and distributed.is_initialized()
    return distributed.get_world_size() if joined else 1


def own_share(length: int) -> slice:
    return slice(length * rank() // count(), length * (rank() + 1) // count())


def gather_rows(own: pd.DataFrame) -> pd.DataFrame:
    if count() == 1:
        return own
    tables = [own] * count()
    distributed.all_gather_object(tables, own)
    return pd.concat(tables, ignore_index=True)


def gather(own: Tensor) -> Tensor:
    """Every process's rows, in order of rank. The gradient reaches the process that made each."""
    if count() == 1:
        return own
    nothing = torch.zeros_like(own)
    return _Sum.apply(torch.cat([own if n == rank() else nothing for n in range(count())]))


def share_batch_norms(network: nn.Module, device: torch.device) -> AbstractContextManager[Any]:
    """Within this context, the network normalises by the statistics of the whole batch."""
    if count() > 1 and device.type != "cuda":
        return _WholeBatchNorm()
    if count() > 1:
        from timm.layers.norm_act import convert_sync_batchnorm  # torch's would drop activations

        convert_sync_batchnorm(network)
    return nullcontext()


class _Sum(torch.autograd.Function):
    """Over the processes, forward and backward."""

    @staticmethod
    def forward(context: Any, own: Tensor) -> Tensor:
        distributed.all_reduce(total := own.clone(memory_format=torch.contiguous_format))
        return total

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return _Sum.forward(context, gradient)


class _WholeBatchNorm(TorchFunctionMode):
    """What SyncBatchNorm does, for the CPU, where it refuses to run."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is not functional.batch_norm or not kwargs["training"]:
            return function(*args, **kwargs or {})
        own, *running = args
        values = own.movedim(1, -1).float()
        rows, total = values.flatten(0, -2), own.numel() // own.shape[1] * count()
        mean = _Sum.apply(rows.sum(0)) / total
        variance = _Sum.apply((rows - mean).square().sum(0)) / total
        for buffer, now in zip(running, (mean, variance * total / (total - 1)), strict=True):
            if buffer is not None:
                buffer.lerp_(now.detach(), kwargs["momentum"])
        values = (values - mean) * (variance + kwargs["eps"]).rsqrt()
        if kwargs["weight"] is not None:
            values = values * kwargs["weight"] + kwargs["bias"]
        return values.movedim(-1, 1).to(own.dtype)
