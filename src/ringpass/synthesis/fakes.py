"""A cache of reals to a cache of those reals and their fakes.

A fake keeps its real's split and group, and its size and history, so only the method tells them
apart. Its path is its real's, followed by `#` and what made it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ringpass.common.errors import RingpassError
from ringpass.common.hashing import hash_value, seed_from
from ringpass.datasets.cache import Cache
from ringpass.datasets.crops import OK, Crops
from ringpass.datasets.labels import FAKE, REAL
from ringpass.datasets.packing import pack
from ringpass.media.image import Pixels
from ringpass.synthesis.self_blend import self_blend
from ringpass.synthesis.settings import Decoder, SynthesisSettings
from ringpass.synthesis.upconv import fit_autoencoder

Forger = Callable[[Crops, str], list[Pixels]]  # a real's crops and the fake's content hash
_FIT_CROPS = 1024


def synthesize(
    folder: Path,
    source: Cache,
    settings: SynthesisSettings,
    recipe: str,
    threads: int,
    previous: Path | None = None,
) -> Cache:
    reals = source.files[(source.files["label"] == REAL) & (source.files["status"] == OK)]
    if not (reals["split"] == "train").any():
        raise RingpassError("the training split has no real crops to make fakes from")
    recipe = hash_value(recipe, source.info.recipe)
    if settings.method == "upconv":
        rows = source.rows[(source.rows["label"] == REAL) & (source.rows["split"] == "train")]
        sample = rows.sample(min(len(rows), _FIT_CROPS), random_state=0)
        recipe = hash_value(recipe, sample["content"].tolist())  # they shape every fake
        forgers = _upconv_forgers(source.read(sample), settings)
    else:
        forgers = {f"self_blend.{copy + 1}": _blend for copy in range(settings.copies)}

    tables = []
    origins: dict[str, tuple[str, str]] = {}
    for name in forgers:
        domain = name.partition(".")[0]
        chosen = reals[reals["split"] == "test"] if domain in settings.held_out else reals
        contents = [hash_value(content, name, settings.seed) for content in chosen["content"]]
        origins |= {new: (old, name) for new, old in zip(contents, chosen["content"], strict=True)}
        paths = chosen["path"] + f"#{name}"
        tables.append(chosen.assign(path=paths, label=FAKE, domain=domain, content=contents))

    def make(content: str) -> Crops:
        real, name = origins[content]
        crops = source[real]
        return replace(crops, arrays=forgers[name](crops, content))

    return pack(
        folder,
        pd.concat(tables),
        source.info.model_copy(update={"recipe": recipe}),
        partial(map, make),
        threads=threads,
        previous=previous,
        base=source,
    )


def _upconv_forgers(training_crops: Pixels, settings: SynthesisSettings) -> dict[str, Forger]:
    def forger(decoder: Decoder) -> Forger:
        seed = seed_from(settings.seed, decoder)
        model = fit_autoencoder(decoder, training_crops, settings.fit_steps, seed)
        return lambda crops, _: list(model.reconstruct(np.stack(crops.arrays)))

    return {decoder: forger(decoder) for decoder in settings.decoders + settings.held_out}


def _blend(crops: Crops, content: str) -> list[Pixels]:
    rng = np.random.default_rng(seed_from(content))
    pairs = zip(crops.arrays, crops.rows, strict=True)
    return [self_blend(crop, row["landmarks"], rng) for crop, row in pairs]
