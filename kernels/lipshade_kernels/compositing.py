"""What fits the material into a photo: its shadows and glints, its camera, and the lipstick's edge.

None of this is physics. Each constant stands for something that the analysis cannot know, and says what.
Colours are 3 x N, and the rest N. A `space` of None is sRGB, which needs no conversion.
"""

from . import brdf, color, ops
from .brdf import DIELECTRIC_F0
from .material import COAT_ROUGHNESS, Film, dryness, flake_color, top_roughness, wetness
from .ops import Array
from .records import CORRECTED_ROUGHNESSES, Correction, Space, Stage, Surface

_FAINTEST = 0.006
"""Shine much below this is the even reflection's own error, and would only grey the colour."""
_DEEPENING = 0.7
"""Away from its highlights a gloss looks deeper than its shade. Flare and unseen lights fill the rest of that in."""
_BOUNCE = 0.55
"""A shadow deepens in colour by this share: its light has met the lipstick twice, and cameras crush dark channels."""
_SHELTERED, _OPEN = 0.05, 0.7
"""Between these levels of the photo's shading, a spot goes from mirroring nothing to mirroring every lamp."""
_KEPT, _LOST_IF_DRY, _LOST_IF_WET = 0.9, 0.3, 0.2
"""The bare lip's shine has detail that no normal map has. A finish near the lip's own keeps most of it."""
_MATTE_GLINT = 0.08
"""The brightest that a glint of the bare lip's stays under a matte."""
_POWDERED_CHROMA, _POWDERED_TINT = 0.25, 0.4
"""Powder scatters that glint in the shade's colour: the spot gains chroma, and its sheen takes the tint."""
_TRUE_GLINT = 0.07
"""A wet film doubles the bare lip's glints that are this bright. Much fainter ones are noise, and it drops those."""
_BLACKEST = 0.011
"""Under lamps even black lipstick returns this much from its surface, which is what shows its form."""
_KNEE = 0.75
"""A camera starts to compress a channel here; or, for a shade that is brighter, at that shade's own value."""
_CORNER = 0.012
"""The clip at white is rounded over this far each way, so that a glint's gradient does not jump."""
_DENSE, _LIGHT = 0.015, 0.09
"""A shade with this little green shows in the thinnest layer, so its edge is crisper than that of a light one."""
_RIM, _MUCH_PALER = 0.55, 0.2
"""Pale pigment needs depth to cover. At the border, this much of a lip that is much darker shows through it."""
_STEADY_HUE = 2.0
"""A turn of hue is far plainer in a muted shade than in a pure one, so it shrinks with the shade's share of white."""
_LUMA = (0.299, 0.587, 0.114)
"""Of encoded values, as JPEG and video take it (ITU-R BT.601)."""


def at_roughness(levels: Array, roughness: Array) -> Array:
    """Between three values, one for each of `CORRECTED_ROUGHNESSES`."""
    low, middle, high = CORRECTED_ROUGHNESSES
    glossy = ops.lerp(levels[0], levels[1], ops.smootherstep(low, middle, roughness))
    return ops.lerp(glossy, levels[2], ops.smootherstep(middle, high, roughness))


def photos_glints(surface: Surface, film: Film, fix: Correction | None) -> Array:
    """What stays of the bare lip's shine, per unit of light."""
    roughness = top_roughness(film)
    wet, dry = wetness(roughness), dryness(roughness)
    kept = surface.highlight * (_KEPT - _LOST_IF_DRY * dry - _LOST_IF_WET * wet)
    if fix is not None:
        sharpened = ops.lerp(1.0, 2 * ops.smoothstep(0.0, _TRUE_GLINT, surface.highlight), wet)
        echo = at_roughness(fix.echo, roughness) * sharpened
        kept = kept * ops.maximum(1 + echo, 0.0) + at_roughness(fix.sheen, roughness)
    return kept / (1 + ops.maximum(kept, 0.0) * dry * (1 / _MATTE_GLINT))


def powdered(surface: Surface, film: Film) -> Surface:
    """Under a matte, a glint of the bare lip's is a lighter patch of the shade, and neither grey nor bluish."""
    covered = dryness(top_roughness(film)) * ops.smoothstep(0.0, _TRUE_GLINT, surface.highlight)
    return surface._replace(
        saturation=surface.saturation * (1 + _POWDERED_CHROMA * covered),
        deepening=surface.deepening * (1 - covered),
        turn=surface.turn * (1 - covered),
    )


def as_shade(
    film: Film, surface: Surface, scattered: Array, mirrored: Array, glints: Array, lit: Array, stage: Stage
) -> tuple[Array, Array]:
    """The lipstick's colour and, apart, its shine. Under even light they are the film's colour and nothing.

    A shade is what a shop's photo shows, and that has the surface's even reflection in it already. So that
    reflection is taken back out, and only what the lamps add to it counts as shine. `lit` is the irradiance.
    """
    ambient, kept = stage.ambient, brdf.single_scattering(1.0, film.roughness)
    veil = DIELECTRIC_F0 * ops.lerp(kept, brdf.single_scattering(1.0, COAT_ROUGHNESS), film.coat)
    solid, metal = 1 - film.flakes, film.color * film.metallic
    # A rough metal's light that is not mirrored at once comes back after more bounces.
    body = scattered * (1 / (1 - veil)) + (metal * lit * solid + film.color * ambient * film.flakes)
    even = lit * ((metal * kept + veil * ops.lerp(1 - film.metallic, 1.0, film.coat)) * solid)
    even = even + flake_color(film.color) * ambient * film.flakes
    tinted = ops.lerp(_POWDERED_TINT * dryness(top_roughness(film)), 1.0, film.metallic)
    excess = mirrored - even + lit * glints * ops.lerp(1.0, 2 * film.color, tinted)
    excess = excess * ops.smoothstep(_SHELTERED, _OPEN, surface.shading)

    shine, lacking = ops.maximum(excess, 0.0), ops.maximum(-excess, 0.0)
    # A dielectric never loses all of a channel this way. A metal has little but what it mirrors, so it may.
    body = body - lacking * ops.lerp(1.0, _DEEPENING * body / (body + lacking + 1e-4), brdf.grazing(film.metallic))
    body = ops.maximum(body, 0.0)
    # A photo shot dim has its dark channels crushed, and one dimmed later has not. The square root is a compromise.
    exposure = ops.sqrt(ops.clip(color.luminance(stage.gain), 0.1))
    deeper = surface.deepening + _BOUNCE * (1 - ops.minimum(surface.shading * color.luminance(lit), 1.0) * exposure)
    relative = film.color * (1 / (color.brightest(film.color) + 1e-4))
    body = body * ops.lerp(1.0, relative, ops.minimum(deeper, 0.9))
    from_lamps = ops.minimum(2 * (1 - color.luminance(ambient) / (color.luminance(lit) + 1e-4)), 1.0)
    form = ops.maximum(_BLACKEST - color.luminance(film.color), 0.0) * from_lamps * surface.shading
    return (body + lit * form) * surface.shading, shine * shine / (shine + _FAINTEST) * surface.shading


def _rolled_off(light: Array, shade: Array) -> Array:
    """Each channel by itself, as a sensor saturates, so that a glint on red is pink."""
    knee = ops.clip(shade, _KNEE)
    over, room = ops.maximum(light - knee, 0.0), 1 + 1e-4 - knee
    return light - over * over / (over + room)


def photographed(film: Film, surface: Surface, body: Array, shine: Array, stage: Stage, space: Space | None) -> Array:
    """In the picture's primaries and sRGB's curve, with that picture's colour resolution, grade and black."""
    shine = shine * stage.gain
    # Cameras store colour more coarsely than brightness, so a small glint brightens a spot and leaves its colour.
    fine = shine * surface.coarseness
    light = _rolled_off(body * stage.gain + (shine - fine), film.color)
    level = color.luminance(light) + 1e-3
    glint = ops.sqrt(level + _rolled_off(color.luminance(fine), 0.0)) - ops.sqrt(level)

    if space is not None:
        light = ops.vector(ops.dot(light, space.red), ops.dot(light, space.green), ops.dot(light, space.blue))
    encoded = color.quick_encode(light)
    luma = ops.dot(encoded, _LUMA)
    # A small turn about the grey axis, to first order.
    turned = ops.vector(encoded[2] - encoded[1], encoded[0] - encoded[2], encoded[1] - encoded[0]) * 3**-0.5
    white = color.darkest(film.color) / (color.brightest(film.color) + 1e-4)
    turn = surface.turn / (1 + _STEADY_HUE * white)
    chroma = (encoded - luma) * surface.saturation + (turned - ops.dot(turned, _LUMA)) * turn
    encoded = ops.maximum(chroma + (luma + glint), 0.0)
    encoded = ops.sqrt(encoded * encoded + (surface.black * surface.black + 1e-8))
    over = ops.clip(encoded - (1 - _CORNER), 0.0, 2 * _CORNER)
    return ops.minimum(encoded, 1 + _CORNER) - over * over * (1 / (4 * _CORNER))


def blended(film: Film, surface: Surface, painted: Array, present: Array, space: Space | None) -> Array:
    """The finished pixels, with the picture's own curve and grain.

    Edges blend in sRGB's curve, where a mix looks halfway; in linear light the brighter side would win.
    """
    own = None if space is None else color.Curve(space.gamma, space.offset, space.slope, space.knee)
    bare = surface.bare if own is None else color.quick_encode(color.decode(surface.bare, own))
    change = painted - bare
    luma = ops.dot(change, _LUMA)
    dense = 1 - ops.smoothstep(_DENSE, _LIGHT, film.color[1])
    cover, bleed = (ops.lerp(x, x * x * (3 - 2 * x), dense) for x in (surface.cover, surface.bleed))
    shown = film.cover * (
        1 - _RIM * surface.border * ops.smoothstep(0.0, _MUCH_PALER, color.luminance(film.color - surface.albedo))
    )
    change = (change - luma) * bleed + luma * cover
    mixed = bare + change * shown
    made_up = (mixed if own is None else color.encode(color.quick_decode(mixed), own)) + surface.grain * (bleed * shown)
    return ops.clip(made_up + (surface.photo - surface.bare) * (1 - present))
