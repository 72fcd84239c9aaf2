"""A registered network or any timm model, as a source of embeddings or of feature maps."""

import math
from typing import Any

from torch import Tensor, nn

from ringpass.common.errors import RingpassError
from ringpass.common.settings import Part
from ringpass.models.networks import NETWORKS, Shape
from ringpass.spectra.timm_models import check_timm_name, create_timm_model


def check_backbone(name: str, where: str = "backbone") -> None:
    check_timm_name(name, where, NETWORKS.factories)


def create_backbone(name: str, shape: Shape, pretrained: bool) -> Any:
    if name in NETWORKS.factories:
        network = NETWORKS.build(Part(name=name), shape)
        if pretrained:
            network.load_pretrained()
        return network
    return create_timm_model(name, *shape[:2], pretrained)


def freeze_all_but_norms(backbone: nn.Module) -> None:
    norms = [module for module in backbone.modules() if isinstance(module, nn.LayerNorm)]
    if not norms:
        raise RingpassError("`tune: norms` needs a backbone with LayerNorms, such as a ViT")
    backbone.requires_grad_(False)
    for norm in norms:
        norm.requires_grad_(True)


def feature_map(backbone: Any, inputs: Tensor) -> Tensor:
    """The last features as (N, C, H, W), whichever way this family of models lays them out."""
    features = backbone.forward_features(inputs)
    if features.ndim == 3:  # (N, tokens, C), with class and register tokens first
        side = math.isqrt(features.shape[1] - getattr(backbone, "num_prefix_tokens", 0))
        return features[:, -side * side :].unflatten(1, (side, side)).permute(0, 3, 1, 2)
    channels_first = features.shape[1] == backbone.num_features
    return features if channels_first else features.permute(0, 3, 1, 2)
