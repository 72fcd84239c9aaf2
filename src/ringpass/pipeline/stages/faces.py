"""From a manifest to a cache of face crops: the images stage, with the other cropper."""

import torch

from ringpass.pipeline.job import Job
from ringpass.pipeline.stages import images


def run(job: Job) -> None:
    torch.set_num_threads(1)  # the threads go to files; MTCNN's layers are too small to share out
    images.run(job)
