// Restores what a reload interrupted, and starts the page's parts.

import { askJson } from "./api.js";
import { startCamera } from "./camera.js";
import { startCatalog, tellProblems } from "./catalog.js";
import { startCompare } from "./compare.js";
import { startControls } from "./controls.js";
import { startDownloads } from "./downloads.js";
import { startFaces } from "./faces.js";
import { Lane } from "./jobs.js";
import { startLabel } from "./label.js";
import { startLipstickFile } from "./lipstick_file.js";
import { startMatch } from "./match.js";
import { recall, startMemory } from "./memory.js";
import { startMend } from "./mend.js";
import { say } from "./notices.js";
import { startSources } from "./sources.js";
import { startSplit } from "./split.js";
import { startStage } from "./stage.js";
import { update } from "./state.js";
import { startSwitches } from "./switches.js";

const FIRST = { color: "#b0172a", finish: "cream" };
const PARTS = [
  startSwitches, startControls, startLabel, startCatalog, startMatch, startLipstickFile, startStage, startSplit,
  startFaces, startMend, startCompare, startSources, startCamera, startDownloads, startMemory,
];

/** Null, with a message, if the server no longer holds it. */
const held = path => askJson(path).catch(error => say(path, error.message) ?? null);

async function restore() {
  const library = await askJson("start"), { catalog: catalogKey = library.catalog, photo, ...kept } = recall();
  const [catalog, found] = await Promise.all([catalogKey && held(`catalogs/${catalogKey}`), photo && held(`photos/${photo.key}`)]);
  const lipstick = { ...library.finishes.find(({ name }) => name === FIRST.finish).colored, ...FIRST };
  update({ library, catalog, look: { lipstick, product: null, ownOpacity: false }, tab: catalog ? "shades" : "adjust", ...kept });
  if (found) update({ photo, faces: found.faces });
  if (catalog && !kept.look) tellProblems(catalog);
}

new Lane().run("Starting", async () => {
  await restore();
  PARTS.forEach(start => start());
  document.body.inert = false;
});
