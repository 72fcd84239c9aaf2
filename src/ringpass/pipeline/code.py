"""A digest of the source that a module runs, found by following its imports."""

import ast
from functools import cache
from pathlib import Path

from ringpass.common.hashing import hash_value

PACKAGE = Path(__file__).parents[1]

# They run a stage or tell of it, but shape no output; what they resolve is in the key by value.
_NOT_FOLLOWED = {
    "ringpass.pipeline.job",
    "ringpass.pipeline.tracking",
    "ringpass.common.progress",
    "ringpass.common.signals",
}


@cache
def code_digest(module: str) -> str:
    files = [path for name in sorted(imported_modules(module)) for path in _files(name)]
    return hash_value([path.read_text(encoding="utf-8") for path in files])


def imported_modules(module: str) -> set[str]:
    found, pending = set(), [module]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += _direct_imports(name)
    return found


def _source(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


def _files(module: str) -> list[Path]:
    """Its source, and any template or style sheet of the same name."""
    paths = (_source(module).with_suffix(suffix) for suffix in (".py", ".html", ".css"))
    return [path for path in paths if path.exists()]


@cache
def _direct_imports(module: str) -> list[str]:
    """Those within functions too."""
    names = []
    for node in ast.walk(ast.parse(_source(module).read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    ours = {name for name in names if name.startswith("ringpass.")} - _NOT_FOLLOWED
    return [name for name in ours if _source(name).is_file()]
