"""Named parts. A part's options are the annotated keyword defaults of its constructor."""

import inspect
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from pydantic import create_model

from ringpass.common.errors import RingpassError
from ringpass.common.settings import Part, Settings, suggest, validate

Built = TypeVar("Built")
Factory = TypeVar("Factory", bound=Callable[..., Any])


class Registry(Generic[Built]):
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.factories: dict[str, Callable[..., Built]] = {}

    def register(self, name: str) -> Callable[[Factory], Factory]:
        def add(factory: Factory) -> Factory:
            self.factories[name] = factory
            return factory

        return add

    def resolve(self, part: Part, where: str = "") -> Part:
        """The part with its options checked and its defaults spelled out."""
        where = where or self.kind
        if part.name not in self.factories:
            remedy = suggest(part.name, self.factories)
            raise RingpassError(f"{where}: no {self.kind} is called {part.name!r}; {remedy}")
        fields: dict[str, Any] = {
            parameter.name: (parameter.annotation, parameter.default)
            for parameter in inspect.signature(self.factories[part.name]).parameters.values()
            if parameter.default is not parameter.empty
        }
        options = validate(
            create_model(part.name, __base__=Settings, **fields), part.options, where
        )
        return Part(name=part.name, **options.model_dump())

    def build(self, part: Part, *arguments: Any) -> Built:
        return self.factories[part.name](*arguments, **self.resolve(part).options)
