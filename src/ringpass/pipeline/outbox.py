"""Results that MLflow has yet to get. They wait here as links, so that a later run cannot replace
them while a server is down."""

import os
import shutil
from pathlib import Path

from ringpass.common.files import link_or_copy, write_json
from ringpass.pipeline.graph import Stage
from ringpass.pipeline.study import Study

MODELS, EVALUATION, NOTE = "models", "evaluation", "note.json"


def outbox_of(study: Study) -> Path:
    return study.home / "results" / ".outbox"


def put(study: Study, stage: Stage, evaluation: Path) -> None:
    """The note is written last: its presence says that the entry is whole."""
    entry = outbox_of(study) / f"{stage.name}-{study.key(stage)}"
    if (entry / NOTE).exists():
        return
    shutil.rmtree(entry, ignore_errors=True)
    shutil.copytree(study.output(stage.inputs[0]), entry / MODELS, copy_function=link_or_copy)
    for path in [evaluation / "metrics.json", *evaluation.glob("*.png")]:
        link_or_copy(path, entry / EVALUATION / path.name)
    further = stage.item if stage.kind == "test" else None
    write_json(entry / NOTE, {"test": further, "dvc_name": os.environ.get("DVC_EXP_NAME")})


def waiting(study: Study) -> list[Path]:
    """Oldest first, so that a run ends with its latest figures."""
    return [note.parent for note in sorted(_notes(study), key=os.path.getmtime)]


def is_empty(study: Study) -> bool:
    """Unlike `waiting`, safe to ask while another process delivers."""
    return not _notes(study)


def _notes(study: Study) -> list[Path]:
    return list(outbox_of(study).glob(f"*/{NOTE}"))


def remove(entry: Path) -> None:
    (entry / NOTE).unlink()
    shutil.rmtree(entry)


def is_open(server_only: bool = False) -> bool:
    """SQLite is unsafe on the network disk of a cluster, so its jobs write only to a server."""
    is_sqlite = (os.environ.get("MLFLOW_TRACKING_URI") or "sqlite").startswith("sqlite")
    return not (is_sqlite and (server_only or "SLURM_JOB_ID" in os.environ))


def catch_up(study: Study, server_only: bool = False) -> None:
    """Usually nothing waits, and MLflow need not be imported."""
    if not is_empty(study) and is_open(server_only):
        from ringpass.pipeline.tracking import Tracker

        Tracker(study).deliver()
