// A list of shades to choose from. They are radio buttons, so the list is one stop for Tab, and the arrows move in it.

import { element, percent } from "./dom.js";
import { productOf, sameLipstick, sameProduct, wear } from "./look.js";
import { state, watch } from "./state.js";

function dotFor({ color, opacity }) {
  const dot = element("i");
  // Paler for a sheer shade. The usual opacity of 0.8 is shown in full.
  if (color) dot.style.background = `color-mix(in srgb, ${color} ${percent(Math.min(0.4 + 0.75 * opacity, 1))}, white)`;
  return dot;
}

/** Gives a function that fills `container` from items, each with a `look`, a `title` and `details`. */
export function shadeList(container) {
  let rows = [];
  function mark() {
    const { look: worn } = state, product = productOf(worn);
    const isWorn = ({ look }) => (look.product ? sameProduct(look.product, product) : !product && sameLipstick(look.lipstick, worn.lipstick));
    // Of rows that are alike, the one that was clicked keeps the mark.
    const marked = rows.find(row => row.radio.checked && isWorn(row)) ?? rows.find(isWorn);
    for (const row of rows) row.radio.checked = row === marked;
  }
  watch(["look"], mark);
  return items => {
    rows = items.map(item => ({ ...item, radio: element("input", { type: "radio", name: container.id, onclick: () => wear(item.look) }) }));
    container.replaceChildren(...rows.map(({ radio, look, title, details }) =>
      element("label", {}, radio, dotFor(look.lipstick), element("span", {}, element("b", {}, title), element("small", {}, details)))));
    mark();
  };
}
