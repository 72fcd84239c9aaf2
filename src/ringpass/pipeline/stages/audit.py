"""From a manifest to the leaks and shortcuts in its files."""

from ringpass.common.files import write_json
from ringpass.common.progress import say
from ringpass.datasets.survey import Survey
from ringpass.datasets.tables import read_table
from ringpass.evaluation.audit import audit_dataset
from ringpass.pipeline.job import Job
from ringpass.report.findings import describe_audit


def run(job: Job) -> None:
    folder = job.study.source_folder(job.stage.item)
    audit = audit_dataset(
        read_table(job.inputs[0] / "manifest.parquet"),
        read_table(job.inputs[0] / "left_out.parquet"),
        Survey(folder, job.threads, job.out, job.previous, job.code),
        job.settings["near_copies"],
    )
    write_json(job.out / "audit.json", audit)
    say(describe_audit(audit))
