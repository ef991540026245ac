import os
from pathlib import Path

import pytest
from helpers import needs


@pytest.fixture(scope="session")
def runtime():
    if not (package := Path(os.environ.get("NODE_PATH", "node_modules"), "onnxruntime-web")).is_dir():
        pytest.skip("needs `npm install onnxruntime-web@1.31.1`, and NODE_PATH")
    return package


@pytest.fixture(scope="session")
def looks(tmp_path_factory):
    """A folder with a plum look of each format. That of format 1 is made as version 0.1.0 made it."""
    needs("torch", "torch")
    import lipshade
    from lipshade.learned.tiny import TinyNet
    from lipshade.tiny.face_pass import condition
    from lipshade.training.tasks.distillation.export import export_look

    folder, plum = tmp_path_factory.mktemp("looks"), lipshade.Lipstick("#5a1a33", opacity=1)
    export_look(TinyNet.load(), folder / "plum-1.onnx", condition(plum))
    lipshade.distill(plum, folder / "plum-2.onnx")
    lipshade.distill({"color": "#2f3c8f", "opacity": 1}, folder / "blue.onnx")
    return folder
