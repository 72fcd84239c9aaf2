"""The evaluate stage, for an ensemble. DVC runs a kind of stage over one section alone."""

from ringpass.pipeline.job import Job
from ringpass.pipeline.stages import evaluate


def run(job: Job) -> None:
    evaluate.run(job)
