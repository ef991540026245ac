import os

import numpy as np
import pytest
import skimage.data
from browsers import open_chromium
from helpers import enlarged, needs_chromium
from hypothesis import settings
from PIL import Image

import lipshade
from lipshade.photos.folders import portrait

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    for item in items:
        if "mp" in item.fixturenames:
            item.add_marker("beside_mediapipe")


def pytest_sessionfinish(session):
    """CI installs everything, so there a skip means that something broke."""
    if hasattr(session.config, "workerinput"):  # a worker of pytest-xdist, which reports to the main process
        return
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("LIPSHADE_TEST_EVERYTHING"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _read_only(pixels):
    pixels.flags.writeable = False
    return pixels


@pytest.fixture(scope="session")
def photo():
    """Grace Hopper (US Navy, public domain), with closed lips."""
    return _read_only(np.array(Image.open(portrait())))


@pytest.fixture(scope="session")
def smile():
    """Eileen Collins (NASA, public domain), with teeth showing."""
    return _read_only(enlarged(skimage.data.astronaut()[:256, 96:352], 2))


@pytest.fixture(scope="session")
def face(photo):
    return lipshade.Face.from_image(photo)


@pytest.fixture(scope="session")
def couple(photo, smile):
    return _read_only(np.hstack([photo[:512], smile]))


@pytest.fixture
def use_backend():
    before = lipshade.get_backend()
    yield lipshade.set_backend
    lipshade.set_backend(before)


@pytest.fixture
def browser(tmp_path):
    """Headless Chromium that can reach loopback and nothing else, and downloads into `tmp_path`."""
    needs_chromium()
    with open_chromium(tmp_path) as chromium:
        yield chromium
