"""A model bundle as an MLflow model, for the registry and `mlflow models serve`."""

import re
import warnings
from importlib import metadata
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

import pandas as pd

import ringpass
from ringpass.common.files import link_or_copy
from ringpass.models.card import CARD, WEIGHTS
from ringpass.pipeline.code import PACKAGE

_NOT_FOR_SCORING = {"dvc", "snakemake", "snakemake-executor-plugin-slurm", "pip"}


class ServedModel:
    """It is sent the files themselves: a client must not have it open those of its host."""

    def __init__(self, bundle: Path) -> None:
        self.model = ringpass.load(bundle)

    def predict(self, files: pd.DataFrame) -> pd.DataFrame:
        with TemporaryDirectory() as folder:
            paths = []
            for number, (name, content) in enumerate(
                zip(files["path"], files["content"], strict=True)
            ):
                suffix = re.sub(r"[^.\w]", "", PurePath(name).suffix)[:10]
                paths.append(Path(folder, f"{number}{suffix}"))
                paths[-1].write_bytes(content)
            rows = self.model.predict(paths).assign(path=list(files["path"]))
        return rows.astype(object).where(rows.notna(), None)  # JSON has no NaN


def _load_pyfunc(bundle: str) -> ServedModel:
    """MLflow calls this, by this name."""
    return ServedModel(Path(bundle))


def save_mlflow_model(bundle: Path, scratch: Path) -> Path:
    """It carries ringpass's source, so that no package index is asked for that name."""
    from mlflow import pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, Schema

    for name in (CARD, WEIGHTS):
        link_or_copy(bundle / name, scratch / "bundle" / name)
    files = Schema([ColSpec("string", "path"), ColSpec("binary", "content")])
    with warnings.catch_warnings():  # an example would be one of the user's pictures
        warnings.filterwarnings("ignore", ".*input example was not provided")
        pyfunc.save_model(
            str(scratch / "model"),
            loader_module=__name__,
            data_path=str(scratch / "bundle"),
            code_paths=[str(PACKAGE)],
            signature=ModelSignature(files),
            pip_requirements=_requirements(),
        )
    return scratch / "model"


def _requirements() -> list[str]:
    """At the versions that are installed here, less a build's mark such as `+cpu`."""
    lines = [line for line in metadata.requires("ringpass") or () if "extra ==" not in line]
    names = {re.split(r"[^\w.-]", line)[0] for line in lines} - _NOT_FOR_SCORING
    return [f"{name}=={metadata.version(name).partition('+')[0]}" for name in sorted(names)]
