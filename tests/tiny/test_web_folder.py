import re

import pytest

from lipshade.cli import main


def test_the_folder_holds_all_that_it_names_and_no_more_of_the_runtime(tmp_path, runtime):
    assert main(["web", "-o", str(tmp_path), "--runtime", str(runtime)]) == 0
    own = "".join(path.read_text("utf-8") for path in tmp_path.glob("*.[jh][st]*") if path.stem != "runtime")
    named = set(re.findall(r'"(?:\./)?([\w-]+\.(?:js|onnx|wasm|html))"', own))
    assert named == {path.name for path in tmp_path.iterdir()} - {"lipshade-files.json"}
    assert not re.search(r"https?:|sendBeacon|WebSocket|XMLHttpRequest", own)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 18e6


def test_it_is_written_again_without_the_package_but_never_over_the_users_files(tmp_path, runtime, monkeypatch, capsys):
    assert main(["web", "-o", str(tmp_path), "--runtime", str(runtime)]) == 0
    monkeypatch.setenv("NODE_PATH", "")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("lipshade.tiny.search.STEPS", 9)
    assert main(["web", "-o", str(tmp_path)]) == 0 and "STEPS = 9" in (tmp_path / "settings.js").read_text()
    (tmp_path / "index.html").write_text("my page")
    assert main(["web", "-o", str(tmp_path)]) == 1 and "index.html" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "my page"


@pytest.mark.parametrize(("options", "words"), [([], "npm, which is missing"), (["--runtime=."], "is not the package")])
def test_without_a_runtime_nothing_is_written(tmp_path, monkeypatch, capsys, options, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NODE_PATH", "")
    monkeypatch.setenv("PATH", "")
    assert main(["web", "-o", "site", *options]) == 1
    assert words in capsys.readouterr().err and not list(tmp_path.iterdir())
