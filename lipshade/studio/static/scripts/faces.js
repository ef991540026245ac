// Choosing who wears the lipstick in a group photo.

import { $, element, percent, setPressed } from "./dom.js";
import { isCurrent } from "./scenes.js";
import { state, update, watch } from "./state.js";

/** A click chooses that face alone. With Shift, Ctrl or Command it adds the face, or takes it away. */
function choose(number, { shiftKey, ctrlKey, metaKey }) {
  const others = shiftKey || ctrlKey || metaKey ? state.chosen.filter(n => n !== number) : [];
  update({ chosen: others.length && state.chosen.includes(number) ? others : [number, ...others] });
}

function buttonFor({ head }, number) {
  const { right: width, bottom: height } = state.photo.frame;
  const button = element("button", { ariaLabel: `Face ${number + 1}`, onclick: event => choose(number, event) });
  Object.assign(button.style, {
    left: percent(head.left / width),
    top: percent(head.top / height),
    width: percent((head.right - head.left) / width),
    height: percent((head.bottom - head.top) / height),
  });
  return button;
}

export function startFaces() {
  $("everyone").onclick = () => {
    const { chosen: [first], chosen, faces } = state;
    update({ chosen: chosen.length === faces.length ? [first] : [...new Set([first, ...faces.keys()])] });
  };
  watch(["faces"], ({ faces }) => $("faces").replaceChildren(...faces.map(buttonFor)));
  watch(["faces", "chosen"], ({ faces, chosen }) => {
    [...$("faces").children].forEach((button, number) => setPressed(button, chosen.includes(number)));
    setPressed($("everyone"), chosen.length === faces.length);
  });
  watch(["faces", "scene", "mode", "camera"], ({ faces, scene, mode }) => {
    $("faces").hidden = $("group-tools").hidden = faces.length < 2 || mode !== "whole" || !isCurrent(scene);
  });
}
