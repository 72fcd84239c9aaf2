"""The baseline: float32 eager PyTorch, with a worker per core decoding and transforming files."""

import numpy as np
import pywt
import timm
import torch
from PIL import Image
from plain_spectra import plain_bihpf, read_gray
from torch import nn
from torch.utils.data import DataLoader, Dataset, RandomSampler

from ringpass import ConcentricRingLoss
from ringpass.common.parallel import available_cores


class Files(Dataset):
    def __init__(self, files, detector, size):
        self.files, self.detector, self.size = files, detector, size

    def __len__(self):
        return len(self.files)

    def __getitem__(self, index):
        path, label = self.files[index]
        if self.detector == "bihpf":
            return [plain_bihpf(read_gray(path, self.size))[None].astype(np.float32)], label
        rgb = np.asarray(Image.open(path), np.float32).transpose(2, 0, 1) / 255
        approximation, details = pywt.dwt2(rgb, "haar")
        return [rgb, np.concatenate([approximation, *details])], label


class OneBranch(nn.Module):
    def __init__(self, backbone):
        super().__init__()
        self.network = timm.create_model(backbone, in_chans=1, num_classes=2)

    def forward(self, inputs, labels):
        return nn.functional.cross_entropy(self.network(inputs[0]), labels)


class TwoBranches(nn.Module):
    def __init__(self, backbone):
        super().__init__()
        self.rgb, self.haar = (
            timm.create_model(backbone, in_chans=n, num_classes=0) for n in (3, 12)
        )
        pointwise = nn.Conv2d(2 * self.rgb.num_features, 256, 1, bias=False)
        self.fusion = nn.Sequential(pointwise, nn.BatchNorm2d(256), nn.ReLU())
        self.loss = ConcentricRingLoss(256)

    def forward(self, inputs, labels):
        rgb, haar = self.rgb.forward_features(inputs[0]), self.haar.forward_features(inputs[1])
        joined = torch.cat([rgb, nn.functional.interpolate(haar, rgb.shape[2:])], 1)
        return self.loss(self.fusion(joined).mean((2, 3)), labels)


def plain_steps(model, dataset, batch_size, steps, device):
    """Train, yielding the number of each step as it ends."""
    model.to(device)
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4)
    sampler = RandomSampler(dataset, num_samples=steps * batch_size)
    loader = DataLoader(
        dataset,
        batch_size,
        sampler=sampler,
        num_workers=available_cores(),
        pin_memory=device.type == "cuda",
    )
    for step, (inputs, labels) in enumerate(loader, 1):
        optimizer.zero_grad()
        model([x.to(device) for x in inputs], labels.to(device)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimizer.step()
        yield step
