"""Each stage's own share of params.yaml."""

from typing import Any

from ringpass.common.settings import pick
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.source_settings import SourceSettings
from ringpass.evaluation.settings import TestSettings
from ringpass.pipeline.graph import Stage
from ringpass.pipeline.params import Params
from ringpass.report.settings import EMBEDDING_PLOTS


def stage_settings(params: Params, stage: Stage) -> dict[str, Any]:
    """All that shapes this stage's output, with defaults filled in."""
    name = stage.item
    match stage.kind:
        case "download":
            return pick(SourceSettings, dict(params.datasets[name])).model_dump()
        case "index":
            return pick(IndexSettings, dict(params.datasets[name])).model_dump()
        case "audit":
            return {"near_copies": params.datasets[name].near_copies}
        case "images" | "faces" | "spectra":
            return params.caches[name].model_dump(exclude={"dataset", "data"})
        case "synthesize":
            for_folds = bool(params.folded_readers(name))
            return params.synthesis[name].model_dump(exclude={"data"}) | {"for_folds": for_folds}
        case "ensemble":
            return params.ensembles[name].model_dump()
        case "train":
            experiment = params.experiment(name)
            dataset = params.datasets[params.crop_of(experiment.data).dataset]
            splitting = {"val_share", "split_seed"} if experiment.folds > 1 else set()
            return experiment.model_dump() | dataset.model_dump(include=splitting)
        case "evaluate" | "judge" | "test":
            return _evaluation_settings(params, name)
        case "report":
            return _report_settings(params)
    return {}


def _evaluation_settings(params: Params, name: str) -> dict[str, Any]:
    test = params.tests.get(name)
    home = params.crop_of(params.models[test.experiment if test else name].data)
    away = params.crop_of(test.data) if test else home
    return pick(TestSettings, dict(test or TestSettings())).model_dump() | {
        **params.evaluation.model_dump(),
        "own_data": home is away,
        "near_copies": all(params.datasets[crop.dataset].near_copies for crop in (home, away)),
        "embeddings": any(
            name in figure.evaluations and set(figure.plots) & set(EMBEDDING_PLOTS)
            for figure in params.figures.values()
        ),
    }


def _report_settings(params: Params) -> dict[str, Any]:
    """The page shows all of params.yaml. As text, since order matters and a hash ignores it."""
    secrets = {"datasets": {"__all__": {"url"}}}  # an address may hold a token
    whole = params.model_dump_json(exclude_unset=True, exclude=secrets)
    return params.report.model_dump(exclude={"only"}) | {"params": whole}
