"""A model bundle: safetensors weights and a JSON card, in one folder."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from ringpass.common.errors import RingpassError
from ringpass.common.files import replacing, write_json
from ringpass.common.hashing import hash_file
from ringpass.models.card import CARD, WEIGHTS, Card, read_card
from ringpass.models.detector import Scorer
from ringpass.models.ensemble import build_scorer


def save_bundle(folder: Path, detector: Scorer, card: Card) -> None:
    """The card is written last: its presence says that the bundle is whole."""
    with replacing(folder / WEIGHTS) as partial:
        partial.write_bytes(save(detector.weights()))  # save_file would hide it from other users
    write_json(folder / CARD, card.model_dump() | {"weights_hash": hash_file(folder / WEIGHTS)})


def load_bundle(folder: Path, device: torch.device) -> tuple[Scorer, Card]:
    card = read_card(folder)
    try:
        detector = build_scorer(card.detector, card.crop_settings().size)
    except RingpassError as error:
        raise RingpassError(
            f"{folder / CARD} is damaged, or from another version of ringpass: {error}"
        ) from None
    try:
        detector.load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, SafetensorError) as error:
        raise RingpassError(f"{folder / WEIGHTS} cannot be read: {error}") from None
    except RuntimeError:
        raise RingpassError(
            f"{folder / WEIGHTS} is not the network that {CARD} describes"
        ) from None
    if card.weights_hash not in (None, hash_file(folder / WEIGHTS)):
        raise RingpassError(
            f"{folder / WEIGHTS} is not the file that {CARD} was saved with: it is damaged, or "
            "another model's. Copy the whole bundle again"
        )
    return detector.place(device).eval(), card
