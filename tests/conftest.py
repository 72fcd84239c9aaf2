import os
import sys
from pathlib import Path

import pytest

from ringpass.common.process import claim_threads

claim_threads(1)  # pytest-xdist gives each core a worker
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
for variable in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME", "SLURM_JOB_ID"):
    os.environ.pop(variable, None)
for role in ("AUTHOR", "COMMITTER"):
    os.environ |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@localhost"}


@pytest.fixture(scope="session")
def textures(tmp_path_factory):
    """A cache of 12 real and 12 fake images."""
    from samples import crop_cache, texture_folder

    root = tmp_path_factory.mktemp("textures")
    return crop_cache(texture_folder(root / "data"), root / "cache")


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process; give its exit message (None on success) and its output."""
    from ringpass.cli.main import main

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["ringpass", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or None, capsys.readouterr().out

    return run
