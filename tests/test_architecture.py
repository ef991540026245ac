import ast
import graphlib
import re
from collections import defaultdict
from importlib.util import resolve_name
from pathlib import Path

from helpers import python

ROOT = Path(__file__).parent.parent


def imports(file, package):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_run_one_way():
    uses = defaultdict(set)
    for root in ROOT / "lipshade", ROOT / "kernels/lipshade_kernels", ROOT / "scenes/lipshade_scenes":
        for file in set(root.rglob("*.py")) - {root / "__init__.py"}:
            parts = file.relative_to(root.parent).with_suffix("").parts
            for name in imports(file, ".".join(parts[:-1])):
                own, other = (x[:2] if x[0] == "lipshade" else x[:1] for x in (parts, tuple(name.split("."))))
                uses[own] |= {other} - {own}
    order = list(graphlib.TopologicalSorter(uses).static_order())  # refuses a cycle
    assert order.index(("lipshade_kernels",)) < order.index(("lipshade_scenes",))
    # The manual's table lists each package below those that it uses.
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE)
    level = {("lipshade", name): n for n, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}
    assert not [(a, b) for a in level for b in uses[a] if level.get(b, -1) > level[a]]
    assert not [x for name in ("lipshade_kernels", "lipshade_scenes") for x in uses[name,] if x[0] == "lipshade"]


def test_help_loads_no_heavy_library():
    loaded = python("-X", "importtime", "-m", "lipshade", "--help").stderr
    assert "argparse" in loaded and not any(f" {name}\n" in loaded for name in ("numpy", "cv2", "drjit", "torch"))


def test_without_an_extra_its_calls_can_be_listed_and_name_it_when_called():
    code = "import sys; sys.modules.update(torch=None, av=None); from lipshade import *; distill(None, 'a.onnx')"
    assert 'distill needs the torch extra; run pip install ".[torch]"' in python("-c", code).stderr
