// The comparison as one picture. It is drawn here, since the browser has fonts for any product's name.

import { columnsFor, comparedLooks } from "./compare.js";
import { element } from "./dom.js";
import { wordsFor } from "./look.js";
import { drawScene, sceneWith } from "./scenes.js";
import { state } from "./state.js";

const WIDTH = 600, GAP = 24, CAPTION = 64; // pixels

export async function comparisonSheet() {
  const looks = comparedLooks(), view = String(state.chosen[0]);
  const scenes = await Promise.all(looks.map(({ lipstick }) => sceneWith(lipstick, "lips", view)));
  const { pixels } = scenes[0].bare, height = Math.round(WIDTH * pixels.height / pixels.width);
  const columns = columnsFor(looks.length), across = WIDTH + GAP, down = height + CAPTION + GAP;
  const sheet = element("canvas", { width: GAP + columns * across, height: GAP + Math.ceil(looks.length / columns) * down });
  const context = Object.assign(sheet.getContext("2d"), { fillStyle: "#fff", imageSmoothingQuality: "high" }), tile = element("canvas");
  context.fillRect(0, 0, sheet.width, sheet.height);
  looks.forEach((look, place) => {
    const x = GAP + (place % columns) * across, y = GAP + Math.floor(place / columns) * down, { title, details } = wordsFor(look);
    drawScene(tile, scenes[place]);
    context.drawImage(tile, x, y, WIDTH, height);
    Object.assign(context, { font: "600 22px system-ui, sans-serif", fillStyle: "#211c1d" }).fillText(title, x, y + height + 30, WIDTH);
    Object.assign(context, { font: "18px system-ui, sans-serif", fillStyle: "#6b6365" }).fillText(details, x, y + height + 56, WIDTH);
  });
  return new Promise(resolve => sheet.toBlob(resolve));
}
