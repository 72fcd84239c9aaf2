"""The checks of params.yaml that need torch and timm. Each ends with the key to blame."""

from collections.abc import Callable

from ringpass.common.errors import RingpassError
from ringpass.common.settings import Part
from ringpass.evaluation.changes import CHANGES, by_amount
from ringpass.models.backbones import check_backbone
from ringpass.models.detector import check_combination
from ringpass.models.losses import LOSSES
from ringpass.spectra.representations import REPRESENTATIONS


def _check_representation(part: Part, size: int, where: str) -> None:
    resolved = REPRESENTATIONS.resolve(part, where)
    try:
        REPRESENTATIONS.build(resolved, size)
    except RingpassError as error:
        raise RingpassError(f"{where}: {error}") from None


CHECKS: dict[str, Callable[..., object]] = {
    "representation": _check_representation,
    "backbone": check_backbone,
    "loss": LOSSES.resolve,
    "detector": check_combination,
    "change": CHANGES.resolve,
    "amount": by_amount,
}
