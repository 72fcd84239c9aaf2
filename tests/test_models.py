import pytest
import timm
import torch
from samples import TINY_FEATURES

from ringpass import RingpassError
from ringpass.models.classical import FittedHead
from ringpass.models.detector import Detector
from ringpass.models.hardware import pick_device, pick_precision
from ringpass.models.losses import LOSSES
from ringpass.models.settings import DetectorSettings
from ringpass.spectra.representations import REPRESENTATIONS


def pixels(size=96):
    return torch.randint(0, 256, (4, size, size, 3), dtype=torch.uint8)


def detector(size=96, pretrained=False, **settings):
    return Detector(DetectorSettings(**{"backbone": "test_resnet", **settings}), size, pretrained)


SEEN = [TINY_FEATURES if name == "features" else name for name in REPRESENTATIONS.factories]
TRAINED_LOSSES = [
    name for name, head in LOSSES.factories.items() if not issubclass(head, FittedHead)
]


@pytest.mark.parametrize(
    ("representation", "loss"),
    [
        *((name, "softmax") for name in SEEN),
        *((["rgb", "haar"], name) for name in TRAINED_LOSSES),
    ],
)
def test_every_representation_and_loss_trains_every_parameter(representation, loss):
    model = detector(representation=representation, loss=loss)
    model.head(model(pixels()), torch.tensor([0, 0, 1, 1])).backward()
    learning = [p for name, p in model.named_parameters() if ".frozen." not in name]
    assert all(p.grad is not None and p.grad.isfinite().all() for p in learning)


@pytest.mark.parametrize("representation", ["bihpf", ["rgb", "haar"]])
@pytest.mark.parametrize(
    ("backbone", "size"),
    [
        ("resnet50", 96),
        ("legacy_xception", 99),
        ("mobilenetv3_small_050", 96),
        ("test_convnext", 96),
        ("test_vit", 96),
        ("swin_tiny_patch4_window7_224", 96),
    ],
)
def test_any_family_of_backbone_serves_one_branch_or_two(backbone, size, representation):
    model = detector(size, backbone=backbone, representation=representation).eval()
    assert model.head.logits(model(pixels(size))).shape == (4, 2)


@pytest.mark.parametrize("representation", SEEN)
def test_a_cached_representation_gives_the_embeddings_of_its_pixels(representation):
    model, batch = detector(representation=representation).eval(), pixels()
    assert torch.equal(model(batch), model(model.branches[0].representation.encode(batch)))


@pytest.mark.parametrize(("standardize", "axes"), [("channel", (0, 2, 3)), ("position", 0)])
def test_the_first_layer_standardises_by_the_data_that_it_was_fitted_to(standardize, axes):
    model = detector(representation="haar", standardize=standardize)
    batches = [pixels(), pixels() // 2]
    model.fit_statistics(batches)
    deviation, mean = torch.std_mean(model.inputs(torch.cat(batches))[0], axes, correction=0)
    assert mean.abs().max() < 1e-3
    assert (deviation - 1).abs().max() < 1e-3


def test_missing_weights_are_an_error_not_a_random_start():
    bare = next(name for name in timm.list_models("resnet*") if not timm.is_model_pretrained(name))
    with pytest.raises(RingpassError, match=f"pretrained weights of {bare} cannot be loaded"):
        detector(backbone=bare, pretrained=True)


@pytest.mark.network
def test_pretrained_weights_are_the_published_ones():
    ours = detector(backbone="resnet18.a1_in1k", pretrained=True).branches[0].backbone
    assert torch.equal(ours.conv1.weight, timm.create_model("resnet18.a1_in1k", True).conv1.weight)


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_the_best_device_is_picked(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.mps, "is_available", lambda: mps)
    assert pick_device().type == expected
    if not cuda:
        with pytest.raises(RingpassError, match="finds no cuda"):
            pick_device("cuda")


@pytest.mark.parametrize(("native", "expected"), [(True, torch.bfloat16), (False, torch.float32)])
def test_a_cpu_gets_bfloat16_only_if_it_has_it(monkeypatch, native, expected):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert pick_precision(torch.device("cpu"), 128) == expected
    assert pick_precision(torch.device("cpu"), 16) == torch.float32


@pytest.mark.parametrize(("major", "dtype"), [(9, "bfloat16"), (7, "float16"), (6, "float32")])
def test_a_gpu_gets_the_precision_of_its_generation(monkeypatch, major, dtype):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (major, 0))
    assert pick_precision(torch.device("cuda"), 16) == getattr(torch, dtype)
