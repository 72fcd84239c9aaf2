import math

import numpy as np
import pytest
import torch

from ringpass import ConcentricRingLoss


def plain_loss(x, y, weight, r1, beta, margin, euclidean_weight):
    """The formulas in float64, for angles short of theta + beta = pi."""
    n = np.linalg.norm(x, axis=1)
    theta = np.arccos(x @ weight.T / n[:, None] / np.linalg.norm(weight, axis=1))
    logits = n[:, None] * np.cos(theta + beta * np.eye(2)[y])
    angular = np.mean(np.logaddexp(*logits.T) - logits[np.arange(len(y)), y])
    rings = [np.mean((n[y == c] - r) ** 2) for c, r in enumerate([r1, r1 + margin]) if c in y]
    return angular + euclidean_weight * sum(rings)


@pytest.mark.parametrize("labels", [[0, 1, 1, 1, 0, 1], [0] * 6, [1] * 6])
@pytest.mark.parametrize("options", [(0.5, 10, 1), (0.2, 3, 0.1), (0.5, 10, 0)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-10), (torch.float32, 1e-5)])
def test_agrees_with_the_formulas(labels, options, dtype, tolerance):
    torch.manual_seed(0)
    loss, x = ConcentricRingLoss(16, *options).to(dtype), 2 * torch.randn(6, 16, dtype=dtype)
    weight = loss.weight.detach().double().numpy()
    expected = plain_loss(
        x.double().numpy(), np.array(labels), weight, loss.radius.item(), *options
    )
    assert loss(x, torch.tensor(labels)).item() == pytest.approx(expected, rel=tolerance)


def test_its_parameters_are_the_public_ones():
    shapes = {name: p.shape for name, p in ConcentricRingLoss(8).named_parameters()}
    assert shapes == {"weight": (2, 8), "radius": ()}


def test_grows_with_the_angle_all_the_way_to_pi():
    loss = ConcentricRingLoss(3, euclidean_weight=0).double()
    loss.weight.data = torch.eye(3).double()[[0, 2]]
    angles = torch.linspace(0, math.pi, 400).double()
    points = 4 * torch.stack([angles.cos(), angles.sin(), 0 * angles], 1)
    steps = torch.stack([loss(point[None], torch.tensor([0])) for point in points]).diff()
    assert 0 < steps.min() < steps.max() < 0.05  # and without a jump


@pytest.mark.parametrize("length", [3.0, -3.0, 0.0])
def test_gradients_are_finite_along_a_class_weight_and_at_the_origin(length):
    loss = ConcentricRingLoss(4)
    x = (length * loss.weight.detach()).requires_grad_()
    loss(x, torch.tensor([0, 1])).backward()
    assert all(tensor.grad.isfinite().all() for tensor in (x, loss.weight, loss.radius))


def test_stays_in_float32_under_autocast():
    loss, x, y = ConcentricRingLoss(8), torch.randn(4, 8).bfloat16(), torch.tensor([0, 1, 0, 1])
    with torch.autocast("cpu", torch.bfloat16):
        mixed = loss(x, y)
    assert mixed == loss(x.float(), y)


def test_draws_reals_to_the_learned_radius_and_fakes_a_margin_beyond():
    torch.manual_seed(0)
    loss, y = ConcentricRingLoss(8), torch.arange(20) % 2
    x = (3 * torch.randn(20, 8)).requires_grad_()
    optimizer = torch.optim.Adam([x, *loss.parameters()], 0.1)
    for _ in range(300):
        optimizer.zero_grad()
        loss(x, y).backward()
        optimizer.step()
    assert abs(loss.radius.item() - 2) > 0.5
    torch.testing.assert_close(x.norm(dim=1), loss.radius + 10 * y, atol=0.2, rtol=0)
    assert (loss.logits(x).argmax(1) == y).all()
