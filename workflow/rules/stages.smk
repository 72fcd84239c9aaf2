# A rule per kind of stage. Edges come from dvc.yaml; a rule adds only how its jobs are scheduled.
# Its output is a marker, which stands for the stage's folder under results/ being up to date.


# How many jobs share the shards of each cache. On one machine, one job uses all cores.
scattergather:
    parts=1,


PARTS = scatter.parts("{scatteritem}")


# A cluster's nodes often cannot reach the network.
localrules:
    download,
    report,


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
        # The shell and tee outlast a signal, so that the stage can save its checkpoint.
        "trap : INT TERM; {params.command:q} --threads {threads} 2>&1"
        " | (trap '' INT TERM; tee {log:q})"


use rule download as shards with:
    input:
        schedule.inputs(),
    output:
        temp(touch(schedule.part_marker("{stage}", "{part}"))),
    log:
        "results/logs/{stage}.{part}.log",
    threads: workflow.cores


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
        schedule.inputs("images", PARTS),
    output:
        touch(schedule.marker("images@{name}")),
    log:
        "results/logs/images@{name}.log",
    threads: workflow.cores


use rule download as faces with:
    input:
        schedule.inputs("faces", PARTS),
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
    threads: schedule.threads("synthesize")
    resources:
        gpu=schedule.gpus("synthesize"),


use rule download as spectra with:
    input:
        schedule.inputs("spectra", PARTS),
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
    threads: schedule.threads("train")
    resources:
        gpu=schedule.gpus("train"),


use rule download as evaluate with:
    input:
        schedule.inputs("evaluate"),
    output:
        touch(schedule.marker("evaluate@{name}")),
    log:
        "results/logs/evaluate@{name}.log",
    threads: schedule.threads("evaluate")
    resources:
        gpu=schedule.gpus("evaluate"),


use rule download as ensemble with:
    input:
        schedule.inputs("ensemble"),
    output:
        touch(schedule.marker("ensemble@{name}")),
    log:
        "results/logs/ensemble@{name}.log",
    threads: schedule.threads("ensemble")
    resources:
        gpu=schedule.gpus("ensemble"),


use rule download as judge with:
    input:
        schedule.inputs("judge"),
    output:
        touch(schedule.marker("judge@{name}")),
    log:
        "results/logs/judge@{name}.log",
    threads: schedule.threads("judge")
    resources:
        gpu=schedule.gpus("judge"),


use rule download as test with:
    input:
        schedule.inputs("test"),
    output:
        touch(schedule.marker("test@{name}")),
    log:
        "results/logs/test@{name}.log",
    threads: schedule.threads("test")
    resources:
        gpu=schedule.gpus("test"),


use rule download as report with:
    input:
        schedule.inputs("report"),
    output:
        touch(schedule.marker("report")),
    log:
        "results/logs/report.log",
