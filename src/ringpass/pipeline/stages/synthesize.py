"""From a cache of reals to one that also holds fakes made from them."""

from ringpass.common.settings import pick
from ringpass.datasets.cache import Cache
from ringpass.pipeline.job import Job
from ringpass.synthesis.fakes import synthesize
from ringpass.synthesis.settings import SynthesisSettings


def run(job: Job) -> None:
    source, settings = Cache(job.inputs[0]), pick(SynthesisSettings, job.settings)
    synthesize(
        job.out, source, settings, job.recipe, job.threads, job.previous, job.settings["for_folds"]
    )
