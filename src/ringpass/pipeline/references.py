"""Checks that the sections of params.yaml name one another rightly."""

from collections.abc import Collection

from ringpass.common.errors import RingpassError
from ringpass.common.settings import suggest
from ringpass.evaluation.settings import COMPRESSED, MATCHED, ORIGINAL, change_label
from ringpass.pipeline.params import Params
from ringpass.report.settings import EMBEDDING_PLOTS
from ringpass.training.settings import AugmentSettings


def check_references(params: Params) -> None:
    for check in (_caches, _experiments, _tests, _tables, _figures):
        check(params)


def _refer(key: str, name: str, choices: Collection[str], what: str) -> None:
    if name not in choices:
        raise RingpassError(f"{key}: {name!r} is not {what}; {suggest(name, choices)}")


def _names_differ(params: Params, *sections: str) -> dict[str, str]:
    """They share a folder. Gives the section of each name."""
    section_of: dict[str, str] = {}
    for section in sections:
        for name in getattr(params, section):
            if (first := section_of.setdefault(name, section)) != section:
                raise RingpassError(f"{section}.{name}: {first} has that name; rename one")
    return section_of


def _caches(params: Params) -> None:
    sections = _names_differ(params, "images", "faces", "synthesis", "spectra")
    crops = [*params.images, *params.faces]
    for name in crops:
        dataset = params.crop_of(name).dataset
        _refer(f"{sections[name]}.{name}.dataset", dataset, params.datasets, "in datasets")
    for name, synthesis in params.synthesis.items():
        key = f"synthesis.{name}.data"
        if synthesis.method == "self_blend":
            _refer(key, synthesis.data, params.faces, "in faces, which self_blend needs")
        _refer(key, synthesis.data, crops, "in images or faces")
    pixels = [*crops, *params.synthesis]
    for name, spectra in params.spectra.items():
        _refer(f"spectra.{name}.data", spectra.data, pixels, "in images, faces or synthesis")


def _experiments(params: Params) -> None:
    if not params.experiments:
        raise RingpassError("experiments: is empty; add one")
    above: list[str] = []  # so that no chain of `like` is a circle
    for name, own in params.experiments.items():
        key = f"experiments.{name}"
        _refer(f"{key}.data", own.data, params.caches, "in images, faces, synthesis or spectra")
        if own.like is not None:
            _refer(f"{key}.like", own.like, above, "an experiment above this one")
        above.append(name)
        experiment, pixels = params.experiment(name), params.pixels_of(own.data)
        if own.data in params.spectra:
            remedy = f"use `data: {pixels}` and give the experiment its representation"
            if "representation" in own.model_fields_set:
                raise RingpassError(f"{key}.representation: {own.data} has one already; {remedy}")
            if experiment.augment != AugmentSettings():
                raise RingpassError(f"{key}.augment: needs pixels, not spectra; {remedy}")
            if experiment.compression_map:
                raise RingpassError(f"{key}.compression_map: needs pixels, not spectra; {remedy}")
        if experiment.folds > 1 and getattr(params.caches[pixels], "method", None) == "upconv":
            raise RingpassError(
                f"{key}.folds: upconv fakes are fitted to one training split; use `folds: 1`"
            )


def _tests(params: Params) -> None:
    _names_differ(params, "experiments", "tests")
    pixels = [name for name in params.caches if name not in params.spectra]
    for name, test in params.tests.items():
        key = f"tests.{name}"
        _refer(f"{key}.experiment", test.experiment, params.experiments, "in experiments")
        _refer(f"{key}.data", test.data, pixels, "in images, faces or synthesis")
        experiment = params.experiment(test.experiment)
        own = params.pixels_of(experiment.data)
        if (size := params.crop_of(own).size) != params.crop_of(test.data).size:
            raise RingpassError(f"{key}.data: its crops must have the experiment's size, {size}")
        if experiment.folds > 1 and (test.data != own or test.splits != ["test"]):
            raise RingpassError(
                f"{key}.data: with folds there is no one model to test on other files; give "
                f"{test.experiment} `folds: 1`"
            )


def _tables(params: Params) -> None:
    changes = [change_label(change) for test in params.tests.values() for change in test.changes]
    changes += [ORIGINAL, COMPRESSED, MATCHED]
    for name, table in params.tables.items():
        for label, column in table.columns.items():
            key = f"tables.{name}.columns.{label}"
            if column.data is not None:
                tested = {entry.data for entry in params.evaluations.values()}
                _refer(f"{key}.data", column.data, sorted(tested), "any experiment's or test's")
            for change in column.change:
                _refer(f"{key}.change", change, changes, "among the tests' changes")
        for label, row in table.rows.items():
            key = f"tables.{name}.rows.{label}"
            for evaluation in row.of:
                _refer(f"{key}.of", evaluation, params.evaluations, "in experiments or tests")
            if row.change is not None:
                _refer(f"{key}.change", row.change, changes, "among the tests' changes")


def _figures(params: Params) -> None:
    exhibits = _names_differ(params, "tables", "figures")
    for name in params.report.only or ():
        _refer("report.only", name, exhibits, "in tables or figures")
    with_map = [name for name in params.experiments if params.experiment(name).compression_map]
    for name, figure in params.figures.items():
        for label, evaluation in figure.panels.items():
            key = f"figures.{name}.panels.{label}"
            _refer(key, evaluation, params.evaluations, "in experiments or tests")
            if not set(figure.plots) <= set(EMBEDDING_PLOTS):
                _refer(key, evaluation, with_map, "an experiment with a compression_map")
