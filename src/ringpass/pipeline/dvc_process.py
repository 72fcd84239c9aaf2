"""What a stage must learn of the DVC process that started it."""

import os
import re
import sys
from pathlib import Path

import psutil

from ringpass.pipeline.code import PACKAGE
from ringpass.pipeline.study import study_home


def dvc_is_forcing() -> bool:
    """DVC passes `--force` on to no stage, so read it from DVC's own command line."""
    if "DVC_STAGE" not in os.environ:
        return False
    for parent in psutil.Process().parents()[:2]:  # DVC, or its shell and then DVC
        words = parent.cmdline()
        if "dvc" in (Path(word).name for word in words[:3]):
            return any(re.fullmatch(r"--force|-[fpqsv]*f[fpqsv]*", word) for word in words[1:])
    return False


def use_copied_source() -> None:
    """Where the package's source is in the study, a queued experiment runs its own copy of it."""
    root = Path.cwd().resolve()
    home, source = study_home(root), PACKAGE.parent.resolve()
    if home == root or source.is_relative_to(root) or not source.is_relative_to(home):
        return
    copy = root / source.relative_to(home)
    if (copy / PACKAGE.name).is_dir():
        path = os.pathsep.join(filter(None, [str(copy), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-m", "ringpass", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONPATH": path})
