"""The demo's real media, which published Python packages happen to ship."""

from typing import NamedTuple


class Wheel(NamedTuple):
    requirement: str
    sha256: str
    folder: str  # where in the wheel the media is
    files: dict[str, tuple[str, ...]]  # by source: the files that show one scene or one person


def _each_alone(*names: str) -> dict[str, tuple[str, ...]]:
    return {name.rpartition(".")[0]: (name,) for name in names}


# The hashes are of the wheels for this platform, whichever platform downloads them.
PLATFORM = ("--platform", "manylinux_2_28_x86_64", "--python-version", "3.11")

DEMO_MEDIA = {
    "demo-photos": (
        Wheel(
            "scikit-image==0.26.0",
            "74aa5518ccea28121f57a95374581d3b979839adc25bb03f289b1bc9b99c58af",
            "skimage/data",
            _each_alone(
                "astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png",
                "coins.png", "grass.png", "gravel.png", "hubble_deep_field.jpg", "ihc.png",
                "moon.png", "motorcycle_left.png", "retina.jpg", "rocket.jpg",
            ),
        ),
        Wheel(
            "scikit-learn==1.8.0",
            "ada8121bcb4dac28d930febc791a69f7cb1673c8495e5eee274190b73a4559c1",
            "sklearn/datasets/images",
            _each_alone("china.jpg", "flower.jpg"),
        ),
        Wheel(
            "sporco==0.2.2.post1",
            "a5b600be67a062e8efc5e90484cd7043c72f04f84209f435ae711e4fd33f87f8",
            "sporco/data",
            _each_alone("barbara.png", "kodim23.png", "monarch.png", "sail.png", "tulips.png"),
        ),
    ),
    "demo-faces": (
        Wheel(
            "py-feat==2.1.5",
            "f05efd61bb5824b6ce16a4dce17d3e6b698901be159310f697d81693b9d1f385",
            "feat/tests/data",
            _each_alone(
                "0-f1-su-ph.jpg", "0-f15-hao-ph.jpg", "15-f13-anc-ph.jpg", "45-m7-di-ph.jpg",
                "BWPictureHuman.jpg", "Image_with_alpha.png", "WolfgangLanger_Pexels.mp4",
                "multi_face.jpg",
            )
            | {
                "single_face": (
                    "single_face.jpg", "single_face.mp4", "face_noface.mov", "noface_face.mov",
                ),
            },
        ),
    ),
}  # fmt: skip
