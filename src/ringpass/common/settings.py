"""The base of all settings, and one-line messages for bad ones."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from ringpass.common.errors import RingpassError

Model = TypeVar("Model", bound=BaseModel)
Item = TypeVar("Item")


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


# A list, or its only item.
Several = Annotated[list[Item], BeforeValidator(_listed)]
OneOrMore = Annotated[list[Item], BeforeValidator(_listed), Field(min_length=1)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        given = {} if given is None else given  # a heading with nothing under it
        for key, value in given.items() if isinstance(given, dict) else ():
            field = cls.model_fields.get(key)
            if field is None:
                raise key_error(key, f"unknown key; {suggest(key, cls.model_fields)}")
            if isinstance(value, bool) and field.annotation is not bool:  # would pass as 0 or 1
                raise key_error(key, f"is not a switch, so it cannot be {str(value).lower()}")
        return given


class Part(BaseModel):
    """A registered part with its options: `ring`, or `{name: ring, beta: 0.3}`."""

    model_config = ConfigDict(frozen=True, extra="allow")

    name: str

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


def key_error(key: object, message: str) -> PydanticCustomError:
    """For a validator to raise, about one of its model's keys."""
    return PydanticCustomError("key", "{message}", {"key": str(key), "message": message})


def suggest(word: object, choices: Iterable[str], most: int = 30) -> str:
    choices = list(choices)
    if close := get_close_matches(str(word), choices, n=1):
        return f"did you mean {close[0]}?"
    if not choices:
        return "there are none to choose from"
    return f"choose from {', '.join(choices[:most])}{', ...' if len(choices) > most else ''}"


def pick(model: type[Model], values: Mapping[str, Any]) -> Model:
    """The model's own share of a wider set of settings."""
    return model(**{key: values[key] for key in model.model_fields})


def validate(model: type[Model], given: object, where: str = "") -> Model:
    """Validate, or raise one line that names the first bad key, under the prefix `where`."""
    try:
        return model.model_validate(given)
    except ValidationError as errors:
        error = errors.errors()[0]
        keys = [where, *(str(key) for key in error["loc"] if key != "[key]")]
        if error["type"] == "key":
            keys.append(error["ctx"]["key"])
            message = error["msg"]
        elif error["type"] == "missing":
            message = "is missing; add it"
        elif error["type"] in ("model_type", "dict_type"):
            message = f"should hold `key: value` lines, not {error['input']!r}"
        else:
            wanted = error["msg"].removeprefix("Input ").removeprefix("Value error, ")
            message = f"{wanted.split(', unable to')[0]}, not {error['input']!r}"
        raise RingpassError(f"{'.'.join(filter(None, keys))}: {message}".lstrip(": ")) from None
