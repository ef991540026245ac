"""From a pixel of the lips, a lipstick and the lights to that pixel's new value: the material, then compositing."""

from collections.abc import Sequence

from . import compositing, material, ops
from .material import Features
from .ops import Array
from .records import Correction, Lamp, Material, Space, Stage, Surface, unflatten, width

__all__ = ["Features", "shade", "shade_columns"]

_TRUSTED_FROM, _TRUSTED_AT = 0.75, 0.98  # cosines between the first lamp and the one that a correction was made for


def shade(
    surface: Surface,
    lipstick: Material,
    lamps: Sequence[Lamp],
    stage: Stage,
    space: Space | None,
    features: Features,
    fix: Correction | None,
) -> Array:
    """The finished pixels, 3 x N in 0..1 in the picture's own space, which is sRGB if `space` is None."""
    lamps = [lamp._replace(direction=ops.normalize(lamp.direction)) for lamp in lamps]
    fix = _trusted(fix, lamps[0], stage) if lamps and fix is not None else None
    film, tilt, mirrored_lamps = material.film_of(surface, lipstick, features), 0.0, lamps
    if fix is not None:
        tilt = ops.vector(fix.tilt_x, fix.tilt_y, 0 * fix.reach)
        boost, reach = 1 + compositing.at_roughness(fix.boost, material.top_roughness(film)), 1 + fix.reach
        mirrored_lamps = [lamp._replace(color=lamp.color * boost, radius=lamp.radius * reach) for lamp in lamps]
    surface = compositing.powdered(surface, film)
    normals = material.normals_of(surface, film, tilt)
    lit = material.irradiance(normals.body, lamps, stage.ambient)
    body, shine = compositing.as_shade(
        film,
        surface,
        material.scattered(film, normals, lamps, stage.ambient, lit),
        material.mirrored(film, normals, mirrored_lamps, stage.ambient, features),
        compositing.photos_glints(surface, film, fix),
        lit,
        stage,
    )
    painted = compositing.photographed(film, surface, body, shine, stage, space)
    return compositing.blended(film, surface, painted, material.wetting(lipstick.opacity), space)


def _trusted(fix: Correction, key: Lamp, stage: Stage) -> Correction:
    """A correction puts highlights where the photo's own light would, so it fades as the light moves away."""
    trust = ops.smoothstep(_TRUSTED_FROM, _TRUSTED_AT, ops.dot(key.direction, stage.key))
    return Correction(*(field * trust for field in fix))


def shade_columns(
    surface: Sequence[Array], lipstick: Sequence[Array], lighting: Sequence[Array], features: Features
) -> Array:
    """`shade` on flattened records.

    `surface` is a `Surface`, and perhaps a `Correction`. `lighting` is a `Stage`, a `Space`, then any `Lamp`s.
    """
    values, columns = iter(lighting), iter(surface)
    stage, space = unflatten(Stage, values), unflatten(Space, values)
    lamps = [unflatten(Lamp, values) for _ in range((len(lighting) - width(Stage) - width(Space)) // width(Lamp))]
    plain, fix = unflatten(Surface, columns), unflatten(Correction, columns) if len(surface) > width(Surface) else None
    return shade(
        plain, unflatten(Material, iter(lipstick)), lamps, stage, space if features.space else None, features, fix
    )
