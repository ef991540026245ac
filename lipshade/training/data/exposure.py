"""Random training examples for the exposure network: faces under a known change of light and of skin tone."""

import cv2
import numpy as np
from numpy.random import Generator

from lipshade_kernels import color
from lipshade_scenes.heightfield import Horizons, Lit, depth_and_normals, grid
from lipshade_scenes.model import Mesh, View

from ..._util.arrays import Array, floats, from_unit, to_unit
from ...errors import LipshadeError
from ...face.lips.exposure import SIZE, network_input
from ...face.lips.relief import camera_points
from ...face.mesh import triangles, vertex_normals
from ...face.topology import EYES, LANDMARKS, LIP_CURVES, fill_between, skin_colour
from ...photos.photo import similarity, transform
from ...photos.spaces import SRGB, encode_srgb8
from . import occluders
from .camera import cut_by_frame, degrade, pixel_grid, saturate, smooth_noise
from .index import Entry
from .samples import HEAD_SIZE, HEAD_SPAN, Samples, balanced_odds
from .skies import Skies

# How log albedo changes from light to dark skin, per unit of green: the London set's white and black groups.
_MELANIN = np.array([0.86, 1.0, 1.18], np.float32)
# A camera that exposes for dark skin compresses what is paler, lipstick included. Only where the skin itself is
# bright is the whole picture so. These are levels of green, and the share of an excess of light that is then lost.
_BRIGHT_SKIN, _COMPRESSED = (0.28, 0.55), (0.65, 0.0)
WARMTH = np.array([0.4, 0.0, -0.7])


def log_illuminants(rows: list[Entry], log_skin: Array) -> Array:
    """Labels. Studio light is 1. Any other photo's light is judged by its skin against its own group's median.

    So every group gets the same light on average, however dark its skin. Groups that also have studio photos show
    how far that average is from the studio. Photos of no group are taken to be well exposed on average.
    """
    groups, studio = np.array([row.group for row in rows]), np.array([row.studio for row in rows])
    labels, offsets = np.zeros_like(log_skin), []
    for group in np.unique(groups[~studio]):
        everyday = ~studio & (groups == group)
        typical = np.median(log_skin[everyday], axis=0)
        labels[everyday] = 0.88 * (log_skin[everyday] - typical)  # the rest is skin that differs within the group
        if group:
            offsets.extend(typical - log_skin[studio & (groups == group)])
    offset = np.median(offsets, axis=0) if offsets else np.zeros(3)
    # Cameras also add saturation, which is no cast.
    labels[~studio & (groups != "")] += offset.mean() + 0.6 * (offset - offset.mean())
    return labels


class Heads:
    """The stored heads, with the light that each is taken to be in."""

    def __init__(self, entries: list[Entry], samples: Samples) -> None:
        self.samples, self._rows = samples, [entries[n] for n in samples.entry]
        skins = [skin_colour(SRGB.linear_srgb(head), points) for head, points in zip(samples.head, samples.landmarks)]
        log_skin = np.log(np.array(skins) + 0.002)
        self.labels = log_illuminants(self._rows, log_skin)
        self.log_albedo = (log_skin - self.labels)[:, 1]
        self.studio, self._held_out = np.array([(row.studio, row.held_out) for row in self._rows]).T
        if self._held_out.all():
            raise LipshadeError("every face in the index is held out")
        self.usable, grey = np.flatnonzero(~self._held_out), np.ptp(log_skin, axis=1) < 0.06
        self.labels[grey] = self.labels[grey].mean(1, keepdims=True)

    def odds(self, studio_share: float) -> Array:
        """The chance of drawing each head."""
        studio, everyday = self.studio & ~self._held_out, ~self.studio & ~self._held_out
        return balanced_odds(self._rows, [(studio_share, studio), (1 - studio_share, everyday)])


class ExposureExamples(Heads):
    def __init__(self, entries: list[Entry], samples: Samples, skies: Skies) -> None:
        super().__init__(entries, samples)
        self.skies, self._odds = skies, self.odds(studio_share=0.5)
        self._reliefs: dict[int, tuple[Horizons, Array]] = {}

    def __call__(self, rng: Generator) -> tuple[Array, ...]:
        """The network's input, the log illuminant, 1 if the crop is an upright face, and its log green albedo."""
        row = int(rng.choice(len(self._odds), p=self._odds))
        upright = rng.random() > 0.08
        affine = framing(rng, wrongly=False)
        points = transform(self.samples.landmarks[row], affine)
        shown = affine if upright else framing(rng, wrongly=True)
        linear = head_light(self.samples.head[row], shown)
        label = self.labels[row].copy()
        if rng.random() < (0.85 if self.studio[row] else 0.5):
            linear = another_skin(rng, linear, points, self.log_albedo[row])
        if rng.random() < 0.2:
            linear[lips_mask(points)] *= np.exp(rng.normal([-0.1, -1, -0.7], 0.5))
        if rng.random() < 0.12:
            other = occluders.scrap(rng, self.samples.head[rng.choice(self.usable)], linear.shape)
            edge = lower_face(rng)
            linear[edge] = color.decode(other[edge]) * np.exp(label)
        # Only a studio photo is evenly enough lit to pass for an albedo.
        if relit := self.studio[row] and rng.random() < 0.5:
            if row not in self._reliefs:
                self._reliefs[row] = _relief(self.samples.landmarks[row])
            horizons, normals = self._reliefs[row]
            linear = _under_sky(rng, linear, Lit(horizons, normals, *self.skies.draw(rng)), shown, points)
        if rng.random() < (0.8 if relit else 0.5 if self.studio[row] else 0.4):
            linear, label = _expose(rng, linear, label, self.studio[row], relit)
        green = float(skin_colour(linear, points)[1].clip(0))
        albedo = np.log(green + 0.002) - label[1]
        label = label - max(label.mean(), 0) * np.interp(green, _BRIGHT_SKIN, _COMPRESSED)
        picture = to_unit(encode_srgb8(linear))
        if grey := rng.random() < 0.05:
            label[:] = np.log(np.exp(label) @ color.LUMA)
        picture = saturate(picture, 0 if grey else rng.normal(1, 0.05))
        if rng.random() < 0.5:
            picture = degrade(rng, picture, rng.uniform(0.5, 2))
        if rng.random() < 0.05:
            picture *= cut_by_frame(rng, SIZE)[..., None] | (np.arange(SIZE[1]) < 45)[:, None, None]
        return network_input(from_unit(picture), points), floats(label), floats(upright), floats(albedo)


def head_light(head: Array, affine: Array) -> Array:
    """80 x 80 x 3 linear light, from a stored head."""
    return SRGB.linear_srgb(cv2.warpAffine(cv2.blur(head, (2, 2)), affine, SIZE))


def framing(rng: Generator, wrongly: bool) -> Array:
    centre, turn = np.array(HEAD_SIZE) / 2 + rng.normal(0, 1.5, 2), rng.normal(0, 0.05)
    width = HEAD_SIZE[0] / HEAD_SPAN * np.exp(rng.normal(0, 0.03))
    if wrongly and rng.random() < 0.75:
        centre, turn = centre + rng.normal(0, 7, 2), rng.choice([1, 2, 2, 3]) * np.pi / 2 + rng.normal(0, 0.3)
    elif wrongly:
        away = rng.uniform(0, 2 * np.pi)
        centre, width = centre + rng.uniform(35, 55) * np.array([np.cos(away), np.sin(away)]), width / 2
    affine = similarity(centre, width, turn, SIZE)
    stretch = np.eye(2) + rng.normal(0, 0.04, (2, 2))
    affine = stretch @ affine + np.column_stack([np.zeros((2, 2)), (np.eye(2) - stretch) @ SIZE / 2])
    if rng.random() < 0.5:
        affine[0] = [0, 0, SIZE[0] - 1] - affine[0]
    return affine


def lips_mask(points: Array) -> Array:
    """80 x 80, true on the lips of a head's crop."""
    rings = [np.concatenate([points[LIP_CURVES[top]], points[LIP_CURVES[3 - top, ::-1]]]) for top in (0, 1)]
    return cv2.fillPoly(np.zeros(SIZE, np.uint8), list(np.rint(rings).astype(np.int32)), 1) > 0


def _skin(points: Array) -> Array:
    """Everything but the eyes and teeth."""
    pairs = [(points[eye[:8]], points[eye[:7:-1]]) for eye in EYES] + [(points[LIP_CURVES[1]], points[LIP_CURVES[2]])]
    return 1 - cv2.GaussianBlur(
        np.sum([fill_between(top, bottom, SIZE) for top, bottom in pairs], 0), (0, 0), 0.6
    ).clip(0, 1)


def another_skin(rng: Generator, linear: Array, points: Array, log_albedo: float) -> Array:
    """The same face and light with another skin, so that neither the person nor the tone gives the light away."""
    darkening = float(np.clip(log_albedo - rng.uniform(-3.1, -0.8), -0.6, 2.0) * rng.choice([0.3, 1, 1]))
    change = -darkening * _MELANIN + floats(rng.normal(0, [0.06, 0, 0.08]))
    change = change + smooth_noise(rng, (*SIZE, 1), int(rng.integers(3, 14))) * rng.uniform(0, 0.16)
    # The skin's surface reflects the same whatever lies under it, and the whites of dark eyes are a little darker.
    smooth = cv2.blur(linear, (9, 9))
    shine = np.minimum(
        (linear - smooth).min(2, keepdims=True).clip(0) * rng.uniform(0, 0.8) + rng.uniform(0, 0.03), 0.5 * linear
    )
    skin = _skin(points)[..., None]
    eyes = floats(rng.normal(-0.12 * darkening, 0.1) + rng.normal(0, 0.06) * WARMTH)
    return (linear - shine) * np.exp(change * skin + eyes * (1 - skin)) + shine


def lower_face(rng: Generator) -> Array:
    x, y = pixel_grid(SIZE)
    return np.hypot(x - rng.uniform(0, SIZE[0]), y - rng.uniform(70, 95)) < rng.uniform(15, 40)


def _relief(landmarks: Array) -> tuple[Horizons, Array]:
    """Of a head's crop, at half its resolution."""
    mesh = Mesh(camera_points(landmarks[:LANDMARKS]), triangles(), vertex_normals(landmarks), None)
    view = View(np.array([1, -1, 0]) * (HEAD_SIZE[0] - 1) / 2, HEAD_SIZE[0], (HEAD_SIZE[0] // 2, HEAD_SIZE[1] // 2))
    depth, normals = depth_and_normals(mesh, view)
    return Horizons(depth, grid((0, 0, *view.size), (40, 40))), normals


def _under_sky(rng: Generator, albedo: Array, lit: Lit, affine: Array, points: Array) -> Array:
    """Scaled so that the lit part of the lips gets 1. Skin of any tone shines alike, which gives the light away."""
    light, shine = (
        cv2.warpAffine(cv2.resize(field, HEAD_SIZE), affine, SIZE, borderMode=cv2.BORDER_REPLICATE)
        for field in (lit.direct + lit.bounced * floats([0.5, 0.3, 0.25]), lit.specular(rng.uniform(0.4, 0.65)))
    )
    x, y = np.rint(points[LIP_CURVES].mean((0, 1))).astype(int).clip(9, SIZE[0] - 10)
    on_lips = light[y - 4 : y + 5, x - 9 : x + 10].reshape(-1, 3)
    cast = on_lips.mean(0) + 1e-6
    return (albedo * light + shine * rng.uniform(0.6, 1.2)) / (
        cast * np.percentile((on_lips / cast).mean(1), 68) + 1e-6
    )


def _expose(rng: Generator, linear: Array, label: Array, studio: bool, veiled: bool) -> tuple[Array, Array]:
    """A new exposure, cast and tone curve. If `veiled`, the skin's reflection is in `linear` already."""
    wanted = rng.normal(-0.65, 0.65) + rng.normal(0.1, 0.45) * WARMTH + rng.normal(0, 0.04, 3)
    if rng.random() < 0.1:  # stage light
        wanted += rng.normal(0, 0.8, 3)
    if studio and rng.random() < 0.4:
        wanted = wanted.mean() + rng.normal(0, 0.15) * WARMTH
    # Dark photos are not brightened by much, which would only show their noise.
    gain = wanted - max(0, wanted.max() - 0.45) - label * (not studio) * rng.uniform(0.3, 1)
    gain -= max(0, gain.max() - 0.7)
    linear = linear * np.exp(gain, dtype=np.float32)
    if rng.random() < (0.7 if veiled else 0.3):
        veil = 0.0 if veiled else 0.03 * float(np.exp(label + gain).mean())
        linear = color.shoulder(color.toe(linear.transpose(2, 0, 1) + veil)).transpose(1, 2, 0)
    return linear, label + gain
