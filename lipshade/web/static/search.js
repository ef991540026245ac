// Finds a mouth as Python's `tiny.search` does. `read` runs the mouth pass at a place in the picture.
import { closeUp, faceHeight } from "./passes.js";
import * as limits from "./settings.js";

const QUICK_GUESSES = 2;
const AROUND = 3; // widths of the head's window

function tilesOf({ width, height }) {
  const side = Math.max(width, height) / limits.TILES_ACROSS;
  const along = (length) => {
    const room = Math.max(length - side, 0),
      steps = Math.ceil(room / (limits.TILE_STEP * side));
    return Array.from({ length: steps + 1 }, (_, n) => length / 2 + (steps && room * (n / steps - 0.5)));
  };
  const tiles = along(width).flatMap((x) => along(height).map((y) => ({ x, y, side, roll: 0 })));
  return side > limits.SIZE / 2 ? tiles : [];
}

/**
 * At `turn` 0 it looks everywhere, and first around the `last` place, if there is one.
 * At each later turn it has a single look: two tiles in turn, then the whole frame.
 */
export async function search(picture, finder, read, turn, last) {
  const { width, height } = picture,
    tiles = tilesOf(picture);
  const whole = { x: (width - 1) / 2, y: (height - 1) / 2, side: Math.max(width, height), roll: 0 };
  const next = (turn % 3 && tiles[(turn - Math.ceil(turn / 3)) % tiles.length]) || whole;
  const around = last ? [{ x: last[0], y: last[1], side: AROUND * last[2], roll: 0 }] : [];
  for (const windows of turn ? [[next]] : [around, [whole], tiles]) {
    const guesses = [],
      least = limits.LEAST_AREA * (windows[0] === whole ? 1 : 2);
    for (const window of windows) guesses.push(...(await finder.guesses(picture, window)));
    guesses.sort((a, b) => b.area - a.area);
    for (const { place } of guesses.slice(0, turn ? QUICK_GUESSES : limits.MOST_GUESSES)) {
      const seen = await confirmed(place, picture, finder, read, least);
      if (seen) return seen;
    }
  }
  return null;
}

async function confirmed(guess, picture, finder, read, least) {
  const face = await closedIn(guess, read);
  if (face?.lips > limits.CLEAR_LIPS) return face;
  const closer = await finder.guesses(picture, closeUp(guess));
  const place = closer.find((x) => isSame(guess, x.place) && x.area > least * faceHeight(x.place) ** 2)?.place;
  if (!place) return null;
  const seen = await read(face && isSame(face.place, place) ? face.place.with(4, place[4]).with(5, place[5]) : place);
  // A little lip with no face around it is more often an eye.
  const inFace = face || seen.face > 2 * limits.NO_FACE;
  return seen.lips > (inFace ? limits.LEAST_LIPS : 2 * limits.CLEAR_LIPS) ? seen : null;
}

export async function closedIn(place, read) {
  let seen = await read(place);
  for (let step = 1; step < limits.STEPS && seen.face >= limits.NO_FACE && seen.moved >= limits.SETTLED; step++)
    seen = await read(seen.closer);
  return seen.face > limits.SURE_FACE && seen.moved < 3 * limits.SETTLED ? seen : null;
}

function isSame(a, b) {
  return Math.hypot(a[4] - b[4], a[5] - b[5]) < limits.SAME_MOUTH * Math.max(faceHeight(a), faceHeight(b));
}
