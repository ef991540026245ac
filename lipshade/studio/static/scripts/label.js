// The look's name and swatch, at the head of the panel.

import { askPixels } from "./api.js";
import { $ } from "./dom.js";
import { coalesced } from "./jobs.js";
import { wordsFor } from "./look.js";
import { drawScene } from "./scenes.js";
import { state, watch } from "./state.js";

const PAUSE = 200; // milliseconds; the swatch waits for a slider to rest, and leaves the processor to the lips

export function startLabel() {
  const paint = coalesced("", async () => drawScene($("swatch"), { bare: await askPixels("swatch", { body: state.look.lipstick }) }));
  let timer;
  watch(["look"], ({ look }) => {
    const { title, details } = wordsFor(look);
    $("title").textContent = $("title").title = title;
    $("details").textContent = $("details").title = details;
    clearTimeout(timer);
    timer = setTimeout(paint, PAUSE);
  });
}
