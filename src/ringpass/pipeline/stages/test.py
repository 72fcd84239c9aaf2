"""A further test of a model: the evaluate stage, on other data or on changed pixels."""

from ringpass.pipeline.job import Job
from ringpass.pipeline.stages import evaluate


def run(job: Job) -> None:
    evaluate.run(job)
