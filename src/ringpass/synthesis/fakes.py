"""A cache of reals to a cache of those reals and their fakes.

A fake keeps its real's split and group, and its size and history, so only the method tells them
apart. Its path is its real's, followed by `#` and what made it. Its content hash holds all
that made it, so what later stages have made of the reals outlasts a change to the fakes.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ringpass.common.errors import RingpassError
from ringpass.common.hashing import hash_value, seed_from
from ringpass.common.parallel import ordered_map
from ringpass.datasets.cache import Cache
from ringpass.datasets.crops import OK, Crops
from ringpass.datasets.labels import FAKE, REAL
from ringpass.datasets.packing import pack
from ringpass.media.image import Pixels
from ringpass.synthesis.latent import LatentAutoencoder
from ringpass.synthesis.self_blend import self_blend
from ringpass.synthesis.settings import Decoder, SynthesisSettings
from ringpass.synthesis.upconv import fit_autoencoder

Forger = Callable[[Crops, str], list[Pixels]]  # a real's crops and a seed
_FIT_CROPS, _LOTS = 1024, 2**16


def synthesize(
    folder: Path,
    source: Cache,
    settings: SynthesisSettings,
    recipe: str,
    threads: int,
    previous: Path | None = None,
    for_folds: bool = False,
) -> Cache:
    reals = source.files[(source.files["label"] == REAL) & (source.files["status"] == OK)]
    if not (reals["split"] == "train").any():
        raise RingpassError("the training split has no real crops to make fakes from")
    forgers: dict[str, Forger] = {}
    if "upconv" in settings.method:
        rows = source.rows[(source.rows["label"] == REAL) & (source.rows["split"] == "train")]
        sample = rows.sample(min(len(rows), _FIT_CROPS), random_state=0)
        recipe = hash_value(recipe, sample["content"].tolist())  # they shape its fakes
        forgers |= _upconv_forgers(source.read(sample), settings)
    if "self_blend" in settings.method:
        forgers |= {f"self_blend.{copy + 1}": _blend for copy in range(settings.copies)}
    if "latent" in settings.method:
        forgers["latent"] = _round_trips(LatentAutoencoder(settings.autoencoder).reconstruct)

    tested, tables = reals["split"] == "test", []
    # Where the test split has fakes of its own, ours are not tested; but a fold may train on them.
    has_fakes = ((source.files["label"] == FAKE) & (source.files["split"] == "test")).any()
    wanted = ~tested | (for_folds or not has_fakes)
    lots = reals["content"].map(lambda content: seed_from(settings.seed, content) % _LOTS / _LOTS)
    origins: dict[str, tuple[str, str]] = {}
    for number, name in enumerate(forgers):
        domain = name.partition(".")[0]
        chosen = reals[tested if domain in settings.held_out else wanted]
        # The kinds take turns, so that four with a share of a quarter give each real one fake.
        chosen = chosen[(lots[chosen.index] + number * settings.share) % 1 < settings.share]
        contents = [hash_value(content, name, recipe) for content in chosen["content"]]
        origins |= {new: (old, name) for new, old in zip(contents, chosen["content"], strict=True)}
        paths = chosen["path"] + f"#{name}"
        tables.append(chosen.assign(path=paths, label=FAKE, domain=domain, content=contents))

    def forge(content: str) -> Crops:
        real, name = origins[content]
        crops = source[real]
        return replace(crops, arrays=forgers[name](crops, hash_value(real, name, settings.seed)))

    def make(contents: list[str], _: int) -> Iterable[Crops]:
        return ordered_map(forge, contents, threads)

    return pack(folder, pd.concat(tables), source.info, make, previous=previous, base=source)


def _upconv_forgers(training_crops: Pixels, settings: SynthesisSettings) -> dict[str, Forger]:
    def forger(decoder: Decoder) -> Forger:
        seed = seed_from(settings.seed, decoder)
        model = fit_autoencoder(decoder, training_crops, settings.fit_steps, seed)
        return _round_trips(model.reconstruct)

    return {decoder: forger(decoder) for decoder in settings.decoders + settings.held_out}


def _round_trips(reconstruct: Callable[[Pixels], Pixels]) -> Forger:
    return lambda crops, _: list(reconstruct(np.stack(crops.arrays)))


def _blend(crops: Crops, seed: str) -> list[Pixels]:
    rng = np.random.default_rng(seed_from(seed))
    pairs = zip(crops.arrays, crops.rows, strict=True)
    return [self_blend(crop, row["landmarks"], rng) for crop, row in pairs]
