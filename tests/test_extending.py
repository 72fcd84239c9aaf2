import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from samples import save_image, texture

from ringpass.pipeline.code import PACKAGE
from ringpass.pipeline.new_study import create_study

PARAMS = """\
version: 1
datasets: {source: {path: ../data, layout: pairs}}
images: {pixels: {dataset: source, size: 32}}
train: {pretrained: false, epochs: 1}
evaluation: {robustness: null}
experiments:
  mine:
    data: pixels
    representation: {name: residual, width: 5}
    backbone: shallow
    loss: {name: smoothed, smoothing: 0.2}
"""


def test_the_manuals_four_additions_run_as_written(tmp_path):
    manual = (Path(__file__).parents[1] / "docs/extending.md").read_text()
    additions = re.findall(r"n `(\S+\.py)`:\n\n```python\n(.*?)```", manual, re.DOTALL)
    assert len(additions) == 4
    package = shutil.copytree(PACKAGE, tmp_path / "src/ringpass")
    for file, code in additions:
        (package / file).write_text(f"{(package / file).read_text()}\n\n{code}")
    for n in range(10):
        save_image(tmp_path / f"data/{n // 2}/{('before', 'brush')[n % 2]}.png", texture(n, n % 2))
    create_study(tmp_path / "study", "demo", None)
    (tmp_path / "study/params.yaml").write_text(PARAMS)

    script = "import pathlib, samples; samples.run_study(pathlib.Path())"
    path = os.pathsep.join(map(str, [package.parent, Path(__file__).parent]))
    environment = os.environ | {"PYTHONPATH": path}
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "study", env=environment, check=True
    )
    assert (
        "residual through shallow, smoothed loss"
        in (tmp_path / "study/results/report/index.html").read_text()
    )
