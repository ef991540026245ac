// Changes to the look, and the words that name it.

import { capitalised } from "./dom.js";
import { Lane } from "./jobs.js";
import { state, update } from "./state.js";
import { dropTyped } from "./typing.js";

/** For a look that is being read from a file. Any later change cancels that. */
export const lookLane = new Lane();

export const sameLipstick = (a, b) => Object.keys(a).every(name => a[name] === b[name]);
export const sameProduct = (a, b) => Boolean(a && b) && a.title === b.title && a.sku === b.sku && sameLipstick(a.lipstick, b.lipstick);
export const lookOf = product => ({ lipstick: product.lipstick, product, ownOpacity: false });

/** The look's product, unless it has been changed since: then it no longer shows what the shop sells. */
export const productOf = ({ lipstick, product }) => (product && sameLipstick(lipstick, product.lipstick) ? product : null);

/** The numbers that the library gives this lipstick's finish. Without any colour, they include a clear coat. */
export function presetOf(lipstick) {
  const { finishes, colors, scalars } = state.library;
  const preset = finishes.find(({ name }) => name === lipstick.finish)[colors.some(name => lipstick[name]) ? "colored" : "clear"];
  return Object.fromEntries(scalars.map(name => [name, preset[name]]));
}

/** Replaces the whole look, and whatever was being typed or read for it. */
export function wear(look) {
  lookLane.cancel();
  dropTyped();
  update({ look });
}

export function adjust(name, value) {
  const { look } = state, lipstick = { ...look.lipstick, [name]: value };
  const before = presetOf(look.lipstick), after = presetOf(lipstick);
  if (name === "finish") Object.assign(lipstick, after, look.ownOpacity ? { opacity: lipstick.opacity } : {});
  else if (name !== "coat" && lipstick.coat === before.coat) lipstick.coat = after.coat;
  update({ look: { ...look, lipstick, ownOpacity: look.ownOpacity || name === "opacity" } });
}

export const summaryOf = ({ finish, color }) => `${capitalised(finish)} · ${color ?? "clear"}`;
export const skuOf = ({ sku, title }) => (sku === title ? "" : sku);

export function wordsFor(look) {
  const product = productOf(look), summary = summaryOf(look.lipstick);
  if (product) return { title: product.title, details: [summary, skuOf(product)].filter(Boolean).join(" · ") };
  return { title: summary, details: look.product ? `Changed from ${look.product.title}` : "Your own shade" };
}

/** For a file's name. */
export function nameOf(look) {
  const product = productOf(look), { color, finish } = look.lipstick;
  return product ? `${product.title} ${skuOf(product)}` : `${color ?? "clear"} ${finish}`;
}
