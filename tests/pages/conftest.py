import pytest
from browsers import SCREENS, open_chromium, use_screen
from helpers import needs_chromium


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="package")
def chromium(downloads):
    needs_chromium()
    with open_chromium(downloads) as browser:
        yield browser


@pytest.fixture(params=SCREENS)
def tab(request, chromium, downloads):
    """A fresh tab of the one browser, at desktop or phone size."""
    for file in downloads.iterdir():
        file.unlink()
    first = chromium.current_window_handle
    chromium.switch_to.new_window("tab")
    use_screen(chromium, request.param)
    yield chromium
    chromium.execute_script("try { localStorage.clear() } catch {}")
    chromium.close()
    chromium.switch_to.window(first)


@pytest.fixture
def until(chromium):
    from selenium.webdriver.support.wait import WebDriverWait

    return lambda condition: WebDriverWait(chromium, 60, 0.05).until(lambda _: condition())
