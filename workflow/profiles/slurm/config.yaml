# snakemake --profile workflow/profiles/slurm
executor: slurm
jobs: 100 # queued or running at once
cores: 64 # the most that one job may ask for
retries: 3 # a job that is tried again goes on from its last shard or checkpoint
slurm-requeue: true # after pre-emption, or the loss of a node
keep-going: true
latency-wait: 60 # seconds, for a file to show on a network disk

set-scatter:
  parts: 16 # jobs for each cache of faces, images or spectra

# Memory is in MB and time in minutes, and both grow with each attempt.
default-resources:
  nodes: 1
  mem_mb: 8000 * attempt
  runtime: 120 * attempt
  # slurm_account: my-lab
  # slurm_partition: cpu

set-resources:
  train: &with_a_model
    mem_mb: 32000 * attempt
    runtime: 720
    # slurm_partition: gpu
  evaluate: *with_a_model
  ensemble: *with_a_model
  judge: *with_a_model
  test: *with_a_model
  synthesize:
    runtime: 360 * attempt

set-threads:
  shards: 8
  index: 8
  audit: 8
  synthesize: 8
  images: 2 # these three only gather what `shards` has made
  faces: 2
  spectra: 2
  train: 8
  evaluate: 8
  ensemble: 8
  judge: 8
  test: 8
