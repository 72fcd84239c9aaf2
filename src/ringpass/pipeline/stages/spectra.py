"""From a cache of crops to a cache of their spectra."""

import torch

from ringpass.datasets.cache import Cache
from ringpass.datasets.packing import Share
from ringpass.pipeline.job import Job
from ringpass.spectra.caching import pack_spectra
from ringpass.spectra.settings import SpectraSettings


def run(job: Job) -> None:
    torch.set_num_threads(1)  # the threads go to files
    source, settings = Cache(job.inputs[0]), SpectraSettings(**job.settings)
    share = Share(*job.part, job.others)
    pack_spectra(job.out, source, settings, job.recipe, job.threads, job.previous, share)
