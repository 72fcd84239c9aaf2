"""How faces are found and cropped."""

from typing import Literal

from pydantic import Field, PositiveInt

from ringpass.datasets.crop_settings import CropSettings


class FaceSettings(CropSettings):
    frames: PositiveInt = 32
    size: int = Field(default=299, ge=32, le=2048)  # side of a crop, in pixels
    margin: float = Field(default=1.3, ge=1, le=4)  # crop side over the box's longer edge
    min_face_share: float = Field(default=0.07, gt=0, le=0.5)  # of the frame's short side
    min_confidence: float = Field(default=0.9, ge=0.7, lt=1)
    keep: Literal["main", "all"] = "main"  # the faces of a frame that bear its file's label
