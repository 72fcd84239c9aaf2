"""What can go wrong under one stage. Whole runs are in workflow/test_interruptions.py."""

import os
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest
import torch
from samples import run_study, save_image, texture, texture_folder

from ringpass import RingpassError
from ringpass.common import signals
from ringpass.datasets import crops, packing
from ringpass.datasets.packing import SHARD_BYTES
from ringpass.pipeline.job import run_stage
from ringpass.pipeline.new_study import create_study
from ringpass.pipeline.scratch import RUN_NAME, holding, scratch_of
from ringpass.pipeline.stages import spectra
from ringpass.pipeline.study import Study
from ringpass.training import loop, step

PARAMS = """\
version: 1
datasets:
  photos: {path: ../data}
images:
  pixels: {dataset: photos, size: 32}
spectra:
  filtered: {data: pixels, representation: haar}
train: {backbone: test_resnet, pretrained: false, steps_per_epoch: 2, batch_size: 4, device: cpu}
experiments:
  net: {data: filtered, epochs: 3}
evaluation: {robustness: null}
"""
STAGES = ["download@photos", "index@photos", "images@pixels", "spectra@filtered", "train@net"]


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "SHARD_BYTES", 4 * 32 * 32 * 3)
    monkeypatch.setenv("SLURM_JOB_ID", "1")  # which spares these tests MLflow
    texture_folder(tmp_path / "data")
    create_study(tmp_path / "study", "demo", None)
    (tmp_path / "study/params.yaml").write_text(PARAMS)
    monkeypatch.chdir(tmp_path / "study")
    return Study(tmp_path / "study")


def run_to(study, last, threads=1):
    study = Study(study.root)
    for name in STAGES[: STAGES.index(last) + 1]:
        run_stage(study, name, threads)
    return {path.name: path.read_bytes() for path in study.output(last).iterdir()}


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def stop_before(monkeypatch, module, name, call):
    """Send this process SIGTERM as that function is called for the so-manieth time."""
    function, calls = getattr(module, name), []

    def counted(*arguments):
        calls.append(arguments)
        if len(calls) == call:
            signal.raise_signal(signal.SIGTERM)
        return function(*arguments)

    monkeypatch.setattr(module, name, counted)
    return calls


@pytest.fixture
def stoppable():
    before = {number: signal.getsignal(number) for number in signals.STOP_SIGNALS}
    signals.stop_on_signals()
    yield
    signals.stop_on_signals()
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.mark.parametrize("harm", [flip_a_bit, cut_short])
def test_a_damaged_shard_is_never_read_and_it_alone_is_made_again(study, harm, capsys):
    whole = run_to(study, "images@pixels")
    shard = max(study.output("images@pixels").glob("*.bin"), key=os.path.getsize)
    held = len(pd.read_parquet(shard.with_suffix(".parquet")))
    harm(shard)
    if harm is flip_a_bit:
        with pytest.raises(RingpassError, match=f"{shard.name} was damaged, and is deleted"):
            run_stage(study, "spectra@filtered", 1)
    assert run_to(study, "images@pixels") == whole
    assert f"{held} files to process, {24 - held} reused" in capsys.readouterr().err


def test_a_shards_damaged_table_costs_that_shard_alone(study, capsys):
    whole, cache = run_to(study, "images@pixels"), study.output("images@pixels")
    table = next(cache.glob("*.bin")).with_suffix(".parquet")
    again = f"\n{len(pd.read_parquet(table))} files to process"
    cut_short(table)
    assert run_to(study, "images@pixels") == whole
    assert again in capsys.readouterr().err

    shutil.rmtree(cache)
    run_stage(study, "images@pixels", 1, part=(1, 1))
    cut_short(next(scratch_of(study).rglob(table.name)))
    with pytest.raises(RingpassError, match=f"{table.name} was damaged"):
        run_to(study, "images@pixels")
    assert run_to(study, "images@pixels") == whole
    assert again in capsys.readouterr().err


def test_a_damaged_table_is_found_before_a_stage_reads_it(study):
    whole = run_to(study, "index@photos")
    flip_a_bit(study.output("index@photos") / "manifest.parquet")
    with pytest.raises(RingpassError, match=r"manifest\.parquet was damaged"):
        run_stage(study, "images@pixels", 1)
    assert run_to(study, "index@photos") == whole


@pytest.mark.parametrize(
    ("module", "name", "call", "harm", "resumed"),
    [
        (step, "learning_rate_at", 3, None, 3),  # the step that is under way is finished
        (loop, "validate", 2, None, 4),
        (step, "learning_rate_at", 3, flip_a_bit, 2),
        (step, "learning_rate_at", 3, cut_short, 2),
    ],
)
def test_sigterm_saves_a_checkpoint_and_a_damaged_one_gives_way_to_the_one_before(
    study, stoppable, monkeypatch, capsys, module, name, call, harm, resumed
):
    whole = run_to(study, "train@net")
    shutil.rmtree(study.output("train@net"))
    stop_before(monkeypatch, module, name, call)
    with pytest.raises(signals.Stopped):
        run_to(study, "train@net")
    if harm:
        harm(next(scratch_of(study).rglob("*.checkpoint")))
    signals.stop_on_signals()
    assert run_to(study, "train@net") == whole
    told = capsys.readouterr().err
    assert f"resuming from step {resumed}" in told
    assert ("is damaged" in told) == bool(harm)


@pytest.mark.parametrize("second_run", ["the same", "another"])
def test_a_forced_job_starts_afresh_once_in_a_run(
    study, stoppable, monkeypatch, capsys, second_run
):
    run_to(study, "spectra@filtered")
    monkeypatch.setenv(RUN_NAME, "the same")
    stop_before(monkeypatch, step, "learning_rate_at", 3)
    with pytest.raises(signals.Stopped):
        run_stage(study, "train@net", 1, force=True)
    signals.stop_on_signals()
    monkeypatch.setenv(RUN_NAME, second_run)
    run_stage(study, "train@net", 1, force=True)
    assert ("resuming from step 3" in capsys.readouterr().err) == (second_run == "the same")


def test_a_loss_that_turns_nan_stops_at_once_and_spoils_no_checkpoint_or_model(study, monkeypatch):
    whole = run_to(study, "train@net")
    loss, losses = step.Objective.forward, iter([1, 1, float("nan")])
    with monkeypatch.context() as patch:
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(step.Objective, "forward", lambda *given: loss(*given) * next(losses))
        with pytest.raises(RingpassError, match="the loss became nan by step 3: lower"):
            run_stage(study, "train@net", 1, force=True)
    assert run_to(study, "train@net") == whole
    saved = loop.read_checkpoint(next(scratch_of(study).rglob("*.checkpoint")))
    assert all(torch.isfinite(tensor).all() for tensor in saved.values())


@pytest.mark.parametrize("stage", ["index@photos", "images@pixels"])
@pytest.mark.parametrize("fate", ["has become unreadable", "has changed"])
def test_a_source_that_vanishes_or_changes_under_a_stage_stops_it(study, stage, fate):
    run_to(study, STAGES[STAGES.index(stage) - 1])
    path = study.root.parent / "data/real/3.png"
    save_image(path, texture(99)) if fate == "has changed" else path.unlink()
    with pytest.raises(RingpassError, match=f"real/3.png {fate}"):
        run_stage(study, stage, 2)
    assert not study.is_current(study.graph[stage])
    assert "stamp.json" in run_to(study, stage)


def test_a_file_that_crashes_its_worker_is_named_and_finished_shards_outlast_its_removal(
    study, monkeypatch, capsys
):
    run_to(study, "index@photos")
    manifest = pd.read_parquet(study.output("index@photos") / "manifest.parquet")
    last, read = manifest.sort_values("content")["path"].iloc[-1], crops.read_frames
    monkeypatch.setattr(
        crops, "read_frames", lambda p, n: os._exit(139) if p.match(last) else read(p, n)
    )
    with pytest.raises(RingpassError, match=f"a worker died on .*/{last}"):
        run_stage(study, "images@pixels", 2)
    shards = scratch_of(study).rglob("*.bin")
    finished = sum(len(pd.read_parquet(shard.with_suffix(".parquet"))) for shard in shards)
    (study.root.parent / "data" / last).unlink()
    run_to(study, "images@pixels", 2)
    assert finished > 12
    assert f"{23 - finished} files to process, {finished} reused" in capsys.readouterr().err


FULL_DISK = """
mount -t tmpfs -o size=$2 tmpfs results && cp -r ../kept/. results && ! ringpass stage $1 || exit 1
test -e $3/stamp.json && exit 1
mount -o remount,size=100m results && ringpass stage $1 --threads 1 && cp -r $3 ../mended
"""


@pytest.mark.parametrize(
    "stage", ["images@pixels", pytest.param("train@net", marks=pytest.mark.slow)]
)
def test_a_full_disk_is_named_and_the_stage_goes_on_once_there_is_room(study, stage, monkeypatch):
    monkeypatch.setattr(packing, "SHARD_BYTES", SHARD_BYTES)  # as in the other process
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.call([*private, "true"]):
        pytest.skip("needs Linux's user namespaces, to mount a small disk")
    whole = run_to(study, stage)
    shutil.rmtree(study.output(stage))
    kept = shutil.copytree(study.root / "results", study.root.parent / "kept")
    room = sum(-(-path.stat().st_size // 4096) for path in kept.rglob("*") if path.is_file()) + 12
    command = [*private, "sh", "-c", FULL_DISK, "sh", stage, str(4096 * room), study.output(stage)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert "error: the disk is full" in result.stderr
    assert "Traceback" not in result.stderr
    mended = (study.root.parent / "mended").iterdir()
    large = {
        path.name: path.read_bytes() for path in mended if path.suffix in (".bin", ".safetensors")
    }
    assert large
    assert large.items() <= whole.items()


def test_a_stage_whose_inputs_another_run_replaces_keeps_nothing(study, monkeypatch):
    run_to(study, "images@pixels")
    other, run = Study(study.root, {"images": {"pixels": {"size": 48}}}), spectra.run
    monkeypatch.setattr(
        spectra, "run", lambda job: (run(job), run_stage(other, "images@pixels", 1))
    )
    with pytest.raises(RingpassError, match="replaced its inputs meanwhile"):
        run_stage(study, "spectra@filtered", 1)
    assert not study.output("spectra@filtered").exists()
    assert not list(scratch_of(study).rglob("*.bin"))


@pytest.mark.parametrize("stage", ["images@pixels", "spectra@filtered"])
def test_parts_share_a_caches_shards_and_the_whole_only_gathers_them(study, stage, capsys):
    whole = run_to(study, stage)
    shutil.rmtree(study.output(stage))
    for number in range(1, 21):  # more parts than shards
        run_stage(study, stage, 1, part=(number, 20))
    capsys.readouterr()
    assert run_to(study, stage) == whole
    assert "0 files to process, 24 reused" in capsys.readouterr().err


def test_the_whole_waits_for_a_part_but_parts_do_not_wait_for_each_other(study):
    run_to(study, "index@photos")
    with holding(scratch_of(study, "images@pixels"), part="1-of-2"):
        run_stage(study, "images@pixels", 1, part=(2, 2))
        command = [sys.executable, "-m", "ringpass", "stage", "images@pixels"]
        whole = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert "waiting for another process" in whole.stderr.readline()
    whole.communicate()
    assert study.is_current(study.graph["images@pixels"])


def test_scratch_is_shown_and_freed_but_not_while_it_is_in_use(study, cli):
    run_to(study, "spectra@filtered")
    key = study.key(study.graph["train@net"])
    for folder in (f"train@net/{key}", "train@net/older", "train@gone/any", "report/any"):
        scratch_of(study, folder).mkdir(parents=True)
        (scratch_of(study, folder) / "work").write_bytes(bytes(1000))

    def left():
        return {path.parent.name for path in scratch_of(study).glob("*/*")}

    with holding(scratch_of(study, "report")):
        shown = cli("scratch")[1]
        assert [shown.count(state) for state in ("running", "resumable", "stale")] == [1, 1, 2]
        assert "2.00kB of scratch space, 2.00kB freed" in cli("scratch", "--free")[1]
        assert left() == {"train@net", "report"}
        cli("scratch", "--free-all")
        assert left() == {"report"}


def test_no_stage_touches_the_data_folder(study):
    def state():
        data = study.root.parent / "data"
        return {path: path.stat().st_ctime_ns for path in [data, *data.rglob("*")]}

    before = state()
    assert "report" in run_study(study.root)
    assert state() == before


@pytest.mark.parametrize("place", ["manifests/photos", "sources/photos/files"])
@pytest.mark.parametrize("linked", [False, True])
def test_data_that_lies_where_a_stage_writes_is_refused_not_replaced(study, place, linked):
    if linked:
        (study.root.parent / "large disk").mkdir()
        (study.root / "results").symlink_to("../large disk")
    data = texture_folder(study.root / "results" / place)
    with pytest.raises(RingpassError, match="lies in results/"):
        run_study(study.root, {"datasets": {"photos": {"path": str(data)}}})
    assert len(list(data.rglob("*.png"))) == 24
