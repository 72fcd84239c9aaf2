"""From a dataset's listing to its manifest."""

from ringpass.common.files import read_json
from ringpass.common.progress import say
from ringpass.datasets.manifest import build_manifest, describe_manifest
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.survey import Survey
from ringpass.datasets.tables import write_table
from ringpass.pipeline.job import Job


def run(job: Job) -> None:
    listing = read_json(job.inputs[0] / "listing.json")
    folder = job.study.source_folder(job.stage.item)
    survey = Survey(folder, job.threads, job.out, job.previous, job.code)
    manifest, left_out = build_manifest(listing, IndexSettings(**job.settings), folder, survey)
    write_table(manifest, job.out / "manifest.parquet")
    write_table(left_out, job.out / "left_out.parquet")
    say(describe_manifest(manifest, left_out))
