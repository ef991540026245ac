// Opening a photo.

import { askJson, upload } from "./api.js";
import { Lane } from "./jobs.js";
import { repaint } from "./stage.js";
import { state, update } from "./state.js";

export const photoLane = new Lane();
const othersLane = new Lane();

/** `read(signal)` gives the file. The photo before stays until this one has opened. */
export function openPhoto(label, read) {
  return photoLane.run(label, async signal => {
    const file = await read(signal), { key, frame, faces } = await upload("photos", file, signal);
    const photo = { key, frame, name: file.name.replace(/\.[^.]*$/, "") };
    othersLane.cancel();
    update({ photo, faces, chosen: [0], strokes: {}, mode: state.mode === "mend" ? "whole" : state.mode });
    await repaint();
    if (state.photo !== photo) return;
    othersLane.run("Looking for other faces", async signal => update({ faces: (await askJson(`photos/${key}`, { signal })).faces }));
  });
}
