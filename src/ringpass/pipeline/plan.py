"""What happens before any job: the last checks, and the digests that DVC's stages depend on."""

from ringpass.common.hashing import hash_value
from ringpass.common.settings import Part
from ringpass.pipeline.code import code_digest
from ringpass.pipeline.study import Study


def write_plan(study: Study) -> None:
    check_parts(study)
    folder = study.root / "results" / "plan"
    folder.mkdir(parents=True, exist_ok=True)
    for name, stage in study.graph.items():
        digest = study.recipe(stage) if name in study.needed else "unused"
        (folder / name).unlink(missing_ok=True)  # it may be a link into DVC's cache
        (folder / name).write_text(digest + "\n")


def check_parts(study: Study) -> None:
    """Check the names and options that only torch and timm know. Those that pass are remembered,
    since importing the two takes seconds."""
    params = study.params
    choices = [
        (f"spectra.{n}", "representation", s.representation) for n, s in params.spectra.items()
    ]
    owners = {"train": params.train} | {
        f"experiments.{n}": e for n, e in params.experiments.items()
    }
    for owner, settings in owners.items():
        choices += [(owner, "representation", part) for part in settings.representation]
        choices += [
            (owner, "loss", settings.loss),
            (owner, "backbone", Part(name=settings.backbone)),
        ]

    code = code_digest("ringpass.models.detector")
    for owner, kind, part in choices:
        passed = study.notes / "checked" / hash_value(kind, repr(part), code)
        if not passed.exists():
            _check(kind, part, f"params.yaml: {owner}.{kind}")
            passed.parent.mkdir(parents=True, exist_ok=True)
            passed.touch()


def _check(kind: str, part: Part, where: str) -> None:
    from ringpass.models.backbones import check_backbone
    from ringpass.models.losses import LOSSES
    from ringpass.spectra.representations import REPRESENTATIONS

    if kind == "backbone":
        check_backbone(part.name, where)
    else:
        (LOSSES if kind == "loss" else REPRESENTATIONS).resolve(part, where)
