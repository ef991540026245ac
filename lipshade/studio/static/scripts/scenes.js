// A scene is a `bare` picture and the painted `lips` to put into it. One of a photo also has that `photo`, the name
// of its `view`, and the `frame` that it shows, in the photo's pixels.

import { askPixels } from "./api.js";
import { state } from "./state.js";

const BARE_KEPT = 4;
const barePictures = new Map();

/** A request's body: the lipstick, and the strokes on each face that wears it. */
export const lookBody = lipstick => ({ ...lipstick, faces: Object.fromEntries(state.chosen.map(n => [n, state.strokes[n] ?? []])) });

export const currentView = () => (state.mode === "whole" ? "preview" : String(state.chosen[0]));
export const isCurrent = scene => state.camera === "off" && scene?.photo === state.photo && scene?.view === currentView();

function barePicture(path) {
  if (!barePictures.has(path)) {
    barePictures.set(path, askPixels(path).catch(error => {
      barePictures.delete(path);
      throw error;
    }));
    if (barePictures.size > BARE_KEPT) barePictures.delete(barePictures.keys().next().value);
  }
  return barePictures.get(path);
}

/** A view of the photo. `kind` is "lips", or "matte" for a tint where the lipstick goes. */
export async function sceneWith(lipstick, kind = "lips", view = currentView()) {
  const { photo, faces, strokes } = state, path = `photos/${photo.key}/views/${view}`;
  const [bare, lips] = await Promise.all([barePicture(path), askPixels(`${path}/${kind}`, { body: lookBody(lipstick) })]);
  return { bare, lips, photo, view, strokes, frame: faces[view]?.closeUp ?? photo.frame };
}

/** Left of `split`, a share of the width, the picture stays bare. */
export function drawScene(canvas, { bare: { pixels }, lips }, split = 0) {
  if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, { width: pixels.width, height: pixels.height });
  const context = canvas.getContext("2d");
  context.putImageData(pixels, 0, 0);
  if (!lips) return;
  const skipped = Math.max(Math.round(split * pixels.width) - lips.left, 0), { width, height } = lips.pixels;
  if (skipped < width) context.putImageData(lips.pixels, lips.left, lips.top, skipped, 0, width - skipped, height);
}
