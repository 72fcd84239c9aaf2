# Jobs run in the Python that runs Snakemake. This holds the one other program that they call.
channels: [conda-forge]
dependencies: [git]
