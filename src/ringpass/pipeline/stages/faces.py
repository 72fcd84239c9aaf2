"""From a manifest to a cache of face crops: the images stage, with the other cropper."""

from ringpass.pipeline.job import Job
from ringpass.pipeline.stages import images


def run(job: Job) -> None:
    images.run(job)
