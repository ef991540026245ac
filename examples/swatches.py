"""A product page's swatch, and a sheet of one shade in every finish."""

import lipshade

lipshade.save(lipshade.swatch({"color": "#a81a2c", "finish": "gloss"}, "smear", 800), "smear.png")
lipshade.save(
    lipshade.swatch_sheet({name: lipshade.Lipstick("#a81a2c", name) for name in lipshade.FINISHES}), "sheet.png"
)
