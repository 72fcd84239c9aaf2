"""Fetch a dataset, or take a folder of the user's as it is, and list its files."""

import shutil

from ringpass.common.files import write_json
from ringpass.datasets.download import download_archive, download_builtin
from ringpass.datasets.listing import list_folder
from ringpass.datasets.source_settings import SourceSettings
from ringpass.pipeline.job import Job


def run(job: Job) -> None:
    source, files = SourceSettings(**job.settings), job.out / "files"
    shutil.rmtree(files, ignore_errors=True)
    if source.builtin:
        download_builtin(source.builtin, files)
    elif source.url and source.sha256:
        download_archive(source.url, source.sha256, files, job.work)
    listing = job.study.listing(job.stage.item) if source.path else list_folder(files, None, source)
    write_json(job.out / "listing.json", listing)
