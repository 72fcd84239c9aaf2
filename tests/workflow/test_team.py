"""A study among real servers on the loopback: MLflow's, a served model, and one that speaks S3."""

import base64
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import mlflow
import numpy as np
import pandas as pd
import pytest
import requests
from tiny_study import TinyStudy

import ringpass
from ringpass.common.files import write_json
from ringpass.pipeline.outbox import waiting
from ringpass.pipeline.study import Study

HOST = "127.0.0.1"


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(url, *command, folder, environment=None):
    """From when it answers at `url`."""
    with (folder / "server.log").open("a") as log:
        output = {"stdout": log, "stderr": log}
        server = subprocess.Popen(
            command, cwd=folder, env=environment, start_new_session=True, **output
        )
    try:
        for _ in range(600):
            assert server.poll() is None, (folder / "server.log").read_text()
            with suppress(requests.ConnectionError):
                requests.get(url, timeout=60)
                break
            time.sleep(0.3)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def uploads(study):
    paths = [study.root.parent / "clips" / name for name in ("real/0000.mp4", "fake/<i>wall.mp4")]
    expected = ringpass.load(study.root / "results/models/crl").predict(paths)["p_fake"]
    return [{"path": path.name, "content": path.read_bytes()} for path in paths], expected


def test_a_logged_model_scores_uploaded_files_as_its_bundle_does(finished):
    (output,) = finished.mlflow().get_run(finished.runs("crl")[0].info.run_id).outputs.model_outputs
    folder = finished.mlflow().get_logged_model(output.model_id).artifact_location
    files, expected = uploads(finished)
    rows = mlflow.pyfunc.load_model(folder).predict(pd.DataFrame(files))
    assert list(rows["status"]) == ["ok", "no_face"]
    assert list(rows["path"]) == [file["path"] for file in files]
    np.testing.assert_allclose(rows["p_fake"].astype(float), expected)


def test_a_clusters_job_keeps_its_results_for_later_and_opens_no_sqlite(study):
    (study.root / "mlflow.db").unlink()
    study.environment["SLURM_JOB_ID"] = "1"
    study.call("ringpass", "stage", "evaluate@bihpf", "--force")
    assert not (study.root / "mlflow.db").exists()
    del study.environment["SLURM_JOB_ID"]
    broken = study.root / "results/.outbox/broken"
    write_json(broken / "note.json", {})
    os.utime(broken / "note.json", (0, 0))  # first in the queue
    assert f"did not take {broken}" in study.call("ringpass", "plan").text
    assert "test_image_auc" in study.runs("bihpf")[0].data.metrics
    assert waiting(Study(study.root)) == [broken]


@pytest.mark.slow
def test_runs_reach_a_server_that_was_down_and_its_registry_serves_them(study, tmp_path):
    port, model_port = free_port(), free_port()
    url = study.environment["MLFLOW_TRACKING_URI"] = f"http://{HOST}:{port}"
    for old, new in (("1e-3", "2e-3"), ("2e-3", "3e-3")):  # the second replaces the first's files
        study.edit(old, new)
        assert "MLflow cannot be written to" in study.run("snakemake").text

    command = ["mlflow", "server", "--host", HOST, "--port", str(port), "--workers", "1"]
    quiet = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving(url, *command, folder=tmp_path, environment=quiet):
        assert "Nothing to be done" in study.run("snakemake").text
        runs = study.runs("bihpf")
        assert sorted(run.data.params["learning_rate"] for run in runs) == ["0.002", "0.003"]
        assert all(run.info.status == "FINISHED" for run in runs)
        assert all("test_image_auc" in run.data.metrics for run in runs)

        study.call("ringpass", "track")
        source = f"runs:/{study.runs('crl')[0].info.run_id}/model"
        study.call("python", "-c", f"import mlflow; mlflow.register_model({source!r}, 'swaps')")
        command = ["mlflow", "models", "serve", "--model-uri", "models:/swaps/1"]
        command += ["--env-manager", "local", "--host", HOST, "--port", str(model_port)]
        model, (files, expected) = f"http://{HOST}:{model_port}", uploads(study)
        with serving(f"{model}/ping", *command, folder=tmp_path, environment=study.environment):
            sent = [own | {"content": base64.b64encode(own["content"]).decode()} for own in files]
            answer = requests.post(f"{model}/invocations", json={"dataframe_records": sent})
    found = [row["p_fake"] for row in answer.json()["predictions"]]
    assert found == [pytest.approx(expected[0]), None]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS")
def test_a_second_clone_pulls_from_s3_and_recomputes_nothing(study, tmp_path):
    names = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = {name: free_port() for name in names}
    url = f"http://{HOST}:{ports['s3.port']}"
    keys = {"AWS_ACCESS_KEY_ID": "team", "AWS_SECRET_ACCESS_KEY": "secret"}
    study.environment |= keys | {"AWS_EC2_METADATA_DISABLED": "true"}
    command = ["weed", "server", "-s3", f"-dir={tmp_path}", f"-ip={HOST}", f"-ip.bind={HOST}"]
    command += ["-master.volumeSizeLimitMB=64", "-master.telemetry=false", "-s3.port.iceberg=0"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with serving(url, *command, folder=tmp_path, environment=study.environment):
        make_bucket = f"import s3fs; s3fs.S3FileSystem(endpoint_url={url!r}).mkdir('lab')"
        study.call("python", "-c", make_bucket)
        study.call("dvc", "remote", "add", "--default", "store", "s3://lab/study")
        study.call("dvc", "remote", "modify", "store", "endpointurl", url)
        study.commit()
        study.call("dvc", "push")
        study.call("git", "clone", ".", "../clone")
        clone = TinyStudy(study.root.parent / "clone")
        clone.environment = study.environment
        clone.call("dvc", "pull")
    assert clone.results() == study.results()
    assert "Nothing to be done" in clone.run("snakemake").text
    assert clone.run("dvc").started == set()
    assert clone.call("git", "status", "--porcelain").text == ""
