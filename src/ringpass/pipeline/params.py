"""The schema of params.yaml, and reading it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ringpass.common.errors import RingpassError, require_format
from ringpass.common.settings import Part, Settings, suggest, validate
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.source_settings import SourceSettings
from ringpass.faces.settings import FaceSettings
from ringpass.models.settings import DetectorSettings
from ringpass.synthesis.settings import SynthesisSettings
from ringpass.training.settings import AugmentSettings, TrainSettings

PARAMS_FORMAT = 1


def _check_name(name: str) -> str:
    """A name becomes a folder, a DVC stage and a word in a shell command."""
    if not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
        raise ValueError("a name starts with a letter and has only letters, digits, _ and -")
    return name


Name = Annotated[str, BeforeValidator(str), AfterValidator(_check_name)]


class Dataset(SourceSettings, IndexSettings):
    pass


class Images(ImageSettings):
    dataset: str


class Faces(FaceSettings):
    dataset: str


class Synthesis(SynthesisSettings):
    data: str


class Spectra(Settings):
    data: str
    representation: Part


class Training(DetectorSettings, TrainSettings):
    folds: PositiveInt = 1


class Experiment(Training):
    data: str


class Report(Settings):
    title: str = "ringpass report"
    note: str = ""


class Params(Settings):
    version: int
    datasets: dict[Name, Dataset]
    images: dict[Name, Images] = Field({})
    faces: dict[Name, Faces] = Field({})
    synthesis: dict[Name, Synthesis] = Field({})
    spectra: dict[Name, Spectra] = Field({})
    train: Training
    experiments: dict[Name, Experiment]
    report: Report = Report()

    @property
    def caches(self) -> dict[str, Images | Faces | Synthesis | Spectra]:
        return {**self.images, **self.faces, **self.synthesis, **self.spectra}

    def experiment(self, name: str) -> Experiment:
        """With what it inherits: any key of `train` that it lacks, and a cache's representation."""
        own = self.experiments[name]
        values = dict(self.train) | {key: getattr(own, key) for key in own.model_fields_set}
        if own.data in self.spectra:
            values["representation"] = [self.spectra[own.data].representation]
        return Experiment(**values)

    def crop_of(self, cache: str) -> Images | Faces:
        settings = self.caches[cache]
        return settings if isinstance(settings, Images | Faces) else self.crop_of(settings.data)


def read_yaml(path: Path) -> dict[str, Any]:
    """As YAML 1.2, like DVC: there 1e-4 is a number."""
    try:
        document = YAML(typ="safe", pure=True).load(path.read_text(encoding="utf-8"))
    except FileNotFoundError:
        raise RingpassError(
            f"there is no {path.name} here: go to a study, or make one with `ringpass init`"
        ) from None
    except UnicodeDecodeError:
        raise RingpassError(f"{path.name} is not UTF-8 text: save it as UTF-8") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = " ".join(str(getattr(error, "problem", error)).split())
        raise RingpassError(
            f"{path.name}{f', line {mark.line + 1}' if mark else ''}: {problem}"
        ) from None
    if not isinstance(document, dict):
        raise RingpassError(f"{path.name} should hold `key: value` lines")
    return document


def load_params(path: Path, overrides: Mapping[str, Any]) -> Params:
    given = _merged(read_yaml(path), overrides)
    if isinstance(given.get("version"), int):
        require_format(given["version"], PARAMS_FORMAT, path.name)
    try:
        params = validate(Params, given)
        _check_caches(params)
        _check_experiments(params)
    except RingpassError as error:
        raise RingpassError(f"{path.name}: {error}") from None
    return params


def _merged(base: Any, overrides: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(overrides, Mapping)):
        return overrides
    return {**base, **{key: _merged(base.get(key), value) for key, value in overrides.items()}}


def _refer(key: str, name: str, choices: Mapping[str, object], what: str) -> None:
    if name not in choices:
        raise RingpassError(f"{key}: {name!r} is not {what}; {suggest(name, choices)}")


def _check_caches(params: Params) -> None:
    sections: dict[str, str] = {}
    for section in ("images", "faces", "synthesis", "spectra"):
        for name in getattr(params, section):
            if sections.setdefault(name, section) != section:
                raise RingpassError(f"{section}.{name}: {sections[name]} has that name; rename one")

    crops: dict[str, Images | Faces] = {**params.images, **params.faces}
    for name, crop in crops.items():
        _refer(f"{sections[name]}.{name}.dataset", crop.dataset, params.datasets, "in datasets")
    for name, synthesis in params.synthesis.items():
        key = f"synthesis.{name}.data"
        if synthesis.method == "self_blend":
            _refer(key, synthesis.data, params.faces, "in faces, which self_blend needs")
        _refer(key, synthesis.data, crops, "in images or faces")
    pixels = {**crops, **params.synthesis}
    for name, spectra in params.spectra.items():
        _refer(f"spectra.{name}.data", spectra.data, pixels, "in images, faces or synthesis")


def _check_experiments(params: Params) -> None:
    if not params.experiments:
        raise RingpassError("experiments: is empty; add one")
    for name, own in params.experiments.items():
        key = f"experiments.{name}"
        _refer(f"{key}.data", own.data, params.caches, "in images, faces, synthesis or spectra")
        experiment, pixels = params.experiment(name), own.data
        if spectra := params.spectra.get(own.data):
            pixels = spectra.data
            remedy = f"use `data: {pixels}` and give the experiment its representation"
            if "representation" in own.model_fields_set:
                raise RingpassError(f"{key}.representation: {own.data} has one already; {remedy}")
            if experiment.augment != AugmentSettings():
                raise RingpassError(f"{key}.augment: needs pixels, not spectra; {remedy}")
        if experiment.folds > 1 and getattr(params.caches[pixels], "method", None) == "upconv":
            raise RingpassError(
                f"{key}.folds: upconv fakes are fitted to one training split; use `folds: 1`"
            )
