"""Choosing the device and the precision by what the machine has."""

import torch

from ringpass.common.errors import RingpassError
from ringpass.models.settings import Device, Precision

# On a CPU, bfloat16 has given NaN with inputs so small that the backbone's maps shrank to 1x1.
_MIN_CPU_BFLOAT16_SIDE = 64


def pick_device(wanted: Device = "auto") -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if wanted == "auto":
        return torch.device(next(name for name, found in present.items() if found))
    if not present[wanted]:
        raise RingpassError(f"device: torch finds no {wanted} here; use auto or cpu")
    return torch.device(wanted)


def pick_precision(
    device: torch.device, input_side: int, wanted: Precision = "auto"
) -> torch.dtype:
    """Half precision only where the hardware has it: emulated, it is many times slower."""
    if wanted != "auto":
        return getattr(torch, wanted)
    if device.type == "cuda":
        major, _ = torch.cuda.get_device_capability(device)
        return torch.bfloat16 if major >= 8 else torch.float16 if major == 7 else torch.float32
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native and input_side >= _MIN_CPU_BFLOAT16_SIDE else torch.float32
