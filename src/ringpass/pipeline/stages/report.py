"""From the evaluations to one page, with its tables, figures and metrics."""

from ringpass.common.progress import say
from ringpass.pipeline.job import Job
from ringpass.report.page import write_report
from ringpass.report.settings import Figure, Table
from ringpass.report.tables import Evaluation


def run(job: Job) -> None:
    settings, folders = job.settings, {folder.name: folder for folder in job.inputs}
    write_report(
        job.out,
        {
            name: Evaluation(data, folders.get(name), waiting)
            for name, data, waiting in settings["evaluations"]
        },
        {name: Table.model_validate_json(text) for name, text in settings["tables"]},
        {name: Figure.model_validate_json(text) for name, text in settings["figures"]},
        settings["title"],
        settings["note"],
    )
    say(f"Report: {job.study.output('report') / 'index.html'}")
