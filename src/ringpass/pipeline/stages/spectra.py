"""From a cache of crops to a cache of their spectra."""

import torch

from ringpass.common.settings import Part
from ringpass.datasets.cache import Cache
from ringpass.pipeline.job import Job
from ringpass.spectra.caching import pack_spectra


def run(job: Job) -> None:
    torch.set_num_threads(1)  # the threads go to files
    source, part = Cache(job.inputs[0]), Part(**job.settings["representation"])
    pack_spectra(job.out, source, part, job.recipe, job.threads, job.previous)
