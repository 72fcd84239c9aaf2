"""A round trip through a latent diffusion model's autoencoder, whose decoder draws its images."""

from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from torch import Tensor

from ringpass.common.errors import RingpassError
from ringpass.media.image import Pixels
from ringpass.synthesis.round_trip import round_trip


class LatentAutoencoder:
    def __init__(self, name: str) -> None:
        """`name` is a model on the Hugging Face hub, or a folder."""
        try:
            import diffusers
        except ImportError:
            raise RingpassError("`method: latent` needs `pip install diffusers`") from None
        try:
            # Once it is here, the hub is not asked for a newer one.
            self.model: Any = diffusers.AutoencoderKL.from_pretrained(
                name,
                use_safetensors=True,
                low_cpu_mem_usage=False,
                local_files_only=_is_downloaded(name),
            )
        except (OSError, ValueError) as error:
            raise RingpassError(
                f"autoencoder: {name} cannot be loaded ({str(error).splitlines()[0]}): check the "
                "network, or name a folder that holds it"
            ) from error
        self.model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        self.stride = 2 ** (len(self.model.config.block_out_channels) - 1)

    def reconstruct(self, crops: Pixels) -> Pixels:
        return round_trip(self._each, crops, self.stride)

    def _each(self, images: Tensor) -> Tensor:
        """One at a time: at 256 px, each takes about half a gigabyte."""
        singles = images.to(self.model.device).split(1)
        return torch.cat([self.model(image).sample for image in singles]).cpu()


def _is_downloaded(name: str) -> bool:
    weights = "diffusion_pytorch_model.safetensors"
    return Path(name).is_dir() or isinstance(try_to_load_from_cache(name, weights), str)
