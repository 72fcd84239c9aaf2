"""A model's card: all that is needed, beside the weights, to score a new file."""

from pathlib import Path
from typing import Any

from pydantic import Field

from ringpass.common.errors import RingpassError, require_format
from ringpass.common.files import read_json
from ringpass.common.settings import Part, Settings, validate
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.faces.settings import FaceSettings
from ringpass.models.settings import Calibration, DetectorSettings, EnsembleSettings

BUNDLE_FORMAT = 1
CARD, WEIGHTS = "card.json", "model.safetensors"
_CROPS: dict[str, Any] = {"faces": FaceSettings, "images": ImageSettings}


class Card(Settings):
    format: int = BUNDLE_FORMAT
    crop: Part  # `images` or `faces`, with its settings
    detector: DetectorSettings | EnsembleSettings
    weights_hash: str | None = None  # of the file that was saved with this card
    calibration: Calibration = Calibration()  # fitted on validation data
    threshold: float  # p_fake at or above it is a fake; fitted on validation data
    epoch: int  # the one that validation chose
    learned: dict[str, float]  # the loss's own values, such as the ring's radius
    validation: dict[str, float] = Field(default={})  # its figures, over whole files
    # How many files of each domain and class it was trained and validated on.
    data: dict[str, dict[str, dict[str, int]]] = Field(default={})
    training: dict[str, Any]  # the settings of the loop
    history: list[dict[str, float]]  # one row per epoch
    provenance: dict[str, Any]

    def crop_settings(self) -> FaceSettings | ImageSettings:
        if self.crop.name not in _CROPS:
            raise RingpassError(f"crop: {self.crop.name!r} is neither {' nor '.join(_CROPS)}")
        if "size" not in self.crop.options:  # most networks would take the default, and score amiss
            raise RingpassError("crop.size: is missing")
        return validate(_CROPS[self.crop.name], self.crop.options, "crop")


def read_card(bundle: Path) -> Card:
    path = bundle / CARD
    if not path.is_file():
        raise RingpassError(f"{bundle} has no {CARD}: name a folder like results/models/<name>")
    try:
        card = dict(read_json(path))
    except (ValueError, TypeError) as error:
        raise RingpassError(f"{path} is damaged: {error}") from None
    require_format(card.get("format"), BUNDLE_FORMAT, str(path))
    return validate(Card, card, str(path))


def find_bundles(folder: Path) -> dict[Path, Card]:
    """An experiment's folder is the bundle of its first seed and fold, and holds the others."""
    cards = {path.parent: read_card(path.parent) for path in folder.rglob(CARD)}
    first = read_card(folder).training["seed"]

    def order(bundle: Path) -> tuple[bool, int, int]:
        seed = cards[bundle].training["seed"]
        return seed != first, seed, cards[bundle].provenance["fold"]

    return {bundle: cards[bundle] for bundle in sorted(cards, key=order)}
