"""MTCNN's three networks, run from the weights that facenet-pytorch ships.

Its own modules take seconds to import, and much of their time goes to Python.
"""

from functools import cache
from importlib.metadata import distribution
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ringpass.media.image import Pixels

Name = Literal["pnet", "rnet", "onet"]
Layer = tuple[Tensor, Tensor, Tensor | None]  # weight, bias, and the slopes of its PReLU
_POOLS = {"pnet": (2, 0, 0), "rnet": (3, 3, 0), "onet": (3, 3, 2, 0)}  # after each convolution
_PICTURES_AT_ONCE = 128


@torch.inference_mode()
def run_network(name: Name, pictures: Pixels) -> NDArray[np.float32]:
    """(N, outputs), or (N, outputs, rows, columns) from pnet. The outputs are the chance of a face,
    four shifts of the box and, from onet, the x and then the y of five landmarks."""
    batches = torch.from_numpy(pictures).permute(0, 3, 1, 2).split(_PICTURES_AT_ONCE)
    outputs = torch.cat([_forward(name, batch.float().sub_(127.5).div_(128)) for batch in batches])
    outputs[:, 1].sub_(outputs[:, 0]).sigmoid_()  # the softmax of two
    return outputs[:, 1:].numpy()


def _forward(name: Name, values: Tensor) -> Tensor:
    for number, (weight, bias, slopes) in enumerate(_layers(name)):
        if weight.ndim == 4:
            values = functional.conv2d(values, weight, bias)
        else:  # the first dense layer was trained on width, height, channel
            flat = values.permute(0, 3, 2, 1).flatten(1) if values.ndim == 4 else values
            values = functional.linear(flat, weight, bias)
        if slopes is not None:
            values = functional.prelu(values, slopes)
        if number < len(_POOLS[name]) and (size := _POOLS[name][number]):
            values = functional.max_pool2d(values, size, 2, ceil_mode=True)
    return values


@cache
def _layers(name: Name) -> list[Layer]:
    path = distribution("facenet-pytorch").locate_file(f"facenet_pytorch/data/{name}.pt")
    state: dict[str, Tensor] = torch.load(str(path), weights_only=True)
    # Empty channels up to a multiple of 16, on which a CPU's kernels are several times quicker.
    spare = -len(state["conv1.bias"]) % 16
    for key, axis in [
        ("conv1.weight", 0),
        ("conv1.bias", 0),
        ("prelu1.weight", 0),
        ("conv2.weight", 1),
    ]:
        state[key] = functional.pad(state[key].transpose(axis, -1), (0, spare)).transpose(axis, -1)

    names = [key.removesuffix(".bias") for key in state if key.endswith(".bias")]
    heads = [layer for layer in names if "_" in layer]
    layers: list[Layer] = [
        (state[f"{layer}.weight"], state[f"{layer}.bias"], state[f"prelu{layer[-1]}.weight"])
        for layer in names
        if layer not in heads
    ]
    weight, bias = (torch.cat([state[f"{h}.{part}"] for h in heads]) for part in ("weight", "bias"))
    return [
        (w.contiguous(memory_format=torch.channels_last) if w.ndim == 4 else w, b, slopes)
        for w, b, slopes in [*layers, (weight, bias, None)]
    ]
