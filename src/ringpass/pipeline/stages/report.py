"""From every evaluation to one page and its metrics."""

from ringpass.common.progress import say
from ringpass.pipeline.job import Job
from ringpass.report.page import write_report


def run(job: Job) -> None:
    settings = job.settings
    evaluations = {folder.name: folder for folder in job.inputs}
    write_report(job.out, evaluations, settings["title"], settings["note"])
    say(f"Report: {job.study.output('report') / 'index.html'}")
