"""Checks that the sections of params.yaml name one another rightly."""

from collections.abc import Collection

from ringpass.common.errors import RingpassError
from ringpass.common.settings import suggest
from ringpass.evaluation.settings import COMPRESSED, MATCHED, ORIGINAL, change_label
from ringpass.media.settings import AugmentSettings
from ringpass.pipeline.params import Params
from ringpass.report.settings import EMBEDDING_PLOTS


def check_references(params: Params) -> None:
    for check in (_caches, _experiments, _ensembles, _tests, _folds, _tables, _figures):
        check(params)


def _refer(key: str, name: str, choices: Collection[str], what: str) -> None:
    if name not in choices:
        raise RingpassError(f"{key}: {name!r} is not {what}; {suggest(name, choices)}")


def _refer_to_pixels(params: Params, key: str, name: str) -> None:
    _refer(key, name, params.pixel_caches, "in images, faces or synthesis")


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
        if "self_blend" in synthesis.method:
            _refer(key, synthesis.data, params.faces, "in faces, which self_blend needs")
        _refer(key, synthesis.data, crops, "in images or faces")
    for name, spectra in params.spectra.items():
        _refer_to_pixels(params, f"spectra.{name}.data", spectra.data)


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
        if experiment.batch_size % (2 * experiment.processes):
            raise RingpassError(
                f"{params.origin(name, 'processes')}: each takes as many reals as fakes, so "
                f"batch_size must be a multiple of {2 * experiment.processes}"
            )
        if own.data in params.spectra:
            remedy = f"use `data: {pixels}` and give the experiment its representation"
            if "representation" in own.model_fields_set:
                raise RingpassError(f"{key}.representation: {own.data} has one already; {remedy}")
            if experiment.augment != AugmentSettings():
                raise RingpassError(f"{key}.augment: needs pixels, not spectra; {remedy}")
            if experiment.compression_map:
                raise RingpassError(f"{key}.compression_map: needs pixels, not spectra; {remedy}")


def _ensembles(params: Params) -> None:
    _names_differ(params, "experiments", "ensembles", "tests")
    above = list(params.experiments)
    for name, ensemble in params.ensembles.items():
        key = f"ensembles.{name}"
        _refer_to_pixels(params, f"{key}.data", ensemble.data)
        for member in ensemble.of:
            _refer(f"{key}.of", member, above, "an experiment, or an ensemble above this one")
            if params.crop_of(params.models[member].data) is not params.crop_of(ensemble.data):
                raise RingpassError(f"{key}.of: {member} sees other crops than {ensemble.data}")
        if len(set(ensemble.of)) < 2 or len(set(map(params.folds, ensemble.of))) > 1:
            raise RingpassError(f"{key}.of: needs two models, with the same number of folds")
        above.append(name)


def _tests(params: Params) -> None:
    for name, test in params.tests.items():
        key = f"tests.{name}"
        _refer(f"{key}.experiment", test.experiment, params.models, "in experiments or ensembles")
        _refer_to_pixels(params, f"{key}.data", test.data)
        own = params.crop_of(params.models[test.experiment].data)
        if own.size != params.crop_of(test.data).size:
            raise RingpassError(
                f"{key}.data: its crops must have the experiment's size, {own.size}"
            )
        if own.match and own.match != params.crop_of(test.data).match:
            raise RingpassError(f"{key}.data: its crops must have the experiment's `match`")
        is_own = params.crop_of(test.data) is own and test.splits == ["test"]
        if params.folds(test.experiment) > 1 and not is_own:
            raise RingpassError(
                f"{key}.data: with folds there is no one model to test on other files; give "
                f"{test.experiment} `folds: 1`"
            )


def _folds(params: Params) -> None:
    for cache, synthesis in params.synthesis.items():
        for name in params.folded_readers(cache) if "upconv" in synthesis.method else ():
            section = _names_differ(params, "experiments", "ensembles", "tests")[name]
            key = "folds" if section == "experiments" else "data"
            raise RingpassError(
                f"{section}.{name}.{key}: upconv is fitted to one training split; use `folds: 1`"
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
