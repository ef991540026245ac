// Loading a catalogue, and searching it. `matches` is from search.js, which a catalogue's own page uses too.

import { upload } from "./api.js";
import { $, onFile } from "./dom.js";
import { Lane } from "./jobs.js";
import { lookOf, wordsFor } from "./look.js";
import { say } from "./notices.js";
import { shadeList } from "./shade_list.js";
import { state, update, watch } from "./state.js";

const PAGE = 200; // shades listed at a time
const lane = new Lane();
const counted = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;

export function tellProblems({ problems }) {
  if (problems.length) say(lane, `${counted(problems.length, "part")} of the catalogue could not be used. The first is ${problems[0]}`);
}

function countLine(found, query) {
  const { catalog } = state;
  if (!catalog) return "Load a CSV, XLSX or JSON file of shades to try them here.";
  if (!found) return `No shade matches “${query}”.`;
  return `${query ? `${found.toLocaleString("en")} of ` : ""}${counted(catalog.shades.length, "shade")} in ${catalog.name}`;
}

export function startCatalog() {
  const fill = shadeList($("shades"));
  let listed = PAGE;
  function list(most) {
    const query = $("filter").value.trim(), shades = state.catalog?.shades ?? [];
    const found = query ? shades.filter(({ title, sku, lipstick }) => matches(`${title} ${sku} ${lipstick.finish} ${lipstick.color ?? "clear"}`, query)) : shades;
    fill(found.slice(0, (listed = most)).map(lookOf).map(look => ({ look, ...wordsFor(look) })));
    $("count").textContent = countLine(found.length, query);
    $("more-shades").hidden = found.length <= listed;
  }
  $("filter").oninput = () => list(PAGE);
  $("more-shades").onclick = () => list(listed + PAGE);
  watch(["catalog"], ({ catalog }) => {
    Object.assign($("filter"), { hidden: !catalog, value: "" });
    list(PAGE);
  });
  onFile("catalog", file => lane.run(`Reading ${file.name}`, async signal => {
    update({ catalog: await upload("catalogs", file, signal) });
    tellProblems(state.catalog);
  }));
}
