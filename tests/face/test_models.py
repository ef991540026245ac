import hashlib
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from helpers import serving

from lipshade import Face, LipshadeError
from lipshade.face.finding import models
from lipshade.face.finding.models import detectors, face_mesh, files
from lipshade.face.mesh import triangles
from lipshade.face.topology import LIP_CURVES
from lipshade.networks import lite

LANDMARK_GRAPH = """
input_stream: "image" input_stream: "window" output_stream: "landmarks"
node {
  calculator: "FaceLandmarkCpu"
  input_stream: "IMAGE:image" input_stream: "ROI:window"
  input_side_packet: "WITH_ATTENTION:with_attention"
  output_stream: "LANDMARKS:landmarks"
}"""


@pytest.fixture
def mp():
    if sys.version_info >= (3, 13):
        pytest.skip("MediaPipe 0.10.14 does not install on Python 3.13 or later")
    import mediapipe

    return mediapipe


@pytest.fixture(params=["as installed", "OpenCV"])
def runner(request, monkeypatch):
    if request.param == "OpenCV":
        monkeypatch.setattr(lite, "litert", lambda: None)
    yield [loaded.cache_clear() for loaded in (detectors._detector, face_mesh._parts)]
    detectors._detector.cache_clear(), face_mesh._parts.cache_clear()


def crops(picture, size, scales):
    """Turned, shifted and scaled, so that some faces are partly out of frame."""
    rng, (height, width) = np.random.default_rng(0), picture.shape[:2]
    for scale in scales:
        affine = cv2.getRotationMatrix2D((width / 2, 0.4 * height), rng.uniform(-25, 25), scale * size / width)
        affine[:, 2] += size * rng.uniform(0.35, 0.65, 2) - (width / 2, 0.4 * height)
        yield cv2.warpAffine(picture, affine, (size, size))


@pytest.mark.parametrize("reach", ["near", "far"])
def test_detections_are_mediapipes_own(mp, runner, couple, reach):
    counts = set()
    with mp.solutions.face_detection.FaceDetection(detectors.LEAST_SCORE[reach], int(reach == "far")) as theirs:
        for crop in crops(couple, models.DETECTOR_SIZE[reach], [0.1, 0.6, 0.8, 1, 1.2, 1.4, 1.6]):
            expected, found = theirs.process(crop).detections or [], models.detect(crop, reach)
            counts.add(len(found))
            for ours, other in zip(found, expected, strict=True):
                box, points = other.location_data.relative_bounding_box, other.location_data.relative_keypoints
                assert ours.score == pytest.approx(other.score[0], abs=1e-4)
                assert ours.box == pytest.approx([box.xmin, box.ymin, box.width, box.height], abs=1e-4)
                assert ours.keypoints == pytest.approx(np.array([(p.x, p.y) for p in points]), abs=1e-4)
    assert {0, 2} <= counts


def test_landmarks_are_mediapipes_own(mp, runner, photo, smile):
    from google.protobuf import text_format
    from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
    from mediapipe.framework.formats.rect_pb2 import NormalizedRect
    from mediapipe.python.solution_base import SolutionBase

    graph, refused = text_format.Parse(LANDMARK_GRAPH, CalculatorGraphConfig()), []
    window = NormalizedRect(x_center=0.5, y_center=0.5, width=1, height=1)
    with SolutionBase(graph_config=graph, side_inputs={"with_attention": True}) as theirs:
        for crop in (x for face in (photo, smile) for x in crops(face, models.LANDMARK_SIZE, [0.05, 1.4, 1.7, 2, 2.6])):
            expected, found = theirs.process({"image": crop, "window": window}).landmarks, models.landmarks(crop, False)
            refused.append(found is None)
            assert (found is None) == (expected is None) and models.landmarks(crop, True).shape == (478, 3)
            if expected:
                assert found == pytest.approx(np.array([(p.x, p.y, p.z) for p in expected.landmark]), abs=1e-4)
    assert 0 < sum(refused) < 5


def test_a_faces_landmarks_agree_with_mediapipes_whole_pipeline(mp, face, photo):
    with mp.solutions.face_mesh.FaceMesh(static_image_mode=True, refine_landmarks=True) as mesh:
        marks = mesh.process(photo).multi_face_landmarks[0]
    assert np.abs(Face.from_landmarks(photo, marks).landmarks - face.landmarks)[LIP_CURVES].mean() < 1


def test_the_triangles_are_mediapipes_own(mp):
    edges = mp.tasks.vision.FaceLandmarksConnections.FACE_LANDMARKS_TESSELATION
    assert triangles().ravel().tolist() == [edge.start for edge in edges]


def test_threads_get_the_landmarks_that_one_does(runner, photo):
    pictures = list(crops(photo, models.LANDMARK_SIZE, np.linspace(1.4, 2, 32)))
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda crop: models.landmarks(crop, True), pictures))
    assert np.array(together) == pytest.approx(np.array([models.landmarks(x, True) for x in pictures]), abs=1e-6)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A file that no package has. A loopback server has it at its second address, and the cache is empty."""
    (tmp_path / "face.tflite").write_bytes(b"a model")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "environment"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("LIPSHADE_WEIGHTS", raising=False)
    with serving(tmp_path) as address:
        urls = f"{address}/moved/face.tflite", f"{address}/face.tflite"
        yield files.File("mediapipe/face.tflite", hashlib.sha256(b"a model").hexdigest(), urls)


def test_a_file_is_downloaded_once(served, tmp_path):
    assert files.read(served) == b"a model"
    (tmp_path / served.name).unlink()
    assert files.read(served) == b"a model"


def test_a_download_with_the_wrong_hash_is_not_kept(served, tmp_path):
    (tmp_path / served.name).write_bytes(b"another")
    with pytest.raises(LipshadeError, match=r"hash is wrong.*LIPSHADE_WEIGHTS"):
        files.read(served)
    assert not any((tmp_path / "cache").iterdir())


def test_a_failed_download_names_the_way_to_work_offline(served, tmp_path):
    (tmp_path / served.name).unlink()
    with pytest.raises(LipshadeError, match=r"cannot download.*pip download.*LIPSHADE_WEIGHTS"):
        files.read(served)


def test_a_wheel_in_the_users_folder_is_used_and_checked(served, tmp_path, monkeypatch):
    monkeypatch.setenv("LIPSHADE_WEIGHTS", str(tmp_path))
    with zipfile.ZipFile(wheel := tmp_path / "mediapipe-0.10.14-cp312-cp312-win_amd64.whl", "w") as archive:
        archive.writestr(served.path, b"a model")
    assert files.read(served) == b"a model" and not (tmp_path / "cache").exists()
    wheel.write_bytes(wheel.read_bytes()[:-30])
    with pytest.raises(LipshadeError, match="damaged"):
        files.read(served)
