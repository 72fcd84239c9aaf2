"""Taking part of a dataset's folder."""

from fnmatch import fnmatchcase

from pydantic import Field

from ringpass.common.settings import Settings


class Selection(Settings):
    """Patterns for a media file's path, or for a folder above it. `*` also matches `/`."""

    include: list[str] = Field(default=[])  # none means everything
    exclude: list[str] = Field(default=[])

    def takes(self, path: str) -> bool:
        included = not self.include or _matches(path, self.include)
        return included and not _matches(path, self.exclude)


def _matches(path: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(f"{path}/", f"{pattern.strip('/')}/*") for pattern in patterns)
