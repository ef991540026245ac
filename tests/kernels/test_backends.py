import numpy as np
import pytest
from helpers import needs_llvm, python

import lipshade
from lipshade.face.correction import corrected_program
from lipshade.rendering.uniforms import features_of, material_values, own_lighting
from lipshade_kernels import backends
from lipshade_kernels.program import Program

LOOKS = [lipshade.Lipstick("#a81a2c", finish) for finish in lipshade.FINISHES] + [
    lipshade.Lipstick("white", roughness=0, opacity=1, metallic=1, coat=1, shimmer=1, liner="black", center="lime"),
    lipshade.Lipstick("black", roughness=1, opacity=1),
    lipshade.Lipstick(None),
]
# CUDA joins in where there is a GPU.
JITS = [pytest.param("llvm", marks=needs_llvm), *([] if backends.problem("cuda") else ["cuda"])]


@pytest.mark.parametrize("name", JITS)
def test_back_ends_agree(name, photo, use_backend):
    face = lipshade.Face.from_image(photo / np.float32(255))
    use_backend("numpy")
    expected = lipshade.render(face, LOOKS, crop=True)
    use_backend(name)
    assert np.isfinite(expected).all()
    assert lipshade.render(face, LOOKS, crop=True) == pytest.approx(expected, abs=2e-3)
    assert np.array(list(lipshade.render_each(face, LOOKS, crop=True))) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("name", JITS)
def test_a_recorded_kernel_serves_other_faces_and_numbers_of_shades(name, face, smile, use_backend):
    for other, count in [
        (face, 2),
        (lipshade.Face.from_image(smile), 3),
        (face, 14),
        (face, 28),
        (face, 120),
        (face, 7),
        (face, 1),
    ]:
        use_backend("numpy")
        expected = lipshade.render(other, (12 * LOOKS)[:count], crop=True).astype(int)
        use_backend(name)
        assert np.abs(lipshade.render(other, (12 * LOOKS)[:count], crop=True) - expected).max() <= 1


@pytest.mark.parametrize("name", JITS)
def test_new_shades_and_lights_compile_nothing(name, face, use_backend):
    import drjit as dr

    use_backend(name)
    rng = np.random.default_rng(0)

    def render():
        light = lipshade.Light([rng.normal(size=3)], rng.random(), exposure=rng.random())
        lipshade.render(face, {"color": rng.random(3), "roughness": rng.random(), "opacity": rng.random()}, light=light)

    with dr.kernel_history() as history:
        for _ in range(30):
            render()
    kernels = {launch.hash for launch in history if launch.hash}
    assert 1 <= len(kernels) <= 2  # one spreads the uniforms, one shades


def test_a_missing_llvm_falls_back_without_a_word(tmp_path):
    (fake := tmp_path / "libLLVM.so").write_text("not a library")
    done = python("-m", "lipshade", "doctor", DRJIT_LIBLLVM_PATH=str(fake), LIPSHADE_BACKEND="auto")
    assert (done.returncode, done.stderr) == (0, "")
    assert "no   back end llvm: needs LLVM" in done.stdout
    assert "ok   rendering" in done.stdout


def test_an_unusable_home_folder_does_not_stop_rendering(tmp_path):
    (home := tmp_path / "file").touch()
    done = python("-m", "lipshade", "doctor", HOME=str(home))
    assert done.returncode == 0
    assert "ok   rendering" in done.stdout


def test_a_back_end_that_cannot_run_is_refused(monkeypatch):
    with pytest.raises(lipshade.SettingError, match="choose from auto, cuda"):
        lipshade.set_backend("metal")
    monkeypatch.setattr(backends, "problem", lambda name: "needs a GPU")
    with pytest.raises(lipshade.SettingError, match="cuda back end needs a GPU"):
        lipshade.set_backend("cuda")


@needs_llvm
def test_a_few_pixels_are_shaded_as_many_are_and_at_first_on_one_thread(face, monkeypatch):
    import drjit as dr

    from lipshade_kernels import jit

    rows, lighting = corrected_program(face).surface, own_lighting(face)
    uniforms = "llvm", np.float32([material_values(LOOKS[0])]), lighting, features_of(LOOKS[:1], face._photo.space)
    with monkeypatch.context() as patch:
        patch.setattr(jit, "_FEW_PIXELS", 0)
        expected = Program(rows)(*uniforms)
    with dr.kernel_history() as history:
        for count in 16, 1, 3, 17, 32, 701:
            assert Program(rows[:, :count])(*uniforms) == pytest.approx(expected[..., :count], abs=1e-5)
    assert max(launch.size for launch in history if launch.hash) <= 16
    for count in 1, 32, 64, 701:
        program = Program(rows[:, :count])
        assert np.array_equal(program(*uniforms), program(*uniforms))
