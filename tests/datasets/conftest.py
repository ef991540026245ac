import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def photos(tmp_path_factory, photo, smile):
    folder = tmp_path_factory.mktemp("photos")
    for name, pixels in {"a.JPG": photo, "b.png": smile, "wall.png": np.zeros((64, 64, 3), np.uint8)}.items():
        Image.fromarray(pixels).save(folder / name)
    (folder / "broken.jpg").touch()
    return folder
