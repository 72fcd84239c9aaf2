"""A registered network or any timm model, as a source of embeddings or of feature maps."""

import math
from typing import Any

import timm
from torch import Tensor

from ringpass.common.errors import RingpassError
from ringpass.common.settings import Part, suggest
from ringpass.models.networks import NETWORKS, Shape


def check_backbone(name: str, where: str = "backbone") -> None:
    known = [*NETWORKS.factories, *(timm.list_pretrained() if "." in name else timm.list_models())]
    if name not in known:
        raise RingpassError(
            f"{where}: timm has no model called {name!r}; {suggest(name, known, 5)}"
        )


def create_backbone(name: str, shape: Shape, pretrained: bool) -> Any:
    if name in NETWORKS.factories:
        network = NETWORKS.build(Part(name=name), shape)
        if pretrained:
            network.load_pretrained()
        return network
    check_backbone(name)
    channels, size, _ = shape
    config = timm.get_pretrained_cfg(name)
    options: dict[str, Any] = {"img_size": size} if config and config.fixed_input_size else {}
    try:
        return timm.create_model(name, pretrained, in_chans=channels, num_classes=0, **options)
    except Exception as error:  # the hub's clients share no narrower base class
        if not pretrained:
            raise
        raise RingpassError(
            f"the pretrained weights of {name} cannot be loaded ({str(error).splitlines()[0]}): "
            "check the network, choose another backbone, or set `pretrained: false`"
        ) from error


def feature_map(backbone: Any, inputs: Tensor) -> Tensor:
    """The last features as (N, C, H, W), whichever way this family of models lays them out."""
    features = backbone.forward_features(inputs)
    if features.ndim == 3:  # (N, tokens, C), with class and register tokens first
        side = math.isqrt(features.shape[1] - getattr(backbone, "num_prefix_tokens", 0))
        return features[:, -side * side :].unflatten(1, (side, side)).permute(0, 3, 1, 2)
    channels_first = features.shape[1] == backbone.num_features
    return features if channels_first else features.permute(0, 3, 1, 2)
