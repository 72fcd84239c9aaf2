"""From a cache of crops to a cache of one representation of them, in float16."""

from dataclasses import replace

import numpy as np
import torch

from ringpass.common.hashing import hash_value
from ringpass.common.settings import Part
from ringpass.datasets.cache import Cache, CacheInfo
from ringpass.datasets.crops import Crops
from ringpass.datasets.packing import pack
from ringpass.pipeline.job import Job
from ringpass.spectra.representations import REPRESENTATIONS


def run(job: Job) -> None:
    torch.set_num_threads(1)  # the threads go to files
    source = Cache(job.inputs[0])
    part = REPRESENTATIONS.resolve(Part(**job.settings["representation"]))
    representation = REPRESENTATIONS.build(part, source.info.crop.options["size"])
    info = CacheInfo(
        recipe=hash_value(job.recipe, source.info.recipe),
        dtype="float16",
        shape=representation.example().shape[1:],
        crop=source.info.crop,
        representation=part,
    )

    def make(content: str) -> Crops:
        crops = source[content]
        if not crops.arrays:
            return crops
        encoded = representation.encode(torch.from_numpy(np.stack(crops.arrays)))
        return replace(crops, arrays=list(encoded.numpy()))

    pack(job.out, source.files, info, make, threads=job.threads, previous=job.previous)
