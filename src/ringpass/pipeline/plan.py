"""What happens before any job: the last checks, and the digests that DVC's stages depend on."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ringpass.common.errors import RingpassError
from ringpass.common.hashing import hash_value
from ringpass.common.progress import say
from ringpass.common.settings import Part, pick
from ringpass.models.settings import DetectorSettings
from ringpass.pipeline.code import code_digest
from ringpass.pipeline.params import Params
from ringpass.pipeline.study import Study


def write_plan(study: Study) -> None:
    check_parts(study)
    tell_of_absent_data(study)
    _retire_evaluations(study)
    folder = lay_out_results(study)
    # A finished stage keeps its digest while it is skipped, so that DVC leaves it alone.
    unused = study.skipped.keys() - study.settled(study.skipped)
    for path in folder.iterdir():
        path.unlink()  # it may be a link into DVC's cache, or of a stage that is gone
    for name, stage in study.graph.items():
        digest = "unused" if name in unused else study.recipe(stage)
        (folder / name).write_text(digest + "\n")


def lay_out_results(study: Study) -> Path:
    """`dvc repro --dry` stops at a dependency that does not exist. Gives the digests' folder."""
    folder = study.root / "results" / "plan"
    folder.mkdir(parents=True, exist_ok=True)
    for name in study.graph:
        study.output(name).mkdir(parents=True, exist_ok=True)
        if not (folder / name).exists():
            (folder / name).write_text("unplanned\n")
    return folder


def tell_of_absent_data(study: Study) -> None:
    """A study can be planned before its data is there."""
    for name, message in study.absent.items():
        if name in study.dispensed:
            say(f"note: {message}. What needs it is skipped until then.")
        elif f"download@{name}" in study.needed:
            say(f"note: {message}. A run will stop there.")


def check_parts(study: Study) -> None:
    """Check the names and options that only torch and timm know. Those that pass are remembered,
    since importing the two takes seconds."""
    code = [code_digest(f"ringpass.{name}") for name in ("models.detector", "evaluation.changes")]
    for owner, kind, part, size in _parts(study.params):
        passed = study.notes / "checked" / hash_value(kind, repr(part), size, code)
        if not passed.exists():
            _check(kind, part, size, f"params.yaml: {owner}.{kind}")
            passed.parent.mkdir(parents=True, exist_ok=True)
            passed.touch()


def _parts(params: Params) -> Iterator[tuple[str, str, Any, int]]:
    """Each part, with its section, its kind and the size of the crops that it will see."""
    for name, spectra in params.spectra.items():
        yield f"spectra.{name}", "representation", spectra.representation, params.crop_of(name).size
    for name, own in params.experiments.items():
        experiment = params.experiment(name)
        chosen = [("loss", experiment.loss), ("backbone", Part(name=experiment.backbone))]
        for kind, part in chosen + [("representation", part) for part in experiment.representation]:
            heirs = params.lineage(name).items()
            owners = (f"experiments.{n}" for n, heir in heirs if kind in heir.model_fields_set)
            yield next(owners, "train"), kind, part, params.crop_of(own.data).size
        yield f"experiments.{name}", "detector", pick(DetectorSettings, dict(experiment)), 0
    for name, test in params.tests.items():
        for change in test.changes:
            yield f"tests.{name}", "changes", change, 0


def _check(kind: str, part: Any, size: int, where: str) -> None:
    from ringpass.evaluation.changes import CHANGES
    from ringpass.models.backbones import check_backbone
    from ringpass.models.detector import check_combination
    from ringpass.models.losses import LOSSES
    from ringpass.spectra.representations import REPRESENTATIONS

    if kind == "backbone":
        check_backbone(part.name, where)
    elif kind == "loss":
        LOSSES.resolve(part, where)
    elif kind == "changes":
        CHANGES.resolve(part, where)
    elif kind == "detector":
        check_combination(part, where.removesuffix(".detector") + ".loss")
    else:
        resolved = REPRESENTATIONS.resolve(part, where)
        try:
            REPRESENTATIONS.build(resolved, size)
        except RingpassError as error:
            raise RingpassError(f"{where}: {error}") from None


def _retire_evaluations(study: Study) -> None:
    """The report depends on their whole folder, so one that no stage owns would spoil a clone."""
    for folder in (study.root / "results" / "evaluations").glob("*/"):
        if not any(folder.iterdir()):
            folder.rmdir()
        elif folder.name not in study.evaluations:
            retired = study.root / "results" / "retired" / folder.name
            shutil.rmtree(retired, ignore_errors=True)
            retired.parent.mkdir(exist_ok=True)
            folder.rename(retired)
