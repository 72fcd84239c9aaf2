# Runs the graph in dvc.yaml with the settings in params.yaml: snakemake --cores all
from ringpass.pipeline.schedule import Schedule

schedule = Schedule(workflow, config)


rule all:
    input:
        schedule.marker("report"),


include: "workflow/rules/stages.smk"


onstart:
    schedule.start()


onsuccess:
    schedule.finish()
