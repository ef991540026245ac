// The line between before and after. It is itself the slider.

import { $, clamped, percent, setPressed, shareOf } from "./dom.js";
import { canSplit } from "./stage.js";
import { state, update, watch } from "./state.js";

const STEPS = { ArrowLeft: -0.01, ArrowDown: -0.01, ArrowRight: 0.01, ArrowUp: 0.01, PageDown: -0.1, PageUp: 0.1, Home: -1, End: 1 };

function middleOfLips({ bare, lips }) {
  return lips ? (lips.left + lips.pixels.width / 2) / bare.pixels.width : 0.5;
}

export function startSplit() {
  const line = $("line");
  let grip = 0; // from the line to the pointer, so that the line does not jump when it is taken
  line.onpointerdown = event => {
    line.setPointerCapture(event.pointerId);
    const { left, width } = line.getBoundingClientRect();
    grip = event.clientX - left - width / 2;
  };
  line.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (line.hasPointerCapture(pointerId)) update({ split: shareOf($("picture"), { clientX: clientX - grip, clientY })[0] });
  };
  line.onkeydown = event => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    update({ split: clamped(state.split + STEPS[event.key]) });
  };
  $("split").onclick = () => update({ split: state.split === null ? middleOfLips(state.scene) : null });
  watch(["split", "scene", "mode", "camera"], ({ split }) => {
    $("split").hidden = !canSplit();
    setPressed($("split"), split !== null);
    line.hidden = split === null || !canSplit();
    line.style.left = percent(split);
    line.ariaValueNow = Math.round(100 * split);
  });
}
