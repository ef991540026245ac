// Loading a lipstick's JSON.

import { upload } from "./api.js";
import { onFile } from "./dom.js";
import { lookLane, presetOf, sameLipstick, wear } from "./look.js";
import { state } from "./state.js";

export function startLipstickFile() {
  onFile("lipstick", file => lookLane.run(`Reading ${file.name}`, async signal => {
    const { format_version, ...lipstick } = await upload("lipstick", file, signal);
    // The file holds no name, so it stands for a product only if no other product has the same attributes.
    const alike = state.catalog?.shades.filter(shade => sameLipstick(shade.lipstick, lipstick)) ?? [];
    const product = alike.length === 1 ? alike[0] : null;
    wear({ lipstick, product, ownOpacity: !product && lipstick.opacity !== presetOf(lipstick).opacity });
  }));
}
