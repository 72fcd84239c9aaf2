"""The Slurm profile, on a real Slurm of one node."""

import os
import re
import shutil
from pathlib import Path

import pytest
from tiny_study import Output, TinyStudy

from ringpass.common.parallel import available_cores

SLURM = Path(__file__).with_name("one_node_slurm.sh")
# The first training is sent back to the queue in its third epoch, as pre-emption would do.
SCRIPT = """
(
    until grep -qs 'epoch 3:' results/logs/train@bihpf.log; do sleep 0.1; done
    job=$(squeue --noheader --format '%i %k' | awk '/rule_train.*bihpf/ {print $1}')
    scontrol requeue $job
    until grep -qs 'saved a checkpoint' results/logs/train@bihpf.log; do sleep 0.1; done
    cp results/logs/train@bihpf.log ../stopped.log
    until scontrol update job $job StartTime=now; do sleep 1; done
) &
snakemake --profile workflow/profiles/slurm --set-scatter parts=2 "$@" \
    --slurm-status-command squeue --slurm-no-account --slurm-init-seconds-before-status-checks 2
status=$?
kill $! 2>/dev/null
scontrol show jobs --oneliner >../jobs
exit $status
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("slurmd") or os.geteuid(), reason="needs Slurm, and root")
def test_a_study_runs_as_slurm_jobs_and_outlasts_pre_emption(finished, tmp_path):
    study = TinyStudy.create(tmp_path / "with space")
    study.edit("epochs: 2, learning_rate", "epochs: 60, device: auto, learning_rate")
    study.call(
        SLURM, "bash", "-c", SCRIPT, "bash", "--max-threads", str(available_cores()), wait=1800
    )

    def log(name):
        return (study.root / f"results/logs/{name}.log").read_text()

    step = re.search(r"checkpoint at step (\d+)", (study.root.parent / "stopped.log").read_text())
    assert f"resuming from step {step[1]}\n" in log("train@bihpf")
    for cache in ("faces@crops", "spectra@filtered"):
        assert Output(log(f"{cache}.2-of-2")).built == {cache}
        assert "\n0 files to process" in log(cache)
    jobs = (study.root.parent / "jobs").read_text().splitlines()
    with_gpu = {re.search(r"Comment=(\S+)", job)[1] for job in jobs if "gres:gpu" in job}
    assert with_gpu == {"rule_train_wildcards_bihpf", "rule_evaluate_wildcards_bihpf"}
    assert not (study.root / "mlflow.db").exists()

    ours, theirs = ({k: v for k, v in s.results().items() if "crl" in k} for s in (study, finished))
    assert ours == theirs
    assert "Nothing to be done" in study.run("snakemake").text
    study.call("ringpass", "track")
    assert [len(study.runs(name)) for name in ("bihpf", "crl")] == [1, 2]
