"""A product page's swatches, a sheet of one shade in every finish, and a range across skin tones."""

import lipshade
from lipshade import Lipstick

ruby = Lipstick("#a81a2c", "gloss")
lipshade.save(lipshade.swatch(ruby, "smear", 800), "smear.png")
lipshade.save(lipshade.swatch(ruby, "arm", skin=7), "arm.png")
lipshade.save(lipshade.swatch_sheet({name: Lipstick("#a81a2c", name) for name in lipshade.FINISHES}), "sheet.png")

shades = {"Ruby": ruby, "Rosewood": Lipstick("#a4505a", "matte"), "Cherry": Lipstick("#c21e3a", "balm")}
lipshade.save(lipshade.swatch_sheet(shades, skins=[2, 6, 9]), "range.png")
