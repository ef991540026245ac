// Keeps the picture on the stage in step with the look.

import { $ } from "./dom.js";
import { coalesced } from "./jobs.js";
import { drawScene, isCurrent, sceneWith } from "./scenes.js";
import { state, update, watch } from "./state.js";

export const isComparing = () => state.camera === "off" && state.photo !== null && state.mode === "compare";
export const isMending = () => state.camera === "off" && state.photo !== null && state.mode === "mend";
export const canSplit = () => state.scene !== null && !isComparing() && !isMending();

export const repaint = coalesced("Painting", async () => {
  if (!state.photo || state.camera !== "off" || isComparing()) return;
  const scene = await sceneWith(state.look.lipstick, isMending() && state.showMatte ? "matte" : "lips");
  if (isCurrent(scene)) update({ scene });
});

function draw({ scene, split }) {
  $("empty").hidden = Boolean(scene || state.photo) || state.camera !== "off";
  $("picture").hidden = !scene || isComparing();
  if ($("picture").hidden) return;
  $("picture").style.setProperty("--aspect", scene.bare.pixels.width / scene.bare.pixels.height);
  drawScene($("view"), scene, canSplit() ? split ?? 0 : 0);
  $("view").dispatchEvent(new Event("painted"));
}

export function startStage() {
  watch(["look", "photo", "chosen", "strokes", "mode", "showMatte", "camera"], repaint);
  watch(["scene", "split", "mode", "camera", "photo"], draw);
}
