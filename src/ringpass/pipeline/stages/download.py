"""Fetch a dataset, or take a folder of the user's as it is, and list its files."""

from ringpass.common.files import write_json
from ringpass.datasets.download import download
from ringpass.datasets.download_folder import DownloadFolder
from ringpass.datasets.listing import list_folder
from ringpass.datasets.source_settings import SourceSettings
from ringpass.pipeline.job import Job


def run(job: Job) -> None:
    source = SourceSettings(**job.settings)
    if source.path:
        listing = job.study.listing(job.stage.item)
    else:
        # Above the key's folder: mending a pattern changes the key, and must not cost the hours
        # that an unfinished run has spent.
        earlier = tuple(filter(None, [job.previous, *job.others]))
        folder = DownloadFolder(job.out, job.out.parents[1], earlier)
        download(source, folder)
        listing = list_folder(folder.files, None, source)
    write_json(job.out / "listing.json", listing)
