"""Lighting by a whole environment map without noise: the map, blurred by the lobe, looked up by direction."""

import cv2
import numpy as np

from lipshade_kernels import brdf
from lipshade_kernels.ops import Array


class PrefilteredSky:
    """The split-sum approximation (Karis 2013). The blur is flat in latitude and longitude, so best at the horizon."""

    def __init__(self, radiance: Array) -> None:
        self._radiance = radiance.astype(np.float32)
        self._blurred: dict[float | None, Array] = {}

    def reflected(self, normal: Array, roughness: float, turn: float) -> Array:
        """What a perfect metal with these normals (3 x N) shows, with the sky turned by `turn` of a circle."""
        mirrored = 2 * normal[2] * normal - np.array([[0], [0], [1]], np.float32)
        return self._look_up(mirrored, round(max(roughness, 0.05) * 20) / 20, turn)

    def scattered(self, normal: Array, turn: float) -> Array:
        """What a white diffuse surface shows."""
        return self._look_up(normal, None, turn)

    def _look_up(self, direction: Array, roughness: float | None, turn: float) -> Array:
        height, width = self._radiance.shape[:2]
        if roughness not in self._blurred:
            steps = np.arange(-(height // 2), height // 2 + 1) * np.pi / height
            angle = np.hypot(*np.meshgrid(steps, steps))
            lobe = np.cos(angle).clip(0) * (
                1 if roughness is None else brdf.ggx_density(np.cos(angle / 2), roughness**2)
            )
            wrapped = np.pad(self._radiance, ((0, 0), (height // 2, height // 2), (0, 0)), "wrap")
            self._blurred[roughness] = cv2.filter2D(wrapped, -1, lobe / lobe.sum())[
                :, height // 2 : -(height // 2)
            ].clip(0)
        x = (np.arctan2(direction[0], -direction[2]) / (2 * np.pi) + turn) * width - 0.5
        y = (np.arccos(direction[1].clip(-1, 1)) * (height / np.pi) - 0.5).clip(0, height - 1)
        places = np.resize(np.column_stack([x, y]).astype(np.float32), (-(-len(x) // 256), 256, 2))
        found = cv2.remap(self._blurred[roughness], places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        return found.reshape(-1, 3)[: len(x)].T
