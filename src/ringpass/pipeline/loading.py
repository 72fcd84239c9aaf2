"""Reading params.yaml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ringpass.common.errors import RingpassError, require_format
from ringpass.common.settings import validate
from ringpass.pipeline.params import PARAMS_FORMAT, Params
from ringpass.pipeline.references import check_references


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
        check_references(params)
    except RingpassError as error:
        raise RingpassError(f"{path.name}: {error}") from None
    return params


def _merged(base: Any, overrides: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(overrides, Mapping)):
        return overrides
    return {**base, **{key: _merged(base.get(key), value) for key, value in overrides.items()}}
