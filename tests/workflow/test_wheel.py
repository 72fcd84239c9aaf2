"""The package as users install it, outside the repository."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tiny_study import TinyStudy

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.network  # for the build backend
def test_a_wheel_makes_the_repositorys_study_and_an_upgrade_reruns_what_it_changed(study, tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", REPOSITORY]
    subprocess.run(build, cwd=tmp_path, check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site := tmp_path / "site", "zip")
    study.environment["PYTHONPATH"] = str(site)

    new = TinyStudy(tmp_path / "new study")
    study.call("ringpass", "init", new.root)
    files = new.call("git", "ls-files").text.splitlines()
    assert "workflow/profiles/slurm/config.yaml" in files
    for name in files:
        assert (new.root / name).read_bytes() == (REPOSITORY / name).read_bytes()

    with (site / "ringpass/report/page.py").open("a") as module:
        module.write("NEWER = True\n")
    assert study.run("snakemake").built == {"report"}
