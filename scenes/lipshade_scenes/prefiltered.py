"""Lighting by a whole environment map without noise: the map, blurred by the lobe, looked up by direction."""

import cv2
import numpy as np

from lipshade_kernels import brdf
from lipshade_kernels.ops import Array

from .rigs import envmap_directions


class PrefilteredSky:
    """The split-sum approximation (Karis 2013). The blur is flat in latitude and longitude, so best at the horizon."""

    def __init__(self, radiance: Array) -> None:
        self._radiance = radiance.astype(np.float32)
        self._blurred: dict[int, Array] = {}
        self.directions, solid_angle = envmap_directions(32, 64)
        coarse = cv2.resize(self._radiance, (64, 32), interpolation=cv2.INTER_AREA)
        self.powers = coarse.reshape(-1, 3) * solid_angle[:, None] / np.pi
        """What a white surface shows, facing each of `directions`, from that part of the sky alone."""

    def places(self, direction: Array) -> tuple[Array, Array]:
        """Where in the map each of H x W x 3 unit vectors points, as `reflected` takes it."""
        height, width = self._radiance.shape[:2]
        x, y, z = cv2.split(direction)
        row = np.arccos(y.clip(-1, 1)) * (height / np.pi) - 0.5
        return cv2.phase(-z, x) * (width / (2 * np.pi)) - 0.5, row.clip(0, height - 1)

    def reflected(self, places: tuple[Array, Array], roughness: float) -> Array:
        """What a perfect metal shows where it mirrors `places`. Roughness goes in steps of 0.05."""
        level, reach = max(round(roughness * 20), 1), len(self._radiance) // 2
        if level not in self._blurred:
            steps = np.arange(-reach, reach + 1) * np.pi / (2 * reach)
            angle = np.hypot(*np.meshgrid(steps, steps))
            lobe = np.cos(angle).clip(0) * brdf.ggx_density(np.cos(angle / 2), (level / 20) ** 2)
            wrapped = np.pad(self._radiance, ((0, 0), (reach, reach), (0, 0)), "wrap")
            self._blurred[level] = cv2.filter2D(wrapped, -1, lobe / lobe.sum())[:, reach:-reach].clip(0)
        return cv2.remap(self._blurred[level], *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
