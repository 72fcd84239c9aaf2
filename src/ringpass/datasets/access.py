"""Where to get the published datasets."""

BY_HAND = {
    "faceforensics": (
        "ask for FaceForensics++ with the form linked at https://github.com/ondyari/FaceForensics"
    ),
    "celeb-df": "ask for Celeb-DF with the form at https://forms.gle/2jYBby6y1FBU3u6q9",
    "dfdc": (
        "get DFDC with an account at https://www.kaggle.com/c/deepfake-detection-challenge/data"
        " or https://dfdc.ai"
    ),
    "genimage": "get GenImage from the links at https://github.com/GenImage-Dataset/GenImage",
}
OPEN = ("forensynths", "synthbuster", "universalfakedetect")


def how_to_get(name: str, key: str) -> str | None:
    """One sentence for a dataset that is known by name; `key` is like `datasets.ffpp`."""
    if name in BY_HAND:
        return f"{BY_HAND[name]}, then set {key}.path to the unpacked folder"
    if name in OPEN:
        return f"`builtin: {name}` downloads it, or set {key}.path to the folder of your own copy"
    return None
