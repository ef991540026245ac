// Copying a photo's look, and listing the products nearest to it.

import { askJson, upload } from "./api.js";
import { $, capitalised, onFile } from "./dom.js";
import { Lane } from "./jobs.js";
import { lookLane, lookOf, skuOf, summaryOf, wear } from "./look.js";
import { shadeList } from "./shade_list.js";
import { update, watch } from "./state.js";

const plainLook = lipstick => ({ lipstick, product: null, ownOpacity: false });

function noteFor({ copied, catalog }) {
  if (!copied) return "Choose a photo of someone who wears a lipstick, or of a swatch. The nearest products are listed here.";
  if (!catalog) return "Load a catalogue under Shades to see the nearest products.";
  return "The nearest products come first. A difference under 2 is hard to see.";
}

function nearItem(product, difference) {
  const details = [`Difference ${difference.toFixed(1)}`, capitalised(product.lipstick.finish), skuOf(product)];
  return { look: lookOf(product), title: product.title, details: details.filter(Boolean).join(" · ") };
}

export function startMatch() {
  const fill = shadeList($("nearest")), lane = new Lane();
  onFile("like", file => lookLane.run(`Copying the look in ${file.name}`, async signal => {
    const copied = await upload("fit", file, signal);
    wear(plainLook(copied));
    update({ copied });
  }));
  watch(["copied", "catalog"], ({ copied, catalog }) => {
    const own = copied ? [{ look: plainLook(copied), title: "The copied look", details: summaryOf(copied) }] : [];
    $("match-note").textContent = noteFor({ copied, catalog });
    fill(own);
    if (!copied?.color || !catalog) return lane.cancel();
    lane.run("Finding the nearest products", async signal => {
      const nearest = await askJson(`catalogs/${catalog.key}/nearest`, { body: copied, signal });
      fill([...own, ...nearest.map(({ number, difference }) => nearItem(catalog.shades[number], difference))]);
    });
  });
}
