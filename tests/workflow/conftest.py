import shutil

import pytest
from filelock import FileLock
from tiny_study import TinyStudy


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """A study that Snakemake has run and DVC has recorded, built once for all workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "finished"
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            study = TinyStudy.create(folder)
            (folder / "snakemake.log").write_text(study.run("snakemake").text)
            (folder / "dvc.log").write_text(study.run("dvc").text)
            study.commit()
            (folder / "ready").touch()
    return TinyStudy(folder / "study")


@pytest.fixture
def study(finished, tmp_path):
    """A copy of it, with its data, to change."""
    shutil.copytree(finished.root.parent, tmp_path / "copy")
    return TinyStudy(tmp_path / "copy/study")
