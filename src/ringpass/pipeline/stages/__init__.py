"""One module per kind of stage in dvc.yaml, each with a function run(job)."""
