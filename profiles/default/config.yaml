# Snakemake applies these by itself. Stages lock and check their own outputs, so a killed run needs
# no --unlock, and Snakemake's records of earlier runs, which know nothing of DVC's, are not used.
nolock: true
rerun-incomplete: true
rerun-triggers: mtime
