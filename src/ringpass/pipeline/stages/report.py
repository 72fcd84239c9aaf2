"""From the audits and evaluations to one page, with its tables, figures and metrics."""

import json
from io import StringIO

from ruamel.yaml import YAML

from ringpass.common.files import read_json
from ringpass.common.progress import say
from ringpass.common.settings import pick
from ringpass.pipeline.job import Job
from ringpass.report.page import Contents, write_report
from ringpass.report.settings import Figure, PageSettings, Table
from ringpass.report.tables import Evaluation


def run(job: Job) -> None:
    inputs = [job.study.graph[name] for name in job.study.inputs(job.stage)]
    audits = {s.item: job.study.output(s.name) for s in inputs if s.kind == "audit"}
    folders = {s.item: job.study.output(s.name) for s in inputs if s.kind != "audit"}
    params = json.loads(job.settings["params"])
    YAML().dump(params, text := StringIO())
    contents = Contents(
        {
            name: Evaluation(data, folders.get(name), waiting)
            for name, data, waiting in job.settings["evaluations"]
        },
        {name: read_json(folder / "audit.json") for name, folder in audits.items()},
        {name: Table(**table) for name, table in params.get("tables", {}).items()},
        {name: Figure(**figure) for name, figure in params.get("figures", {}).items()},
        text.getvalue(),
    )
    write_report(job.out, contents, pick(PageSettings, job.settings))
    say(f"Report: {job.study.output('report') / 'index.html'}")
