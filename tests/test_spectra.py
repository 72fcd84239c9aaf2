import numpy as np
import pytest
import pywt
import torch

import ringpass
from ringpass.common.settings import Part
from ringpass.spectra.representations import REPRESENTATIONS
from ringpass.spectra.wavelets import haar


def plain_bihpf(x, sigma=0.01, cutoff=40, pixel_filter="spectrum", frequency_filter="highpass"):
    """The formulas, on the whole plane, in float64."""
    v, u = np.meshgrid(*(np.round(np.fft.fftfreq(n) * n) for n in x.shape[::-1]))
    r2 = u**2 + v**2
    window = -sigma * r2 * np.exp(-(sigma**2) * r2 / 2) / (2 * np.pi)
    z = np.abs(np.fft.fft2(x))
    if pixel_filter == "spectrum":
        z = np.fft.fft2(window * np.fft.ifft2(z)).real
    elif pixel_filter == "image":
        z = np.abs(np.fft.fft2(x * np.fft.fftshift(window)))
    if frequency_filter != "none":
        z[(r2 <= cutoff**2) == (frequency_filter == "highpass")] = 0
    return np.fft.fftshift(z)


@pytest.mark.parametrize("shape", [(256, 256), (97, 128), (128, 101), (95, 95)])
@pytest.mark.parametrize("pixel_filter", ["spectrum", "image", "none"])
@pytest.mark.parametrize("frequency_filter", ["highpass", "lowpass", "none"])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-10), (torch.float32, 1e-4)])
def test_bihpf_agrees_with_the_formulas(shape, pixel_filter, frequency_filter, dtype, tolerance):
    x = np.random.default_rng(0).random(shape)
    filters = {"pixel_filter": pixel_filter, "frequency_filter": frequency_filter}
    expected = plain_bihpf(x, **filters)
    found = ringpass.bihpf(torch.tensor(x, dtype=dtype), **filters).numpy()
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)


def test_the_papers_cutoff_removes_5025_bins_and_the_rest_is_signed():
    spectrum = ringpass.bihpf(torch.rand(256, 256, dtype=torch.float64))
    assert (spectrum == 0).sum() == 5025
    assert spectrum.min() < 0 < spectrum.max()


def test_bihpf_takes_any_leading_dimensions():
    batch = torch.rand(2, 3, 64, 64, dtype=torch.float64)
    torch.testing.assert_close(
        ringpass.bihpf(batch, 0.04, 10)[1, 2], ringpass.bihpf(batch[1, 2], 0.04, 10)
    )
    assert ringpass.bihpf(batch[:0]).shape == (0, 3, 64, 64)


def test_bihpf_refuses_bytes():
    with pytest.raises(ValueError, match=r"floats in \[0, 1\]"):
        ringpass.bihpf(torch.zeros(8, 8, dtype=torch.uint8))


def test_bihpf_has_gradients_after_use_in_inference():
    with torch.inference_mode():
        ringpass.bihpf(torch.rand(24, 24), cutoff=3)
    x = torch.rand(24, 24, requires_grad=True)
    ringpass.bihpf(x, cutoff=3).square().sum().backward()
    assert x.grad.abs().sum() > 0


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_the_stored_half_plane_decodes_to_the_transform_of_the_luma(scale):
    pixels = torch.randint(0, 256, (1, 256, 256, 3), dtype=torch.uint8)
    representation = REPRESENTATIONS.build(Part(name="bihpf", scale=scale), 256)
    stored = representation.encode(pixels)
    assert (stored.dtype, stored.shape) == (torch.float16, (1, 1, 256, 129))
    expected = plain_bihpf(pixels[0].numpy() @ [0.299, 0.587, 0.114] / 255)
    if scale == "log":
        expected = np.sign(expected) * np.log1p(abs(expected))
    np.testing.assert_allclose(representation.decode(stored)[0, 0], expected, rtol=1e-3, atol=0.02)


@pytest.mark.parametrize("pixel_filter", ["spectrum", "image", "none"])
@pytest.mark.parametrize(("size", "sigma"), [(256, 0.01), (1024, 0.001), (64, 1.0)])
def test_the_brightest_images_fit_float16(pixel_filter, size, sigma):
    white = torch.full((size, size, 3), 255, dtype=torch.uint8)
    stripes = white * (torch.arange(size) % 2)[:, None].byte()
    part = Part(name="bihpf", sigma=sigma, pixel_filter=pixel_filter, frequency_filter="none")
    assert REPRESENTATIONS.build(part, size).encode(torch.stack([white, stripes])).isfinite().all()


def test_a_gray_image_has_no_chroma_spectrum():
    pixels = torch.randint(0, 256, (1, 64, 64, 1), dtype=torch.uint8).expand(-1, -1, -1, 3)
    stored = REPRESENTATIONS.build(Part(name="bihpf", color="ycbcr", cutoff=4), 64).encode(pixels)
    assert stored[0, 1:].abs().max() < 1e-4 * stored[0, 0].abs().max()


@pytest.mark.parametrize("shape", [(16, 16), (299, 299), (10, 7)])
def test_haar_agrees_with_pywavelets(shape):
    images = np.random.default_rng(0).random((2, 3, *shape))
    approximation, details = pywt.dwt2(images, "haar")
    expected = np.stack([approximation, *details], 2).reshape(2, 12, *approximation.shape[-2:])
    np.testing.assert_allclose(haar(torch.tensor(images)), expected, atol=1e-12)
