import numpy as np
import pytest
import trimesh

from lipshade.meshes.engines import trace
from lipshade_scenes.model import Maps, Mesh, View
from lipshade_scenes.raster import rasterize


def ball(radius, centre=(0, 0, 0)):
    sphere = trimesh.creation.icosphere(4)
    return Mesh(
        sphere.vertices * radius + centre, np.array(sphere.faces), np.array(sphere.vertices), sphere.vertices[:, :2]
    )


def test_a_sphere_covers_its_disc_with_its_own_normals():
    mesh = ball(1.0)
    pixels, normals = rasterize(mesh.vertices, mesh.faces, mesh.normals, View(np.zeros(3), 2.5, (100, 120)))
    rows, columns = np.divmod(pixels, 100)
    assert len(set(pixels)) == pytest.approx(np.pi * 40**2, rel=0.01)
    assert normals[:2] == pytest.approx(np.array([columns - 49.5, 59.5 - rows]) / 40, abs=1e-3)
    assert normals[2].min() > -0.05


def test_the_nearer_surface_wins():
    near, far = ball(0.5, (0, 0, 2)), ball(1.0)
    both = near._replace(
        vertices=np.vstack([near.vertices, far.vertices]), faces=np.vstack([near.faces, far.faces + len(near.vertices)])
    )
    depth = rasterize(both.vertices, both.faces, both.vertices[:, 2:], View(np.zeros(3), 2.0, (64, 64)))[1][0]
    assert (depth > 1.5).mean() == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("distance", [np.inf, 4.0])
def test_it_frames_a_mesh_as_mitsuba_does(capfd, distance):
    mesh, view, one = ball(0.7, (0.6, 0.2, 0.5)), View(np.zeros(3), 3.0, (60, 40), distance), np.ones((2, 2))
    maps = Maps(np.ones((2, 2, 3)), one, 0 * one, 0 * one, np.dstack([0 * one, 0 * one, one]))
    traced = trace(mesh, maps, np.ones((4, 8, 3)), view, 16)[..., 3].ravel() > 0.5
    assert capfd.readouterr() == ("", "")
    assert (
        len(set(np.flatnonzero(traced)) ^ set(rasterize(mesh.vertices, mesh.faces, mesh.uv, view)[0]))
        < 0.03 * traced.sum()
    )
