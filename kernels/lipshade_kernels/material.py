"""The lipstick as a material: physics only, in linear light. The viewer looks down -z.

From the top there is a clear coat, flakes, and the film's own surface, which is metal or a dielectric. Under that
are powder and the pigment. Each part gets only the light that those above it let through, so none is created.
Colours and vectors are 3 x N, and the rest N.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from . import brdf, color, layer, ops
from .brdf import DIELECTRIC_F0
from .ops import Array
from .records import Lamp, Material, Surface

BARE_ROUGHNESS, COAT_ROUGHNESS, FLAKE_ROUGHNESS = 0.5, 0.06, 0.3
_POWDER_FROM, _POWDER_AT = 0.35, 0.8  # the roughnesses between which a film turns to powder
_POWDER_DEPTH = 0.55
_FLAKE_WHITE = 0.45  # mica is paler than the pigment that it lies in
_FLAKE_AREA = 0.8  # of a pixel that a flake fills, at most
_FILLING = 0.45  # the share of a crease's slope that a wet film levels
_GRAZING = 0.02  # the least cosine to the viewer


class Features(NamedTuple):
    """Parts that cost time, and so are left out of the kernel when nothing uses them."""

    coat: bool = True
    shimmer: bool = True
    tint: bool = True
    space: bool = True
    """Whether the picture may be other than sRGB."""


class Film(NamedTuple):
    """The lip with the lipstick on it."""

    color: Array
    roughness: Array
    metallic: Array
    coat: Array
    flakes: Array
    """The share of the pixel that is flakes."""
    cover: Array
    """How far the product's surface replaces the lip's own."""


class Normals(NamedTuple):
    """Unit normals as each part has them, and the variance of those that blur into the pixel."""

    body: Array
    surface: Array
    coat: Array
    flake: Array
    spread: Array


def wetting(opacity: Array) -> Array:
    """How much of the lip a product wets. A layer too thin to hide anything already gives it a new surface."""
    dry = brdf.grazing(opacity)
    return 1 - dry * dry * dry


def wetness(roughness: Array) -> Array:
    return 1 - ops.smoothstep(0.0, 0.4, roughness)


def dryness(roughness: Array) -> Array:
    return ops.smoothstep(_POWDER_FROM, _POWDER_AT, roughness)


def top_roughness(film: Film) -> Array:
    return ops.lerp(film.roughness, COAT_ROUGHNESS, film.coat)


def flake_color(shade: Array) -> Array:
    return ops.lerp(ops.sqrt(shade + 1e-4), 1.0, _FLAKE_WHITE)


def film_of(surface: Surface, material: Material, features: Features) -> Film:
    shade, amount = material.color * material.has_color, material.has_color
    for other, weight in (
        (material.center, material.has_center * surface.middle),
        (material.liner, material.has_liner * surface.rim),
    ):
        shade, amount = ops.lerp(shade, other, weight), ops.lerp(amount, 1.0, weight)
    shade, opacity = shade * (1 / ops.maximum(amount, 1e-4)), amount * material.opacity
    pigment, lip, hiding = color.quick_decode(shade), surface.albedo, opacity
    if features.tint:
        # Of what the pigment leaves open, the dye takes its share.
        hiding = opacity * (1 - material.tint)
        lip = layer.dyed(pigment, lip, opacity * material.tint / (1 + 1e-4 - hiding))
    present, colored = wetting(material.opacity), wetting(opacity)
    cover = ops.lerp(colored, present, ops.lerp(material.coat, 1.0, material.shimmer))
    return Film(
        layer.covered(pigment, lip, layer.transmitted(hiding, shade[1])),
        ops.lerp(BARE_ROUGHNESS, material.roughness, cover),
        material.metallic * colored,
        material.coat * present if features.coat else 0.0,
        ops.minimum(surface.flake, 1.0) * (_FLAKE_AREA * material.shimmer * cover) if features.shimmer else 0.0,
        cover,
    )


def normals_of(surface: Surface, film: Film, tilt: Array = 0.0) -> Normals:
    """`tilt` turns the mirroring surfaces alone."""
    flake = ops.vector(surface.flake_x, surface.flake_y, 0 * surface.flake)
    return Normals(
        # Light spreads under a moist surface and evens the creases out; under a dry one it shows them.
        ops.normalize(surface.normal + surface.crease * dryness(film.roughness)),
        ops.normalize(surface.normal + tilt + surface.crease * (1 - _FILLING * wetness(film.roughness))),
        ops.normalize(surface.normal + tilt + surface.crease * _FILLING),
        ops.normalize(surface.normal + flake),
        surface.spread,
    )


def irradiance(normal: Array, lamps: Sequence[Lamp], ambient: Array) -> Array:
    """The light that gets into a dielectric, where an even sky of 1 gives 1."""
    total = ambient
    for lamp in lamps:
        cos_l = ops.clip(ops.dot(normal, lamp.direction))
        total = total + lamp.color * (cos_l * brdf.entering(cos_l))
    return total


def scattered(film: Film, normals: Normals, lamps: Sequence[Lamp], ambient: Array, lit: Array) -> Array:
    """The light that reaches the viewer from inside the film. `lit` is the `irradiance` at `normals.body`."""
    cos_v, powder = _facing(normals.body), _POWDER_DEPTH * dryness(film.roughness)
    light = lit + (ambient - lit) * (powder * brdf.velvet_albedo(cos_v))
    for lamp in lamps:
        cos_l = ops.clip(ops.dot(normals.body, lamp.direction))
        light = light + lamp.color * (powder * math.pi * cos_l * brdf.velvet(cos_l, cos_v))
    reflected = brdf.specular_albedo(cos_v, top_roughness(film), DIELECTRIC_F0)
    return film.color * light * ((1 - reflected) * (1 - film.metallic) * (1 - film.flakes))


def mirrored(film: Film, normals: Normals, lamps: Sequence[Lamp], ambient: Array, features: Features) -> Array:
    """The light that reaches the viewer from the coat, the flakes and the film's surface."""
    # The coat has the film's refractive index, so under it only metal and flakes still reflect.
    under = 1 - film.coat * brdf.specular_albedo(_facing(normals.coat), COAT_ROUGHNESS, DIELECTRIC_F0)
    dielectric, metal = (1 - film.metallic) * (1 - film.coat), film.metallic * under
    f0 = ops.lerp(DIELECTRIC_F0, film.color, metal / (metal + dielectric + 1e-6))
    total = _lobe(normals.surface, film.roughness, normals.spread, f0, lamps, ambient)
    total = total * ((metal + dielectric) * (1 - film.flakes))
    if features.shimmer:
        glints = _lobe(normals.flake, FLAKE_ROUGHNESS, 0.0, flake_color(film.color), lamps, ambient)
        total = total + glints * (film.flakes * under)
    if features.coat:
        total = total + _lobe(normals.coat, COAT_ROUGHNESS, normals.spread, DIELECTRIC_F0, lamps, ambient) * film.coat
    return total


def _facing(normal: Array) -> Array:
    return ops.clip(normal[2], _GRAZING)


def _lobe(normal: Array, roughness: Array, spread: Array, f0: Array, lamps: Sequence[Lamp], ambient: Array) -> Array:
    cos_v, alpha = _facing(normal), roughness * roughness
    alpha = ops.sqrt(alpha * alpha + 2 * spread + 1e-6)  # Kaplanyan et al. 2016
    total = ambient * brdf.specular_albedo(cos_v, roughness, f0)
    for lamp in lamps:
        half = ops.normalize(ops.vector(lamp.direction[0], lamp.direction[1], lamp.direction[2] + 1))
        cos_l = ops.clip(ops.dot(normal, lamp.direction))
        # A rough surface rounds the lamp's disc off, so part of its width goes into the lobe instead.
        disc = lamp.radius / 2
        plateau = disc * disc / (disc + 1.5 * alpha)
        widened = ops.sqrt(alpha * alpha + 0.7 * (disc - plateau) * (disc - plateau))
        lobe = brdf.specular(cos_l, cos_v, ops.dot(normal, half), half[2], widened, f0, plateau)
        total = total + lamp.color * lobe * (math.pi * cos_l)
    return total
