"""The schema of params.yaml."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt

from ringpass.common.settings import OneOrMore, Settings, Several
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.source_settings import SourceSettings
from ringpass.evaluation.settings import EvaluationSettings, TestSettings
from ringpass.faces.settings import FaceSettings
from ringpass.models.settings import Combine, DetectorSettings
from ringpass.report.settings import Figure, PageSettings, Table
from ringpass.spectra.settings import SpectraSettings
from ringpass.synthesis.settings import SynthesisSettings
from ringpass.training.settings import TrainSettings

PARAMS_FORMAT = 1


def _check_name(name: str) -> str:
    """A name becomes a folder, a DVC stage and a word in a shell command."""
    if not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
        raise ValueError("a name starts with a letter and has only letters, digits, _ and -")
    return name


def _distinct(seeds: list[int]) -> list[int]:
    if len(set(seeds)) < len(seeds):
        raise ValueError("should name each seed once")
    return seeds


Name = Annotated[str, BeforeValidator(str), AfterValidator(_check_name)]


class Dataset(SourceSettings, IndexSettings):
    optional: bool = False  # while its folder is missing, skip all that needs it


class Images(ImageSettings):
    dataset: str


class Faces(FaceSettings):
    dataset: str


class Synthesis(SynthesisSettings):
    data: str


class Spectra(SpectraSettings):
    data: str


class Training(DetectorSettings, TrainSettings):
    seed: Annotated[OneOrMore[NonNegativeInt], AfterValidator(_distinct)] = Field(default=[0])  # type: ignore[assignment]
    folds: PositiveInt = 1
    domains: Several[str] = Field(default=[])  # to train and validate on; none is all


class Experiment(Training):
    data: str
    like: str | None = None  # an experiment whose settings it starts from


class Ensemble(Settings):
    of: list[str] = Field(min_length=2, max_length=2)  # DVC's stages have a fixed number of inputs
    data: str  # the pixels that it is calibrated and tested on
    combine: Combine = "mean"


class Test(TestSettings):
    experiment: str
    data: str


class Report(PageSettings):
    only: Several[str] | None = None  # the tables and figures to run for


class Params(Settings):
    version: int
    datasets: dict[Name, Dataset]
    images: dict[Name, Images] = Field({})
    faces: dict[Name, Faces] = Field({})
    synthesis: dict[Name, Synthesis] = Field({})
    spectra: dict[Name, Spectra] = Field({})
    train: Training
    experiments: dict[Name, Experiment]
    ensembles: dict[Name, Ensemble] = Field({})
    evaluation: EvaluationSettings = EvaluationSettings()
    tests: dict[Name, Test] = Field({})
    tables: dict[Name, Table] = Field({})
    figures: dict[Name, Figure] = Field({})
    report: Report = Report()

    @property
    def caches(self) -> dict[str, Images | Faces | Synthesis | Spectra]:
        return {**self.images, **self.faces, **self.synthesis, **self.spectra}

    @property
    def pixel_caches(self) -> list[str]:
        return [*self.images, *self.faces, *self.synthesis]

    @property
    def models(self) -> dict[str, Experiment | Ensemble]:
        return {**self.experiments, **self.ensembles}

    @property
    def evaluations(self) -> dict[str, Experiment | Ensemble | Test]:
        return {**self.models, **self.tests}

    @property
    def exhibits(self) -> dict[str, Table | Figure]:
        return {**self.tables, **self.figures}

    def experiment(self, name: str) -> Experiment:
        """With what it inherits: from the one it is `like`, then `train`; and from a cache, its
        representation."""
        values = dict(self.train)
        for own in reversed(self.lineage(name).values()):
            values |= {key: getattr(own, key) for key in own.model_fields_set - {"like"}}
        if values["data"] in self.spectra:
            values["representation"] = self.spectra[values["data"]].representation
        fitted = values["loss"].name in ("svm", "logistic", "experts")
        if values["compression_map"] or values["backbone"] == "none" or fitted:
            values["processes"] = 1  # two losses in turn, or next to nothing to share
        return Experiment(**values)

    def first_member(self, model: str) -> Experiment:
        """An experiment or, of an ensemble, the one whose folds and device it takes."""
        if model in self.ensembles:
            return self.first_member(self.ensembles[model].of[0])
        return self.experiment(model)

    def folds(self, model: str) -> int:
        return self.first_member(model).folds

    def folded_readers(self, cache: str) -> list[str]:
        """The experiments, ensembles and tests with folds that read these pixels."""
        return [
            name
            for name, own in self.evaluations.items()
            if self.pixels_of(own.data) == cache
            and self.folds(getattr(own, "experiment", name)) > 1
        ]

    def lineage(self, name: str) -> dict[str, Experiment]:
        """An experiment, the one that it is like, and so on."""
        own = self.experiments[name]
        return {name: own} | (self.lineage(own.like) if own.like else {})

    def origin(self, name: str, key: str) -> str:
        """Where in the file an experiment's setting was written."""
        heirs = (n for n, own in self.lineage(name).items() if key in own.model_fields_set)
        return next((f"experiments.{n}.{key}" for n in heirs), f"train.{key}")

    def pixels_of(self, cache: str) -> str:
        return self.spectra[cache].data if cache in self.spectra else cache

    def crop_of(self, cache: str) -> Images | Faces:
        settings = self.caches[cache]
        return settings if isinstance(settings, Images | Faces) else self.crop_of(settings.data)
