"""From a cache of reals to one that also holds fakes made from them."""

from ringpass.common.hashing import hash_value
from ringpass.common.settings import pick
from ringpass.datasets.cache import Cache
from ringpass.pipeline.job import Job
from ringpass.synthesis.fakes import synthesize
from ringpass.synthesis.settings import SynthesisSettings


def run(job: Job) -> None:
    source, settings = Cache(job.inputs[0]), pick(SynthesisSettings, job.settings)
    if (folder := job.study.home / settings.autoencoder).is_dir():
        settings = settings.model_copy(update={"autoencoder": str(folder)})
    recipe = hash_value(job.code, job.settings | {"for_folds": None, "share": None})  # of one fake
    synthesize(
        job.out, source, settings, recipe, job.threads, job.previous, job.settings["for_folds"]
    )
