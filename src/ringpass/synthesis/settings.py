"""Which fakes are made from a cache's reals."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from ringpass.common.settings import OneOrMore, Settings, key_error

Decoder = Literal["transposed", "nearest", "bilinear", "shuffle"]


class SynthesisSettings(Settings):
    method: OneOrMore[Literal["upconv", "self_blend", "latent"]]
    seed: NonNegativeInt = 0
    share: float = Field(default=1, gt=0, le=1)  # of the reals, that each kind of fake is made from
    # upconv
    decoders: list[Decoder] = Field(["transposed", "nearest", "bilinear"], min_length=1)
    held_out: list[Decoder] = Field([])  # decoders whose fakes appear in the test split alone
    fit_steps: PositiveInt = 300  # per autoencoder
    # self_blend
    copies: PositiveInt = 1  # fakes per real file
    # latent
    autoencoder: str = "stabilityai/sd-vae-ft-mse"  # on the Hugging Face hub, or a folder

    @model_validator(mode="after")
    def _holds_out_unseen_decoders(self) -> Self:
        if seen := set(self.held_out) & set(self.decoders):
            raise key_error("held_out", f"{min(seen)} is also in decoders; keep it in one list")
        return self
