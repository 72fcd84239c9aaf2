# A rule per kind of stage. Edges come from dvc.yaml; a rule adds only how its jobs are scheduled.
# Its output is a marker, which stands for the stage's folder under results/ being up to date.


rule download:
    input:
        schedule.inputs("download"),
    output:
        touch(schedule.marker("download@{name}")),
    log:
        "results/logs/download@{name}.log",
    params:
        command=schedule.command,
    threads: 1
    conda:
        "../envs/tools.yaml"
    shell:
        "{params.command:q} --threads {threads} 2>&1 | tee {log:q}"


use rule download as index with:
    input:
        schedule.inputs("index"),
    output:
        touch(schedule.marker("index@{name}")),
    log:
        "results/logs/index@{name}.log",
    threads: workflow.cores


use rule download as audit with:
    input:
        schedule.inputs("audit"),
    output:
        touch(schedule.marker("audit@{name}")),
    log:
        "results/logs/audit@{name}.log",
    threads: workflow.cores


use rule download as images with:
    input:
        schedule.inputs("images"),
    output:
        touch(schedule.marker("images@{name}")),
    log:
        "results/logs/images@{name}.log",
    threads: workflow.cores


use rule download as faces with:
    input:
        schedule.inputs("faces"),
    output:
        touch(schedule.marker("faces@{name}")),
    log:
        "results/logs/faces@{name}.log",
    threads: workflow.cores


use rule download as synthesize with:
    input:
        schedule.inputs("synthesize"),
    output:
        touch(schedule.marker("synthesize@{name}")),
    log:
        "results/logs/synthesize@{name}.log",
    threads: workflow.cores


use rule download as spectra with:
    input:
        schedule.inputs("spectra"),
    output:
        touch(schedule.marker("spectra@{name}")),
    log:
        "results/logs/spectra@{name}.log",
    threads: workflow.cores


use rule download as train with:
    input:
        schedule.inputs("train"),
    output:
        touch(schedule.marker("train@{name}")),
    log:
        "results/logs/train@{name}.log",
    threads: workflow.cores


use rule download as evaluate with:
    input:
        schedule.inputs("evaluate"),
    output:
        touch(schedule.marker("evaluate@{name}")),
    log:
        "results/logs/evaluate@{name}.log",
    threads: workflow.cores


use rule download as ensemble with:
    input:
        schedule.inputs("ensemble"),
    output:
        touch(schedule.marker("ensemble@{name}")),
    log:
        "results/logs/ensemble@{name}.log",
    threads: workflow.cores


use rule download as judge with:
    input:
        schedule.inputs("judge"),
    output:
        touch(schedule.marker("judge@{name}")),
    log:
        "results/logs/judge@{name}.log",
    threads: workflow.cores


use rule download as test with:
    input:
        schedule.inputs("test"),
    output:
        touch(schedule.marker("test@{name}")),
    log:
        "results/logs/test@{name}.log",
    threads: workflow.cores


use rule download as report with:
    input:
        schedule.inputs("report"),
    output:
        touch(schedule.marker("report")),
    log:
        "results/logs/report.log",
