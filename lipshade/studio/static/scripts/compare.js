// Several shades side by side: those that are kept, and the one being tried.

import { $, element, setPressed } from "./dom.js";
import { coalesced } from "./jobs.js";
import { productOf, sameLipstick, sameProduct, wear, wordsFor } from "./look.js";
import { say } from "./notices.js";
import { drawScene, isCurrent, sceneWith } from "./scenes.js";
import { isComparing } from "./stage.js";
import { state, update, watch } from "./state.js";
import { commitTyped } from "./typing.js";

const MOST_KEPT = 8;
let scenes = new WeakMap(); // by lipstick, for the current photo, faces and strokes

const sameLook = (a, b) => (productOf(a) || productOf(b) ? sameProduct(productOf(a), productOf(b)) : sameLipstick(a.lipstick, b.lipstick));
const isKept = look => state.pinned.some(kept => sameLook(kept, look));
export const comparedLooks = () => (isKept(state.look) ? state.pinned : [...state.pinned, state.look]);
export const columnsFor = count => Math.ceil(Math.sqrt(count));

async function keep() {
  if (!(await commitTyped())) return;
  if (isKept(state.look)) return update({ mode: "compare" });
  if (state.pinned.length >= MOST_KEPT) say(keep, `a comparison holds ${MOST_KEPT} shades; remove one first`);
  else update({ pinned: [...state.pinned, state.look] });
  update({ mode: "compare" });
}

function remove(look) {
  say(keep);
  update({ pinned: state.pinned.filter(kept => kept !== look) });
}

/** Tiles are reused by their place, so that a slider's move neither blanks one nor takes the keyboard's focus. */
function showTile(look, place) {
  const tile = $("tiles").children[place] ?? $("tiles").appendChild(element("div", { className: "tile" },
    element("button", { className: "wear" }, element("canvas"), element("span", { className: "caption" }, element("b"), element("small"))),
    element("button", { className: "corner" })));
  const [button, corner] = tile.children, { title, details } = wordsFor(look), kept = isKept(look);
  tile.querySelector("b").textContent = button.title = title;
  tile.querySelector("small").textContent = details;
  button.onclick = () => wear(look);
  setPressed(button, sameLook(look, state.look));
  Object.assign(corner, { textContent: kept ? "×" : "+ Keep", ariaLabel: `${kept ? "Remove" : "Keep"} ${title}`, onclick: kept ? () => remove(look) : keep });
  if (scenes.has(look.lipstick)) drawScene(tile.querySelector("canvas"), scenes.get(look.lipstick));
}

function showTiles() {
  const tiles = $("tiles"), looks = comparedLooks(), columns = columnsFor(looks.length);
  const { left, top, right, bottom } = state.faces[state.chosen[0]].closeUp;
  const sizes = { columns, rows: Math.ceil(looks.length / columns), aspect: (right - left) / (bottom - top) };
  for (const [name, value] of Object.entries(sizes)) tiles.style.setProperty(`--${name}`, value);
  while (tiles.children.length > looks.length) tiles.lastChild.remove();
  looks.forEach(showTile);
}

const paintTiles = coalesced("Painting", async () => {
  const made = scenes;
  for (const [place, { lipstick }] of comparedLooks().entries()) {
    if (!isComparing() || made !== scenes) return;
    if (made.has(lipstick)) continue;
    const scene = await sceneWith(lipstick);
    made.set(lipstick, scene);
    // While a slider is dragged its tile is always a step behind, and must be drawn all the same.
    const canvas = $("tiles").children[place]?.querySelector("canvas"), wanted = comparedLooks()[place];
    if (canvas && made === scenes && isCurrent(scene) && !scenes.has(wanted?.lipstick)) drawScene(canvas, scene);
    if (isComparing()) showTiles();
  }
});

export function startCompare() {
  $("pin").onclick = keep;
  watch(["photo", "chosen", "strokes"], () => {
    scenes = new WeakMap();
    $("tiles").replaceChildren();
  });
  watch(["look", "pinned", "photo", "chosen", "strokes", "mode", "camera"], () => {
    $("tiles").hidden = !isComparing();
    if (!isComparing()) return;
    showTiles();
    paintTiles();
  });
}
