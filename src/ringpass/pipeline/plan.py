"""What happens before any job: the last checks, and the digests that DVC's stages depend on."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ringpass.common.hashing import hash_value
from ringpass.common.progress import say
from ringpass.common.settings import pick
from ringpass.models.settings import DetectorSettings
from ringpass.pipeline.code import code_digest
from ringpass.pipeline.damage import discard_resized
from ringpass.pipeline.outbox import catch_up
from ringpass.pipeline.params import Params
from ringpass.pipeline.study import Study


def write_plan(study: Study) -> None:
    check_parts(study)
    tell_of_absent_data(study)
    discard_resized(study)
    catch_up(study)
    _retire_unowned(study)
    folder = _lay_out(study)
    # A finished stage keeps its digest while it is skipped, so that DVC leaves it alone.
    unused = study.skipped.keys() - study.settled(study.skipped)
    for path in folder.iterdir():
        path.unlink()  # it may be a link into DVC's cache, or of a stage that is gone
    for name, stage in study.graph.items():
        digest = "unused" if name in unused else study.recipe(stage)
        (folder / name).write_text(digest + "\n")


def write_placeholders(study: Study) -> None:
    """`dvc repro --dry` stops at a dependency that does not exist."""
    folder = _lay_out(study)
    for name in study.graph:
        (folder / name).write_text("unplanned\n")


def _lay_out(study: Study) -> Path:
    """Make every stage's folder, and give that of the digests."""
    for folder in [*map(study.output, study.graph), digests := study.root / "results" / "plan"]:
        folder.mkdir(parents=True, exist_ok=True)
    return digests


def tell_of_absent_data(study: Study) -> None:
    """A study can be planned before its data is there."""
    for name, message in study.absent.items():
        if name in study.dispensed:
            say(f"note: {message}. What needs it is skipped until then.")
        elif f"download@{name}" in study.needed:
            say(f"note: {message}. A run will stop there.")


def check_parts(study: Study) -> None:
    """Check the names and options that only torch and timm know. Those that pass are
    remembered, since importing the two takes seconds."""
    code = code_digest("ringpass.pipeline.parts")
    for where, kind, *arguments in _named_parts(study.params):
        passed = study.notes / "checked" / hash_value(kind, repr(arguments), code)
        if not passed.exists():
            from ringpass.pipeline.parts import CHECKS

            CHECKS[kind](*arguments, f"params.yaml: {where}")
            passed.parent.mkdir(parents=True, exist_ok=True)
            passed.touch()


def _named_parts(params: Params) -> Iterator[tuple[Any, ...]]:
    """Each part's key, its kind, and the arguments of that kind's check."""
    for name, spectra in params.spectra.items():
        size = params.crop_of(name).size
        for part in spectra.representation:
            yield f"spectra.{name}.representation", "representation", part, size
    for name in params.experiments:
        experiment = params.experiment(name)
        size = params.crop_of(experiment.data).size
        yield params.origin(name, "loss"), "loss", experiment.loss
        for backbone in [given] if isinstance(given := experiment.backbone, str) else given:
            yield params.origin(name, "backbone"), "backbone", backbone
        for part in experiment.representation:
            yield params.origin(name, "representation"), "representation", part, size
        yield f"experiments.{name}", "detector", pick(DetectorSettings, dict(experiment))
    for name, test in params.tests.items():
        for change in test.changes:
            yield f"tests.{name}.changes", "change", change
    for varied, amounts in (params.evaluation.robustness or {}).items():
        for amount in amounts:
            yield f"evaluation.robustness.{varied}", "amount", varied, amount


def _retire_unowned(study: Study) -> None:
    """Stages depend on these whole folders, so an entry that no stage owns would spoil a clone."""
    results, owned = study.root / "results", set(map(study.output, study.graph))
    for folder in [*results.glob("evaluations/*/"), *results.glob("audits/*/")]:
        if folder in owned:
            continue
        if folder.parent.name == "evaluations" and any(folder.iterdir()):
            retired = results / "retired" / folder.name
            shutil.rmtree(retired, ignore_errors=True)
            retired.parent.mkdir(exist_ok=True)
            folder.rename(retired)
        else:
            shutil.rmtree(folder)
