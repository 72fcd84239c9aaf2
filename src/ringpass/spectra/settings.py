"""What a spectra cache holds."""

from pydantic import PositiveInt

from ringpass.common.settings import OneOrMore, Part, Settings
from ringpass.media.settings import AugmentSettings


class SpectraSettings(Settings):
    representation: OneOrMore[Part]
    augment: AugmentSettings | None = None  # adds changed copies of each crop, to train on
    copies: PositiveInt = 1
