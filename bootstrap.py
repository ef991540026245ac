"""Sets lipshade up in .venv, then runs its tests or one of its commands. Needs only Python 3.12 or later.

python bootstrap.py demo
python bootstrap.py test
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts" if os.name == "nt" else "bin") / "python"


def python(*arguments, **options):
    return subprocess.run([PYTHON, *arguments], **options)


def install(extras):
    stamp = VENV / f"lipshade{extras}-{hashlib.sha256((ROOT / 'pyproject.toml').read_bytes()).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Installing lipshade in {VENV}; the first time takes a few minutes.", flush=True)
    if not (VENV / "pyvenv.cfg").exists():
        venv.create(VENV, with_pip=True)
    python("-m", "pip", "install", "--quiet", "--editable", f"{ROOT}{extras}", check=True)
    if python("-c", "import cv2", capture_output=True).returncode:
        # The usual OpenCV build needs a desktop's libraries. The headless one serves as well.
        python("-m", "pip", "uninstall", "--quiet", "--yes", "opencv-contrib-python", check=True)
        python(
            "-m",
            "pip",
            "install",
            "--quiet",
            "--force-reinstall",
            "--no-deps",
            "opencv-contrib-python-headless",
            check=True,
        )
    if python("-c", "import sys; sys.exit(sys.version_info >= (3, 13))").returncode:
        # MediaPipe's models, from a wheel that does not install here. Without it, they are downloaded on first use.
        wheel = "mediapipe==0.10.14", "--python-version", "3.12", "--platform", "manylinux2014_x86_64"
        python("-m", "pip", "download", "--quiet", "--no-deps", "--dest", VENV, *wheel)
    stamp.touch()


def main(command="--help", *rest):
    if sys.version_info < (3, 12):  # noqa: UP036
        sys.exit("lipshade needs Python 3.12 or later")
    try:
        install("[test]" if command == "test" else "")
    except subprocess.CalledProcessError:
        sys.exit("The install failed; the lines above say why.")
    if command == "test":
        return python("-m", "pytest", *rest, cwd=ROOT).returncode
    return python("-m", "lipshade", command, *rest).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
