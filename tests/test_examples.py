import json
import re
from pathlib import Path

import pytest
from helpers import delta_e, needs, python
from PIL import Image

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("try_on", "ombre.jpg"),
        ("group_photo", "group.jpg"),
        ("swatches", "sheet.png"),
        ("mesh_and_reference", "traced.png"),
        ("copy_a_look", "copied.jpg"),
        ("synthetic_data", "pairs/manifest.json"),
    ],
)
def test_an_example_writes_its_picture(tmp_path, name, written):
    done = python(ROOT / f"examples/{name}.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / written).stat().st_size > 100


def test_gradient_descent_finds_the_lipstick():
    needs("torch", "torch")
    found = json.loads(python(ROOT / "examples/gradients.py").stdout)
    assert delta_e(found["color"], [178.5, 25.5, 51]) < 1
    assert found["roughness"] == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md", "docs/workloads.md"])
def test_the_manuals_snippets_run(tmp_path, monkeypatch, photo, couple, page):
    monkeypatch.chdir(tmp_path)
    for name, pixels in {"me": photo, "advert": photo, "team": couple}.items():
        Image.fromarray(pixels).save(f"{name}.jpg")
    Path("shades.csv").write_text("color\nred")
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    exec("\n".join(snippet for snippet in snippets if "torch" not in snippet), {})
    assert Path("out.jpg").exists()
