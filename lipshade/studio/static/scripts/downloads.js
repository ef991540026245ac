// Downloads. Each waits for whatever was begun before it, so that it holds what the user last asked for.

import { ask, askJson } from "./api.js";
import { takePicture } from "./camera.js";
import { $, element } from "./dom.js";
import { Lane } from "./jobs.js";
import { lookLane, nameOf } from "./look.js";
import { say } from "./notices.js";
import { photoLane } from "./photo.js";
import { lookBody } from "./scenes.js";
import { comparisonSheet } from "./sheet.js";
import { state, watch } from "./state.js";
import { commitTyped } from "./typing.js";

const SUFFIXES = { "image/jpeg": "jpg", "image/png": "png", "application/json": "json" };
const posted = async (path, body, signal) => (await ask(path, { body, signal })).blob();
const ofPhoto = route => signal => posted(`photos/${state.photo.key}/${route}`, lookBody(state.look.lipstick), signal);

/** A file's name has the photo's name, the shade's, or both, and then its `ending`. */
const KINDS = {
  picture: { photo: true, shade: true, ending: "", make: ofPhoto("result") },
  layer: { photo: true, shade: true, ending: "-layer", make: ofPhoto("layer") },
  matte: { photo: true, ending: "-matte", make: ofPhoto("matte") },
  comparison: { photo: true, ending: "-comparison", make: comparisonSheet },
  lipstick: { shade: true, ending: "", make: signal => posted("lipstick", state.look.lipstick, signal) },
};

/** False if something that it waited for has failed. That has shown its own message. */
async function settled(needsPhoto) {
  do {
    const outcomes = await Promise.all([lookLane.settled(), !needsPhoto || photoLane.settled()]);
    if (outcomes.includes(false) || !(await commitTyped())) return false;
  } while (lookLane.running || (needsPhoto && photoLane.running));
  return true;
}

async function download({ photo, shade, ending, make }, signal) {
  if (photo && state.camera === "live") takePicture();
  if (!(await settled(photo)) || signal.aborted) return;
  if (photo && (!state.photo || state.camera !== "off")) throw new Error("choose a photo or take a picture first");
  const query = { photo: photo ? state.photo.name : "", shade: shade ? nameOf(state.look) : "" };
  const [file, { stem }] = await Promise.all([make(signal), askJson("file-name", { query, signal })]);
  if (signal.aborted) return;
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${stem}${ending}.${SUFFIXES[file.type]}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function startDownloads() {
  for (const [name, kind] of Object.entries(KINDS)) {
    const lane = new Lane();
    $(`save-${name}`).onclick = () => {
      $("downloads").togglePopover(false);
      lane.run(`Preparing the ${name}`, signal => download(kind, signal));
    };
    watch(["photo", "strokes"], () => say(lane));
  }
}
