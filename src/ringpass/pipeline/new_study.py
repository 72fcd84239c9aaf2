"""Making a study folder that is ready for both tools."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from ringpass.common.errors import RingpassError
from ringpass.common.progress import say
from ringpass.common.settings import suggest
from ringpass.datasets.labels import REAL
from ringpass.datasets.readers.class_folders import class_levels
from ringpass.datasets.readers.tree import levels
from ringpass.media.kinds import is_media, walk

# In the repository its files are links to those at the top level, so that each exists once.
_TEMPLATE = Path(__file__).parent / "template"
# Under these names git and DVC would act on the files where they lie.
_REAL_NAMES = {
    "graph.yaml": "dvc.yaml",
    "dvc-config": ".dvc/config",
    "dvc-gitignore": ".dvc/.gitignore",
    "gitignore": ".gitignore",
}
_DATA_LINE = re.compile(r"path: data\b|builtin: forensynths(?=\n)")  # what --data replaces
_NEEDS_FAKES = re.compile(r"data: \w+ # or, with no fakes in the data, (\w+)")


def profiles() -> list[str]:
    return sorted(path.stem for path in (_TEMPLATE / "params").glob("*.yaml"))


def create_study(folder: Path, profile: str, data: Path | None, all_real: bool = False) -> None:
    folder = folder.resolve()
    params = _params(folder, profile, data)
    if all_real or (data and _NEEDS_FAKES.search(params) and _has_only_reals(data)):
        params = _for_reals(params, all_real)
    entries = sorted((_TEMPLATE / "study").iterdir())
    sources = {_REAL_NAMES.get(entry.name, entry.name): entry for entry in entries}
    names = ["params.yaml", *sources]
    if taken := [name for name in names if (folder / name).exists()]:
        raise RingpassError(f"{folder} already has {taken[0]}: choose a new folder")
    if shutil.which("git") is None:
        raise RingpassError("git is not installed, and DVC needs it")

    (folder / ".dvc").mkdir(parents=True, exist_ok=True)
    (folder / "params.yaml").write_text(params, encoding="utf-8")
    for name, source in sources.items():
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, folder / name)
    if data and data.resolve().is_relative_to(folder):
        with (folder / ".gitignore").open("a", encoding="utf-8") as ignored:
            ignored.write(f"\n/{data.resolve().relative_to(folder)}/\n")
    if not (folder / ".git").exists():
        _commit(folder, names)


def _params(folder: Path, profile: str, data: Path | None) -> str:
    if profile not in profiles():
        raise RingpassError(f"there is no profile {profile!r}; {suggest(profile, profiles())}")
    text = (_TEMPLATE / "params" / f"{profile}.yaml").read_text(encoding="utf-8")
    if data is None:
        return text
    if not _DATA_LINE.search(text):
        raise RingpassError(
            f"{profile} brings its own data: add --profile images or --profile videos"
        )
    data = data.resolve()
    if not data.is_dir():
        raise RingpassError(f"--data: {data} is not a folder")
    if folder.is_relative_to(data):
        raise RingpassError("--data holds the study's folder: keep the study outside the data")
    path = data.relative_to(folder) if data.is_relative_to(folder) else data
    return _DATA_LINE.sub(lambda _: f"path: {json.dumps(str(path), ensure_ascii=False)}", text)


def _has_only_reals(data: Path) -> bool:
    folders = {levels(path)[:-1] for path in walk(data) if is_media(path)}
    return bool(folders) and all(set(class_levels(f).values()) == {REAL} for f in folders)


def _for_reals(params: str, declared: bool) -> str:
    if not _NEEDS_FAKES.search(params):
        raise RingpassError("--all-real is for the profiles images and videos")
    say("note: the data has no fakes, so every experiment trains on fakes made from its reals")
    if declared:
        params = re.sub(r"(?m)^(    path: .*) # .*$", r"\1\n    layout: reals", params)
    return _NEEDS_FAKES.sub(r"data: \1", params)


def _commit(folder: Path, names: list[str]) -> None:
    """`dvc exp run` needs a commit to start from."""

    def git(*words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["git", *words], cwd=folder, capture_output=True, text=True, check=False
        )

    git("init")
    known = git("var", "GIT_AUTHOR_IDENT").returncode == 0
    identity = [] if known else ["-c", "user.name=ringpass", "-c", "user.email=ringpass@localhost"]
    for words in (["add", *names], [*identity, "commit", "-m", "Start a ringpass study"]):
        if (result := git(*words)).returncode:
            raise RingpassError(
                f"the study is made, but git cannot commit it: {result.stderr.strip()}"
            )
