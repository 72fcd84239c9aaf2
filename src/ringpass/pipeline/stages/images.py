"""From a manifest to a cache of square crops."""

import torch

from ringpass.common.progress import say
from ringpass.common.settings import Part
from ringpass.datasets.packing import Share, describe_outcomes
from ringpass.datasets.tables import read_table
from ringpass.faces.croppers import pack_crops
from ringpass.pipeline.job import Job


def run(job: Job) -> None:
    torch.set_num_threads(1)  # the cores go to files
    manifest = read_table(job.inputs[0] / "manifest.parquet")
    root = job.study.source_folder(job.stage.inputs[0].partition("@")[2])
    crop = Part(name=job.stage.kind, **job.settings)
    share = Share(*job.part, job.others)
    cache = pack_crops(job.out, manifest, root, crop, job.recipe, job.threads, job.previous, share)
    say(describe_outcomes(cache))
