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

    def unmatched(self, paths: list[str]) -> list[tuple[str, str]]:
        """Each pattern that matches none of the paths, after its key."""
        return [
            (key, pattern)
            for key, patterns in (("include", self.include), ("exclude", self.exclude))
            for pattern in patterns
            if not any(_matches(path, [pattern]) for path in paths)
        ]


def _matches(path: str, patterns: list[str]) -> bool:
    return any(
        fnmatchcase(f"{path.lstrip('/')}/", f"{pattern.strip('/')}/*") for pattern in patterns
    )
