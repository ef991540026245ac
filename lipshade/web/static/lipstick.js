// From the element's attributes to the numbers that the mouth pass is told, by the rules of Python's `Lipstick`.
import { COLORS, FINISHES, MATERIAL, SCALARS } from "./settings.js";

export const ATTRIBUTES = [...COLORS, "finish", ...SCALARS];
const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

function colorOf(name, text) {
  const css = /^([\da-f]{3}){1,2}$/i.test(text) ? `#${text}` : text;
  // A canvas keeps its last colour if it cannot read the next.
  const [first, second] = ["#000", "#fff"].map(
    (last) => ((pixel.fillStyle = last), (pixel.fillStyle = css), pixel.fillStyle),
  );
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
  if (first !== second || alpha < 255 || /currentcolor/i.test(css))
    throw new Error(`The ${name} "${text}" is no opaque colour. Give one such as #b0172a.`);
  return [red / 255, green / 255, blue / 255];
}

function scalarOf(name, text) {
  const value = text.endsWith("%") ? Number(text.slice(0, -1) || NaN) / 100 : Number(text);
  if (!(value >= 0 && value <= 1)) throw new Error(`The ${name} must be a number from 0 to 1, not "${text}".`);
  return value;
}

/** `attribute` gives an attribute's text, or null. The result is null if no colour is named; "none" is a clear coat. */
export function lipstickOf(attribute) {
  const text = (name) => attribute(name)?.trim() ?? "",
    finish = text("finish").toLowerCase() || "cream";
  if (!Object.hasOwn(FINISHES, finish))
    throw new Error(`The finish "${text("finish")}" is unknown. Choose from ${Object.keys(FINISHES).join(", ")}.`);
  const values = { ...FINISHES[finish] },
    given = COLORS.filter((name) => !/^(none)?$/i.test(text(name)));
  for (const name of COLORS) {
    values[`has_${name}`] = Number(given.includes(name));
    values[name] = given.includes(name) ? colorOf(name, text(name)) : [0, 0, 0];
  }
  if (!given.length) values.coat = 1;
  for (const name of SCALARS.filter(text)) values[name] = scalarOf(name, text(name));
  return COLORS.some(text) ? Float32Array.from(MATERIAL.flatMap((name) => values[name])) : null;
}
