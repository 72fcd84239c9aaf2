"""timm's models by name. Missing weights are an error, never a random start."""

from collections.abc import Iterable
from typing import Any

import timm
from huggingface_hub import try_to_load_from_cache

from ringpass.common.errors import RingpassError
from ringpass.common.settings import suggest


def check_timm_name(name: str, where: str, others: Iterable[str] = ()) -> None:
    known = [*others, *(timm.list_pretrained() if "." in name else timm.list_models())]
    if name not in known:
        raise RingpassError(
            f"{where}: timm has no model called {name!r}; {suggest(name, known, 5)}"
        )


def create_timm_model(name: str, channels: int, size: int, pretrained: bool) -> Any:
    """Without its classifier."""
    check_timm_name(name, "backbone")
    config = timm.get_pretrained_cfg(name)
    options: dict[str, Any] = {"img_size": size} if config and config.fixed_input_size else {}
    hub_id = config.hf_hub_id if config and pretrained else None
    if hub_id and isinstance(file := try_to_load_from_cache(hub_id, "model.safetensors"), str):
        # Left to itself, timm asks the hub for a newer file each time.
        options["pretrained_cfg_overlay"] = {"file": file, "custom_load": False}
    try:
        return timm.create_model(name, pretrained, in_chans=channels, num_classes=0, **options)
    except Exception as error:  # the hub's clients share no narrower base class
        if not pretrained:
            raise
        raise RingpassError(
            f"the pretrained weights of {name} cannot be loaded ({str(error).splitlines()[0]}): "
            "check the network, choose another backbone, or set `pretrained: false`"
        ) from error
