"""Runs that are killed, stopped or started twice."""

import os
import random
import re
import signal
import time
from contextlib import suppress

import psutil
import pytest
from samples import save_image, texture
from tiny_study import COMMANDS, Output, TinyStudy

from ringpass.pipeline.study import Study

slow = pytest.mark.slow
# About how long each kind of stage takes here, in seconds. Most of it is imports.
SPANS = {"download": 0.02, "index": 0.8, "audit": 1, "report": 1, "train": 9, "evaluate": 9}


def survivors(study):
    """The processes that still work in the study, after a few seconds to end."""
    for _ in range(100):
        found = [
            p for p in psutil.process_iter(["cwd", "cmdline"]) if p.info["cwd"] == str(study.root)
        ]
        if not found:
            break
        time.sleep(0.1)
    return [process.info["cmdline"] for process in found]


@pytest.mark.parametrize(
    ("tool", "kills"), [("dvc", 3), *(pytest.param(tool, 25, marks=slow) for tool in COMMANDS)]
)
def test_kill_9_at_random_moments_leaves_the_bytes_of_a_run_left_alone(
    finished, tmp_path, tool, kills
):
    study, rng = TinyStudy.create(tmp_path), random.Random(kills)
    stages = sorted(Study(study.root).graph)
    due = rng.sample(stages * -(-kills // len(stages)), kills)
    spans = {name: SPANS.get(name.partition("@")[0], 3) for name in stages}
    output = ""
    while True:
        process, lines = study.start(*COMMANDS[tool]), []
        for line in process.stdout:
            lines.append(line)
            if (stage := line.strip().removeprefix("running ")) in due:
                time.sleep(rng.uniform(0, spans[stage]))
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                due.remove(stage)
                break
        output += (last := "".join(lines) + process.communicate()[0])
        assert process.returncode in (0, -signal.SIGKILL), last
        if process.returncode == 0:
            if not due:
                break
            # A kill came after its stage had ended. Lose that stage's stamp, and it runs again.
            (Study(study.root).output(due[0]) / "stamp.json").unlink()
    assert Output(output).built == set(stages)
    assert study.results() == finished.results()
    assert [len(study.runs(name)) for name in ("bihpf", "crl")] == [1, 2]
    assert "Nothing to be done" in study.run("snakemake").text


@pytest.mark.parametrize(
    ("tool", "send", "number", "processes"),
    [
        ("snakemake", os.killpg, signal.SIGTERM, 1),  # as Slurm does
        pytest.param("dvc", os.kill, signal.SIGTERM, 1, marks=slow),
        pytest.param("dvc", os.killpg, signal.SIGINT, 1, marks=slow),  # as a terminal does
        pytest.param("snakemake", os.killpg, signal.SIGINT, 2, marks=slow),
        pytest.param("dvc", os.killpg, signal.SIGTERM, 2, marks=slow),
    ],
)
def test_a_signal_saves_a_checkpoint_and_leaves_no_process(study, tool, send, number, processes):
    study.edit("epochs: 2, learning_rate", f"epochs: 9999, processes: {processes}, learning_rate")
    process = study.start(*COMMANDS[tool])
    assert any("epoch 2:" in line for line in process.stdout)
    send(process.pid, number)
    told = process.stdout.read()
    assert process.wait() != 0
    assert survivors(study) == []
    assert study.runs("bihpf")[-1].info.status == "KILLED"

    saved = re.search(r"saved a checkpoint at step (\d+)", told)[1]
    process = study.start("ringpass", "stage", "train@bihpf")
    assert any(f"resuming from step {saved}\n" in line for line in process.stdout)
    process.kill()
    process.communicate()
    assert survivors(study) == []


def test_ctrl_c_leaves_no_worker(study):
    for number in range(300):
        save_image(study.root / f"../clips/real/still{number}.png", texture(number, size=128))
    study.call("ringpass", "stage", "download@clips")
    study.call("ringpass", "stage", "index@clips")
    process = study.start("ringpass", "stage", "faces@crops", "--threads", "2")
    while len(psutil.Process(process.pid).children()) < 2:
        assert process.poll() is None
        time.sleep(0.01)
    time.sleep(0.1)
    os.killpg(process.pid, signal.SIGINT)
    told = process.communicate()[0]
    assert (process.returncode, "Traceback" in told) == (130, False), told
    assert survivors(study) == []


@pytest.mark.parametrize("first", ["dvc", pytest.param("snakemake", marks=slow)])
def test_two_runs_at_once_do_each_stage_once(finished, study, first):
    for folder in ("caches/filtered", "models/bihpf", "evaluations/bihpf"):
        (study.root / "results" / folder / "stamp.json").unlink()
    runs = [study.start(*COMMANDS[tool]) for tool in (first, "snakemake")]
    told = "".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0], told
    for stage in ("spectra@filtered", "train@bihpf", "evaluate@bihpf"):
        assert told.count(f"\nrunning {stage}\n") == 1
    assert study.results() == finished.results()


def test_a_dry_run_keeps_a_finished_part_unless_its_settings_have_changed(study):
    study.edit("cutoff: 5", "cutoff: 6")
    part = "results/parts/spectra@filtered/1-of-2"
    study.run("snakemake", part, "--notemp", "--set-scatter", "parts=2")
    study.run("snakemake", "--dry-run")
    assert (study.root / part).exists()
    study.edit("cutoff: 6", "cutoff: 7")
    study.run("snakemake", "--dry-run")
    assert not (study.root / part).exists()


@slow
def test_a_shard_that_is_damaged_in_dvcs_cache_too_is_mended(study):
    study.call("dvc", "checkout", "--relink")
    shard = next(study.root.glob("results/caches/filtered/*.bin"))
    whole = shard.read_bytes()
    assert shard.stat().st_nlink == 2
    shard.chmod(0o644)
    shard.write_bytes(bytes(len(whole)))
    shard.chmod(0o444)
    assert (
        "was damaged" in study.call("ringpass", "stage", "train@bihpf", "--force", fails=True).text
    )
    study.run("dvc")
    assert shard.read_bytes() == whole
