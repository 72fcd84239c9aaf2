"""Which fakes are made from a cache's reals."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from ringpass.common.settings import Settings, key_error

Decoder = Literal["transposed", "nearest", "bilinear", "shuffle"]


class SynthesisSettings(Settings):
    method: Literal["upconv", "self_blend"]
    seed: NonNegativeInt = 0
    # upconv
    decoders: list[Decoder] = Field(["transposed", "nearest", "bilinear"], min_length=1)
    held_out: list[Decoder] = Field([])  # decoders whose fakes appear in the test split alone
    fit_steps: PositiveInt = 300  # per autoencoder
    # self_blend
    copies: PositiveInt = 1  # fakes per real file

    @model_validator(mode="after")
    def _holds_out_unseen_decoders(self) -> Self:
        if seen := set(self.held_out) & set(self.decoders):
            raise key_error("held_out", f"{min(seen)} is also in decoders; keep it in one list")
        return self
