"""The ring loss beside a linear layer's cross-entropy, forward and backward.

python benchmarks/ring_loss.py
"""

from functools import partial

import torch
from harness import race

from ringpass import ConcentricRingLoss
from ringpass.models.losses import SoftmaxLoss

CALLS = 20


def descend(loss, embeddings, _):
    labels = torch.arange(len(embeddings)) % 2
    for _ in range(CALLS):
        loss(embeddings, labels).backward()


def main():
    for batch, dim in ((32, 256), (4096, 2048)):
        embeddings = torch.randn(batch, dim, requires_grad=True)
        losses = {"softmax": SoftmaxLoss(dim), "ring": ConcentricRingLoss(dim)}
        seconds = race(
            {name: partial(descend, loss, embeddings) for name, loss in losses.items()}, 2
        )
        for name, taken in seconds.items():
            print(f"{name:8}{batch:5} x {dim:4}{1000 * taken / CALLS:8.2f} ms")


if __name__ == "__main__":
    main()
