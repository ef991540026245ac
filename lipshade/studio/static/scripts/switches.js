// The radio buttons that choose the stage's view and the panel's tab.

import { $ } from "./dom.js";
import { state, update, watch } from "./state.js";

function bindRadios(key) {
  for (const radio of document.getElementsByName(key)) {
    radio.onchange = () => update({ [key]: radio.value });
    watch([key], () => (radio.checked = state[key] === radio.value));
  }
}

export function startSwitches() {
  ["mode", "tab"].forEach(bindRadios);
  watch(["tab"], ({ tab }) => document.querySelectorAll("[data-tab]").forEach(section => (section.hidden = section.dataset.tab !== tab)));
  watch(["photo", "camera"], ({ photo, camera }) => {
    $("toolbar").hidden = !photo && camera === "off";
    $("modes").hidden = camera !== "off";
  });
}
